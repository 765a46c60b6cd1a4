/* Finding every way out of a function.  The walk follows jumps from the entry, so it meets only
 * instructions.  What it cannot reach so, the cases of a `switch` and the code that catches an
 * exception, is taken from the gaps that it has left, if they decode as code throughout. */
#include "translator/providers/process/code_map.h"
#include "translator/providers/process/uprobe.h"

#include <inttypes.h>

enum coverage {
	UNSEEN,
	STARTS_INSTRUCTION,
	INSIDE_INSTRUCTION
};

struct visited_part {
	const struct code_part *part;
	uint8_t *coverage; /* of each byte */
	uint64_t searched; /* for gaps, up to this offset */
};

struct walk {
	struct dwarf_module *module;
	struct function_flow *flow;
	struct arena *arena;
	VECTOR(struct visited_part *) parts;
	struct address_list starts; /* yet to be walked from */
	bool has_call, has_table;
};

static void fail(struct walk *walk, const char *what, uint64_t address)
{
	if (!walk->flow->fault)
		walk->flow->fault =
			arena_printf(walk->module->arena, "%s at %#" PRIx64, what, address);
}

static struct visited_part *visit_part(struct walk *walk, const struct code_part *part)
{
	VECTOR_EACH (visited, walk->parts)
		if ((*visited)->part == part)
			return *visited;
	struct visited_part *visited = ARENA_NEW(walk->arena, struct visited_part);
	*visited = (struct visited_part){ part, arena_array(walk->arena, part->code.size, 1), 0 };
	VECTOR_PUSH(walk->arena, walk->parts, visited);
	return visited;
}

static void add_tail_call(struct walk *walk, struct instruction instruction, struct tail_call call)
{
	if (instruction.is_unprobeable || call.condition.is_unknown ||
	    !(call.target || call.slot || call.operand.is_known))
		fail(walk, "has a jump that cannot be probed", call.address);
	VECTOR_PUSH(walk->module->arena, walk->flow->tail_calls, call);
}

static void follow_direct_jump(struct walk *walk, uint64_t address, struct instruction jump)
{
	struct dwarf_module *module = walk->module;
	struct code_place entry = { module, NULL, walk->flow->entry, true };
	uint64_t target = jump.jump_target;
	if (!is_function_start(module, target) ||
	    (target == entry.address && jump_restarts(entry, address))) {
		VECTOR_PUSH(walk->arena, walk->starts, target);
		return;
	}
	struct tail_call call = { .address = address, .condition = jump.condition };
	const struct code_part *part = code_part_at(module, target);
	const struct elf_symbol *symbol = elf_file_symbol_at(module->file, target);
	int number = symbol ? thunk_register(symbol->name) : NO_REGISTER;
	if (part->is_linkage && fixed_slot(module, linkage_slot_at(part->code, 0)))
		call.slot = linkage_slot_at(part->code, 0);
	else if (number != NO_REGISTER)
		call.operand = (struct jump_operand){ true, false, number, NO_REGISTER, 0, 0 };
	if (!call.slot && !call.operand.is_known)
		call.target = target;
	walk->has_table |= call.operand.is_known;
	add_tail_call(walk, jump, call);
}

/* Whether the table at the jump's fixed address leads into a function, not to its start. */
static bool indexes_labels(struct walk *walk, struct jump_operand operand)
{
	struct elf_file *file = walk->module->file;
	uint64_t first = 0;
	const uint8_t *bytes = elf_file_bytes(file, operand.displacement, elf_file_word_size(file));
	if (operand.base != NO_REGISTER || !bytes)
		return file_is_go(file);
	memcpy(&first, bytes, elf_file_word_size(file));
	return code_part_at(walk->module, first) && !is_function_start(walk->module, first);
}

/* BLOCK is where the straight run of instructions before it starts. */
static void follow_indirect_jump(struct walk *walk, const struct code_part *part, uint64_t block,
				 uint64_t offset, struct instruction jump)
{
	struct tail_call call = { part->code.address + offset, jump.condition,
				  .operand = jump_operand_at(part->code, offset) };
	if (fixed_slot(walk->module, jump.relative_address)) {
		call.slot = jump.relative_address;
		add_tail_call(walk, jump, call);
		return;
	}
	/* Even one that seems to be a tail call may be a computed goto. */
	walk->has_table = true;
	for (const struct code_part *cold = part->next_cold; cold && cold != part;
	     cold = cold->next_cold)
		visit_part(walk, cold);
	if (part->is_linkage ||
	    !(dwarf_frame_rule(walk->module, call.address).has_frame ||
	      jump_ends_switch(part->code, block, offset) ||
	      (call.operand.index != NO_REGISTER && indexes_labels(walk, call.operand))))
		add_tail_call(walk, jump, call);
}

/* The instruction at LAST is followed, but for padding, by the function at NEXT.  Returns whether a
 * probe there can announce that; if not, the other's code counts as this function's. */
static bool fall_into(struct walk *walk, uint64_t last, struct instruction instruction,
		      uint64_t next)
{
	if (!last || instruction.is_unprobeable || instruction.condition.is_unknown ||
	    dwarf_frame_rule(walk->module, last).has_frame)
		return false;
	struct tail_call call = { last, instruction.condition, .target = next };
	call.condition.is_negated ^= instruction.is_jump;
	add_tail_call(walk, instruction, call);
	return true;
}

