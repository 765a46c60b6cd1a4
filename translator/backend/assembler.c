/* assembler.c - resolves labels.  A jump has 16 bits on 6.1, and the kernel stretches code when it
 * inlines helpers, so a long function is cut into stretches with an island of jumps after each.
 * A far jump hops from island to island.  The interpreter has a long jump, and needs none. */
#include "translator/backend/assembler.h"

#include "common/base/table.h"

#include <stdlib.h>

enum {
	STRETCH = 4096,
	LONGEST_JUMP = 5 * STRETCH, /* over two stretches and their islands */
};

struct hop {
	uint32_t island, target;
};

struct islands {
	struct assembler *assembler;
	uint32_t *stretch_of_label;
	struct table labels;        /* from a struct hop */
	struct assembler *contents; /* of each island */
};

static struct assembled jump_to(uint32_t target)
{
	return (struct assembled){ .instruction.code = BPF_JMP | BPF_JA, .target = target };
}

/* Returns the label that a jump from STRETCH should take towards TARGET.  Island N lies between
 * the stretches N and N + 1. */
static uint32_t first_hop(struct islands *islands, uint32_t stretch, uint32_t target)
{
	struct arena *arena = islands->assembler->arena;
	uint32_t goal = islands->stretch_of_label[target];
	if (goal <= stretch + 1 && stretch <= goal + 1)
		return target;
	struct hop hop = { goal > stretch ? stretch : stretch - 1, target };
	const uint32_t *known = table_find(&islands->labels, &hop, sizeof(hop));
	if (known)
		return *known;

	struct assembled onward =
		jump_to(first_hop(islands, goal > stretch ? stretch + 1 : stretch - 1, target));
	uint32_t label = ++islands->assembler->labels;
	*table_insert(arena, &islands->labels, &hop, sizeof(hop)) =
		arena_copy(arena, &label, sizeof(label));
	VECTOR_PUSH(arena, islands->contents[hop.island].items,
		    (struct assembled){ .label = label });
	VECTOR_PUSH(arena, islands->contents[hop.island].items, onward);
	return label;
}

/* An island goes before a label, and the code that would fall into it jumps over it. */
static void add_island(struct assembler *out, const struct assembler *island, uint32_t after)
{
	if (!island->items.count)
		return;
	const struct assembled *last = &VECTOR_LAST(out->items);
	if (last->label || (last->instruction.code != (BPF_JMP | BPF_JA) &&
			    last->instruction.code != (BPF_JMP | BPF_EXIT)))
		VECTOR_PUSH(out->arena, out->items, jump_to(after));
	VECTOR_EACH (item, island->items)
		VECTOR_PUSH(out->arena, out->items, *item);
}

static void add_islands(struct assembler *assembler)
{
	struct arena *arena = assembler->arena;
	size_t count = assembler->items.count;
	struct islands islands = {
		.assembler = assembler,
		.stretch_of_label = arena_array(arena, assembler->labels + 1, sizeof(uint32_t)),
		.contents = arena_array(arena, count / STRETCH + 1, sizeof(struct assembler)),
	};
	uint32_t *stretches = arena_array(arena, count, sizeof(*stretches));
	for (size_t index = 0, start = 0, stretch = 0; index < count; index++) {
		uint32_t label = assembler->items.items[index].label;
		if (label && index - start >= STRETCH) {
			start = index;
			stretch++;
		}
		stretches[index] = islands.stretch_of_label[label] = stretch;
	}
	for (size_t index = 0; index < count; index++) {
		struct assembled *item = &assembler->items.items[index];
		if (item->target)
			item->target = first_hop(&islands, stretches[index], item->target);
	}

	struct assembler out = { .arena = arena };
	for (size_t index = 0; index < count; index++) {
		const struct assembled *item = &assembler->items.items[index];
		if (index && stretches[index] != stretches[index - 1])
			add_island(&out, &islands.contents[stretches[index - 1]], item->label);
		VECTOR_PUSH(arena, out.items, *item);
	}
	assembler->items = out.items;
}

/* A branch to a far label becomes one to a long jump, which the other way steps over. */
static void lengthen_jumps(struct assembler *assembler)
{
	size_t *indexes = arena_array(assembler->arena, assembler->labels + 1, sizeof(*indexes));
	for (size_t index = 0; index < assembler->items.count; index++)
		indexes[assembler->items.items[index].label] = index;
	struct assembler out = { .arena = assembler->arena };
	for (size_t index = 0; index < assembler->items.count; index++) {
		struct assembled item = assembler->items.items[index];
		uint32_t target = item.target;
		/* The code between may grow to three times its length. */
		if (target && indexes[target] + INT16_MAX / 3 - index > 2 * (INT16_MAX / 3)) {
			if (item.instruction.code != (BPF_JMP | BPF_JA)) {
				item.target = 0;
				item.instruction.off = 1;
				VECTOR_PUSH(out.arena, out.items, item);
				item.instruction =
					(struct bpf_insn){ .code = BPF_JMP | BPF_JA, .off = 1 };
				VECTOR_PUSH(out.arena, out.items, item);
			}
			item.instruction = (struct bpf_insn){ .code = BPF_JMP32 | BPF_JA };
			item.target = target;
		}
		VECTOR_PUSH(out.arena, out.items, item);
	}
	assembler->items = out.items;
}

static void note_position(struct arena *arena, struct module_program *program,
			  const struct location *location)
{
	if (!location || !location->source)
		return;
	if (program->positions.count && VECTOR_LAST(program->positions).line == location->line &&
	    VECTOR_LAST(program->positions).file == location->source->name)
		return;
	VECTOR_PUSH(arena, program->positions,
		    (struct module_position){ program->code.count, location->source->name,
					      location->line, location->column });
}

bool assemble(struct assembler *assembler, struct arena *arena, struct module_program *program,
	      struct reference_list *references)
{
	bool fits = true;
	if (assembler->items.count > 2 * STRETCH)
		(assembler->has_long_jumps ? lengthen_jumps : add_islands)(assembler);
	int32_t *places = arena_array(assembler->arena, assembler->labels + 1, sizeof(*places));
	int32_t place = (int32_t)program->code.count;
	VECTOR_EACH (item, assembler->items) {
		if (item->label)
			places[item->label] = place;
		else
			place++;
	}
	VECTOR_EACH (item, assembler->items) {
		if (item->label)
			continue;
		item->reference.instruction = program->code.count;
		if (item->refers)
			VECTOR_PUSH(assembler->arena, *references, item->reference);
		int32_t distance = places[item->target] - (int32_t)program->code.count - 1;
		if (item->instruction.code == (BPF_JMP32 | BPF_JA))
			item->instruction.imm = distance;
		else if (item->target)
			item->instruction.off = (int16_t)distance;
		fits &= !item->target || assembler->has_long_jumps || abs(distance) <= LONGEST_JUMP;
		note_position(arena, program, item->location);
		VECTOR_PUSH(arena, program->code, item->instruction);
	}
	assembler->items.count = 0;
	assembler->labels = 0;
	return fits;
}
