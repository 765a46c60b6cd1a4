/* unwind_step.h - from one frame to its caller.  The kernel does it on the live stack, the runtime
 * on a snapshot. */
#ifndef BPFTAP_UNWIND_STEP_H
#define BPFTAP_UNWIND_STEP_H
#include "common/routines/stacks/stack_data.h"
#include "common/routines/stacks/unwind_table.h"

enum {
	LARGEST_GUESSED_FRAME = 1 << 20 /* beyond this, rbp is taken to hold something else */
};

struct unwind_registers {
	uint64_t values[UNWIND_REGISTERS]; /* 0 if not known */
	/* If not 0, where the value is.  Most frames save these two, and few need them. */
	uint64_t rbp_at, rbx_at;
	uint64_t is_exact;    /* not after a call, so that every register still counts */
	uint64_t is_in_chain; /* rbp came from a frame pointer */
	uint64_t bottom;      /* the stack pointer that the process started with */
};

#ifdef __bpf__
enum {
	WINDOW_WORDS = 64
};

/* A read of user memory costs about the same for one word as for several frames. */
struct stack_memory {
	uint64_t start; /* aligned, so that the window lies in one page; 0 at first */
	uint64_t window[WINDOW_WORDS];
};

INLINE void read_stack(struct stack_memory *memory, uint64_t *into, uint64_t words,
		       uint64_t address)
{
	if (words > 1 || address % 8) {
		bpf_probe_read_user(into, words * 8, (const void *)address);
		return;
	}
	if (memory->start != (address & -sizeof(memory->window))) {
		memory->start = address & -sizeof(memory->window);
		bpf_probe_read_user(memory->window, sizeof(memory->window),
				    (const void *)memory->start);
	}
	*into = memory->start ? memory->window[masked(address / 8, WINDOW_WORDS)] : 0;
}
#else
struct stack_memory;
/* Gives zeros for what it cannot read. */
static void read_stack(struct stack_memory *memory, uint64_t *into, uint64_t words,
		       uint64_t address);
#endif

INLINE uint64_t register_value(struct stack_memory *memory, struct unwind_registers *registers,
			       uint64_t number)
{
	if (number == UNWIND_RBP && registers->rbp_at) {
		read_stack(memory, &registers->values[UNWIND_RBP], 1, registers->rbp_at);
		registers->rbp_at = 0;
	} else if (number == UNWIND_RBX && registers->rbx_at) {
		read_stack(memory, &registers->values[UNWIND_RBX], 1, registers->rbx_at);
		registers->rbx_at = 0;
	}
	if (number != UNWIND_RSP && number != UNWIND_RBP && number != UNWIND_RBX &&
	    !registers->is_exact)
		return 0;
	return registers->values[masked(number, 16)];
}

INLINE void restore_register(uint64_t *value, uint64_t *at, int64_t slot, uint64_t frame_end)
{
	if (slot == SLOT_LOST)
		*value = *at = 0;
	else if (slot != SLOT_UNCHANGED)
		*at = frame_end + slot * 8;
}

/* Returns where the frame ends, or 0. */
INLINE uint64_t find_frame_end(struct stack_memory *memory, struct unwind_registers *registers,
			       const struct unwind_rule *rule, uint64_t file_offset)
{
	uint64_t *scratch = &registers->values[UNWIND_RIP], pointer = registers->values[UNWIND_RSP];
	if (rule->kind == RULE_LINKAGE)
		return pointer + ((int32_t)(file_offset & 15) >= rule->offset ? 16 : 8);
	uint64_t base = register_value(memory, registers, rule->base);
	if (!base)
		return 0;
	if (rule->kind != RULE_LOADED && rule->kind != RULE_LOADED_PLUS_8)
		return base + rule->offset;
	read_stack(memory, scratch, 1, base + rule->offset);
	return *scratch + (rule->kind == RULE_LOADED_PLUS_8 ? 8 : 0);
}

/* The dynamic loader's entry has no rule, but runs on the stack as the kernel left it. */
INLINE bool is_at_bottom(const struct unwind_registers *registers)
{
	return registers->bottom - registers->values[UNWIND_RSP] <= 16;
}

/* Changes REGISTERS to the caller's and returns ENDING_CONTINUED, or says how the stack ends. */
INLINE enum stack_ending unwind_step(struct stack_memory *memory,
				     struct unwind_registers *registers,
				     const struct unwind_rule *rule, uint64_t file_offset)
{
	uint64_t *values = registers->values;
	if (rule->kind == RULE_OUTERMOST || (rule->kind == RULE_CLONE && !values[UNWIND_RAX]))
		return ENDING_WHOLE;
	if (rule->kind == RULE_NONE)
		return is_at_bottom(registers) ? ENDING_WHOLE : ENDING_BROKEN;
	if (rule->kind == RULE_SIGNAL) {
		read_stack(memory, values, UNWIND_REGISTERS, values[UNWIND_RSP] + rule->offset);
		registers->rbp_at = registers->rbx_at = registers->is_in_chain = 0;
		registers->is_exact = true;
		return ENDING_CONTINUED;
	}
	if (rule->kind == RULE_RETURN_IN_BASE) {
		values[UNWIND_RIP] = register_value(memory, registers, rule->base);
		values[UNWIND_RSP] += rule->offset;
		registers->is_exact = false;
		return ENDING_CONTINUED;
	}

	uint64_t frame_end = find_frame_end(memory, registers, rule, file_offset);
	if (frame_end <= values[UNWIND_RSP]) {
		bool ends_chain = rule->kind == RULE_FRAME_POINTER && registers->is_in_chain;
		return ends_chain && !frame_end ? ENDING_WHOLE : ENDING_BROKEN;
	}
	if (rule->kind == RULE_FRAME_POINTER &&
	    frame_end - values[UNWIND_RSP] > LARGEST_GUESSED_FRAME)
		return ENDING_BROKEN;
	if (rule->rbp_slot == SLOT_AT_RBP)
		registers->rbp_at = register_value(memory, registers, UNWIND_RBP);
	else
		restore_register(&values[UNWIND_RBP], &registers->rbp_at, rule->rbp_slot,
				 frame_end);
	restore_register(&values[UNWIND_RBX], &registers->rbx_at, rule->rbx_slot, frame_end);
	read_stack(memory, &values[UNWIND_RIP], 1, frame_end - 8);
	values[UNWIND_RSP] = frame_end;
	registers->is_exact = false;
	registers->is_in_chain = rule->kind == RULE_FRAME_POINTER;
	return ENDING_CONTINUED;
}
#endif
