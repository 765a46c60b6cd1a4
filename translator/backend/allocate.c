/* allocate.c - linear-scan register allocation.
 * r0 to r2 are left to the emitter, and r9 holds the frame if that is scratch.  r3 to r5 serve
 * values that no call comes between. */
#include "translator/backend/backend.h"

#include <stdlib.h>

/* An instruction reads at an even position, and writes at the next. */
struct interval {
	uint32_t owner;
	uint32_t start, end;
	bool must_survive_calls;
};

struct scan {
	struct arena *arena;
	struct ir_function *function;
	struct interval *intervals; /* by register, until they are sorted */
	struct register_list calls; /* their positions */
	struct interval *holders[BPF_REG_10];
	struct register_list slot_ends;
	int last_register;
};

static void cover(struct scan *scan, uint32_t owner, uint32_t position)
{
	struct interval *interval = &scan->intervals[owner];
	if (!interval->owner)
		interval->start = position;
	interval->owner = owner;
	interval->end = position;
}

static void cover_instruction(struct scan *scan, struct ir_instruction *instruction,
			      uint32_t position)
{
	bool is_call = instruction->operation == IR_CALL;
	EACH_READ(operand, instruction)
	{
		cover(scan, operand->index, position);
		/* Setting up r3 to r5 must not destroy an argument that is still to be passed. */
		if (is_call && operand >= instruction->operands + 2)
			scan->intervals[operand->index].must_survive_calls = true;
	}
	if (is_call)
		VECTOR_PUSH(scan->arena, scan->calls, position);
	if (!instruction->result)
		return;
	cover(scan, instruction->result, position + 1);
	if (instruction->operation == IR_PARAMETER)
		scan->intervals[instruction->result].must_survive_calls = true;
}

static void find_intervals(struct scan *scan)
{
	uint32_t position = 0;
	VECTOR_EACH (block, scan->function->blocks) {
		VECTOR_EACH (live, (*block)->live_in)
			cover(scan, *live, position);
		EACH_INSTRUCTION (instruction, *block)
			cover_instruction(scan, instruction, position += 2);
		position += 2;
		VECTOR_EACH (live, (*block)->live_out)
			cover(scan, *live, position);
	}
}

static int by_start(const void *first, const void *second)
{
	const struct interval *a = first, *b = second;
	return COMPARE(a->start, b->start) ?: COMPARE(a->owner, b->owner);
}

static void spill(struct scan *scan, const struct interval *interval)
{
	size_t slot = 0;
	while (slot < scan->slot_ends.count && scan->slot_ends.items[slot] >= interval->start)
		slot++;
	if (slot == scan->slot_ends.count)
		VECTOR_PUSH(scan->arena, scan->slot_ends, 0);
	scan->slot_ends.items[slot] = interval->end;
	scan->function->homes[interval->owner] = (int16_t)(slot < INT16_MAX ? -1 - (int)slot : -1);
}

static void assign(struct scan *scan, struct interval *interval)
{
	int longest = interval->must_survive_calls ? BPF_REG_6 : BPF_REG_3;
	for (int candidate = longest; candidate <= scan->last_register; candidate++) {
		const struct interval *holder = scan->holders[candidate];
		if (!holder || holder->end < interval->start) {
			scan->holders[candidate] = interval;
			scan->function->homes[interval->owner] = (int16_t)candidate;
			return;
		}
		if (holder->end > scan->holders[longest]->end)
			longest = candidate;
	}
	if (scan->holders[longest]->end <= interval->end) {
		spill(scan, interval);
		return;
	}
	spill(scan, scan->holders[longest]);
	scan->holders[longest] = interval;
	scan->function->homes[interval->owner] = (int16_t)longest;
}

static void run_scan(struct ir *ir, struct ir_function *function)
{
	find_live_registers(ir, function);
	struct scan scan = { .arena = arena_create(),
			     .function = function,
			     .last_register = ir->needs_scratch ? BPF_REG_8 : BPF_REG_9 };
	scan.intervals = arena_array(scan.arena, ir->registers.count, sizeof(*scan.intervals));
	function->homes = arena_array(ir->arena, ir->registers.count, sizeof(*function->homes));
	find_intervals(&scan);

	size_t count = 0;
	for (size_t index = 1; index < ir->registers.count; index++)
		if (scan.intervals[index].owner)
			scan.intervals[count++] = scan.intervals[index];
	qsort(scan.intervals, count, sizeof(*scan.intervals), by_start);

	size_t call = 0;
	for (struct interval *interval = scan.intervals; interval < scan.intervals + count;
	     interval++) {
		while (call < scan.calls.count && scan.calls.items[call] < interval->start)
			call++;
		if (call < scan.calls.count && scan.calls.items[call] < interval->end)
			interval->must_survive_calls = true;
		assign(&scan, interval);
	}
	function->spill_count = scan.slot_ends.count;
	arena_destroy(scan.arena);
}

void allocate_registers(struct ir *ir, struct ir_function *function, unsigned most_spills)
{
	run_scan(ir, function);
	if (function->spill_count <= most_spills || !ir->needs_scratch)
		return;
	bool *spilled = memory_array(ir->registers.count, sizeof(*spilled));
	for (size_t index = 0; index < ir->registers.count; index++)
		spilled[index] = function->homes[index] < 0;
	demote_registers(ir, function, spilled);
	free(spilled);
	run_scan(ir, function);
}
