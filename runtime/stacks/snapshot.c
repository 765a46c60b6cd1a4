/* Finishing a walk that the kernel had no table for; common/routines/stacks/stack_snapshot.c starts
 * it. */
#include "common/routines/stacks/unwind_step.h"
#include "runtime/stacks/stack_store.h"

struct stack_memory {
	uint64_t start;
	struct table words, code; /* of struct stack_frame, by place and by address */
};

static void read_stack(struct stack_memory *memory, uint64_t *into, uint64_t words,
		       uint64_t address)
{
	for (uint64_t index = 0; index < words; index++) {
		uint64_t distance = address - memory->start + index * 8;
		const struct stack_frame *word =
			table_find(&memory->words, &distance, sizeof(distance));
		into[index] = word ? word->address : 0;
	}
}

static void read_snapshot(struct arena *arena, struct stack_frame *entries, size_t count,
			  struct stack_memory *memory, struct unwind_registers *registers)
{
	for (struct stack_frame *entry = entries; entry < entries + count; entry++) {
		uint64_t distance = (uint64_t)(entry->place - PLACE_WORD) * 8;
		if (entry->place >= PLACE_WORD)
			*table_insert(arena, &memory->words, &distance, sizeof(distance)) = entry;
		else if (entry->place >= PLACE_REGISTER)
			registers->values[(entry->place - PLACE_REGISTER) % UNWIND_PC] =
				entry->address;
		else if (entry->place == PLACE_BOTTOM)
			registers->bottom = entry->address;
		if (entry->file != FILE_NONE)
			*table_insert(arena, &memory->code, &entry->address,
				      sizeof(entry->address)) = entry;
	}
}

static struct unwind_rule rule_of(struct binaries *binaries, const struct stack_frame *frame)
{
	struct binary *binary = binaries_numbered(binaries, frame->file);
	if (frame->file == FILE_ANONYMOUS)
		return FRAME_POINTER_RULE;
	if (!binary || !binaries_readable(binaries, binary))
		return (struct unwind_rule){ .kind = RULE_NONE };
	binaries_prepare(binaries, binary);
	return binaries_find_rule(binaries, binary, frame->offset - (frame->place == PLACE_RETURN));
}

enum stack_ending snapshot_unwind(struct binaries *binaries, struct arena *arena,
				  struct frame_list *frames, unsigned flags)
{
	size_t walked = 0;
	while (walked < frames->count && frames->items[walked].place != PLACE_SNAPSHOT)
		walked++;
	size_t count = frames->count - walked;
	frames->count = walked;
	if (!walked || !count)
		return ENDING_LOST;
	struct stack_frame *entries =
		arena_copy(arena, frames->items + walked, count * sizeof(*entries));
	struct stack_memory memory = { .start = entries[0].address };
	struct unwind_registers registers = { .is_exact =
						      VECTOR_LAST(*frames).place == PLACE_EXACT };
	size_t most = entries[0].offset;
	read_snapshot(arena, entries, count, &memory, &registers);

	while (frames->count < most || !(flags & ENDING_AT_COUNT)) {
		struct unwind_rule rule = rule_of(binaries, &VECTOR_LAST(*frames));
		enum stack_ending ending =
			unwind_step(&memory, &registers, &rule, VECTOR_LAST(*frames).offset);
		if (ending != ENDING_CONTINUED)
			return ending;
		const struct stack_frame *found =
			table_find(&memory.code, &registers.values[UNWIND_PC], sizeof(uint64_t));
		if (!found || frames->count >= most)
			return found ? ENDING_TOO_DEEP : ENDING_BROKEN;
		struct stack_frame frame = *found;
		frame.place = registers.is_exact ? PLACE_EXACT : PLACE_RETURN;
		if (flags & ENDING_FOR_NAMES && frame.file >= FILE_VDSO)
			frame.address = 0;
		VECTOR_PUSH(arena, *frames, frame);
	}
	return ENDING_WHOLE;
}