static void note_instruction(struct walk *walk, const struct code_part *part, uint64_t block,
			     uint64_t offset, struct instruction each)
{
	uint64_t address = part->code.address + offset;
	walk->has_call |= each.is_call;
	if (each.is_return && each.is_unprobeable)
		fail(walk, "has a return that cannot be probed", address);
	else if (each.is_return)
		VECTOR_PUSH(walk->module->arena, walk->flow->returns, address);
	else if (each.jump_target)
		follow_direct_jump(walk, address, each);
	else if (each.is_jump)
		follow_indirect_jump(walk, part, block, offset, each);
}

static void walk_from(struct walk *walk, uint64_t address)
{
	uint64_t last = 0, block = address;
	struct instruction previous = { 0 }; /* the one at LAST, which is no padding */
	for (struct visited_part *visited = NULL;;) {
		bool is_first = !visited;
		bool has_left = visited &&
				address - visited->part->code.address >= visited->part->code.size;
		if (is_first || has_left) {
			const struct code_part *next = code_part_at(walk->module, address);
			if (!next && is_first)
				fail(walk, "jumps out of the code", address);
			if (!next || (has_left && previous.is_call))
				return;
			visited = visit_part(walk, next);
			block = address;
		}
		struct code code = visited->part->code;
		uint64_t offset = address - code.address;
		struct instruction each = instruction_at(code, offset);
		bool is_next_function = !is_first && is_function_start(walk->module, address);
		if (visited->coverage[offset] == STARTS_INSTRUCTION && !is_next_function)
			return;
		if (is_next_function && !previous.is_call &&
		    fall_into(walk, last, previous, address))
			return;
		/* Past the end of a function lie only padding and other functions. */
		if (visited->coverage[offset] == STARTS_INSTRUCTION ||
		    (has_left && !is_next_function && !each.is_marker))
			return;
		if (!each.size || each.is_privileged) {
			fail(walk, "has bytes that are no instruction", address);
			return;
		}
		memset(visited->coverage + offset, INSIDE_INSTRUCTION, each.size);
		visited->coverage[offset] = STARTS_INSTRUCTION;
		note_instruction(walk, visited->part, block - code.address, offset, each);
		if (!each.falls_through)
			return;
		if (!each.is_marker) {
			last = address;
			previous = each;
		}
		address += each.size;
	}
}

static bool holds_only_code(struct walk *walk, struct code code, uint64_t offset, uint64_t end)
{
	for (struct instruction each; offset < end; offset += each.size) {
		each = instruction_at(code, offset);
		uint64_t target = each.jump_target | each.call_target;
		if (!each.size || each.is_privileged ||
		    (target && !code_part_at(walk->module, target)))
			return false;
	}
	return offset == end;
}

/* Returns whether it has found an instruction to walk from. */
static bool search_gaps(struct walk *walk, struct visited_part *visited)
{
	struct code code = visited->part->code;
	for (uint64_t *offset = &visited->searched; *offset < code.size; ++*offset) {
		if (visited->coverage[*offset] != UNSEEN)
			continue;
		struct instruction first = instruction_at(code, *offset);
		uint64_t address = code.address + *offset, end = *offset;
		while (end < code.size && visited->coverage[end] == UNSEEN)
			end++;
		if (first.is_marker && *offset + first.size <= end) {
			*offset += first.size - 1;
		} else if (is_function_start(walk->module, address)) {
			*offset = end - 1;
		} else if (holds_only_code(walk, code, *offset, end)) {
			VECTOR_PUSH(walk->arena, walk->starts, address);
			return true;
		} else {
			if (walk->has_table && visited->part->is_described)
				fail(walk, "has a computed jump, and data among its code", address);
			*offset = end - 1;
		}
	}
	return false;
}

static bool find_more(struct walk *walk)
{
	VECTOR_EACH (visited, walk->parts) {
		const struct code_part *part = (*visited)->part;
		if (!part->is_linkage &&
		    (walk->has_table || (walk->has_call && part->is_described)) &&
		    search_gaps(walk, *visited))
			return true;
	}
	return false;
}

TRANSLATION_STATE(struct table, known_flows);

const struct function_flow *function_flow_at(struct dwarf_module *module, uint64_t entry)
{
	const uint64_t key[] = { (uintptr_t)module, entry };
	void **known =
		table_insert(module->arena, known_flows(module->translation), key, sizeof(key));
	if (*known)
		return *known;
	struct function_flow *flow = *known = ARENA_NEW(module->arena, struct function_flow);
	*flow = (struct function_flow){ .module = module, .entry = entry };
	struct walk walk = { .module = module, .flow = flow, .arena = arena_create() };
	if (!breakpoint_address((struct code_place){ module, NULL, entry, true }))
		fail(&walk, "starts with an instruction that cannot be probed", entry);
	VECTOR_PUSH(walk.arena, walk.starts, entry);
	while (!flow->fault && (walk.starts.count || find_more(&walk)))
		walk_from(&walk, walk.starts.items[--walk.starts.count]);
	arena_destroy(walk.arena);
	return flow;
}
