/* unwind_step.h - from one frame to its caller on x86-64.  It is a part of
 * common/routines/stacks/unwind_step.h, which has the contracts. */
#ifndef BPFTAP_CPU_UNWIND_STEP_H
#define BPFTAP_CPU_UNWIND_STEP_H

struct unwind_registers {
	uint64_t values[UNWIND_REGISTERS]; /* 0 if not known */
	/* If not 0, where the value is.  Most frames save these two, and few need them. */
	uint64_t rbp_at, rbx_at;
	uint64_t is_exact;    /* not after a call, so that every register still counts */
	uint64_t is_in_chain; /* rbp came from a frame pointer */
	uint64_t bottom;      /* the stack pointer that the process started with */
};

INLINE void start_registers(struct unwind_registers *registers, const uint64_t *saved)
{
	uint64_t *values = registers->values;
	for (int index = 0; index < 4; index++) {
		values[UNWIND_R8 + index] = saved[SAVED_R8 - index];
		values[UNWIND_R8 + 4 + index] = saved[SAVED_R12 - index];
	}
	values[UNWIND_RDI] = saved[SAVED_RDI];
	values[UNWIND_RSI] = saved[SAVED_RSI];
	values[UNWIND_RBX] = saved[SAVED_RBX];
	values[UNWIND_RDX] = saved[SAVED_RDX];
	values[UNWIND_RAX] = saved[SAVED_RAX];
	values[UNWIND_RCX] = saved[SAVED_RCX];
	values[UNWIND_RBP] = saved[SAVED_RBP];
	values[UNWIND_SP] = saved[SAVED_RSP];
	values[UNWIND_PC] = saved[SAVED_PC];
	registers->rbp_at = registers->rbx_at = registers->is_in_chain = 0;
}

/* RULE_CLONE asks only whether rax is 0. */
INLINE uint64_t snapshot_hint(const struct unwind_registers *registers)
{
	return registers->is_exact && registers->values[UNWIND_RAX];
}

INLINE uint64_t code_address(uint64_t saved)
{
	return saved;
}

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
	if (number != UNWIND_SP && number != UNWIND_RBP && number != UNWIND_RBX &&
	    !registers->is_exact)
		return 0;
	return registers->values[masked(number, 16)];
}

INLINE void move_stack(struct unwind_registers *registers, uint64_t pointer)
{
	registers->values[UNWIND_SP] = pointer;
}

INLINE void resume_preempted(MAYBE_UNUSED struct stack_memory *memory,
			     struct unwind_registers *registers)
{
	registers->is_exact = true;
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
	uint64_t *scratch = &registers->values[UNWIND_PC], pointer = registers->values[UNWIND_SP];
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

INLINE enum stack_ending unwind_step(struct stack_memory *memory,
				     struct unwind_registers *registers,
				     const struct unwind_rule *rule, uint64_t file_offset)
{
	uint64_t *values = registers->values;
	if (rule->kind == RULE_OUTERMOST || (rule->kind == RULE_CLONE && !values[UNWIND_RAX]))
		return ENDING_WHOLE;
	if (rule->kind == RULE_NONE)
		return is_at_bottom(registers->bottom, values[UNWIND_SP]) ? ENDING_WHOLE
									  : ENDING_BROKEN;
	if (rule->kind == RULE_SIGNAL) {
		read_stack(memory, values, UNWIND_REGISTERS, values[UNWIND_SP] + rule->offset);
		registers->rbp_at = registers->rbx_at = registers->is_in_chain = 0;
		registers->is_exact = true;
		return ENDING_CONTINUED;
	}
	if (rule->kind == RULE_RETURN_IN_BASE) {
		values[UNWIND_PC] = register_value(memory, registers, rule->base);
		values[UNWIND_SP] += rule->offset;
		registers->is_exact = false;
		return ENDING_CONTINUED;
	}

	uint64_t frame_end = find_frame_end(memory, registers, rule, file_offset);
	if (frame_end <= values[UNWIND_SP]) {
		bool ends_chain = rule->kind == RULE_FRAME_POINTER && registers->is_in_chain;
		return ends_chain && !frame_end ? ENDING_WHOLE : ENDING_BROKEN;
	}
	if (rule->kind == RULE_FRAME_POINTER &&
	    frame_end - values[UNWIND_SP] > LARGEST_GUESSED_FRAME)
		return ENDING_BROKEN;
	if (rule->rbp_slot == SLOT_AT_RBP)
		registers->rbp_at = register_value(memory, registers, UNWIND_RBP);
	else
		restore_register(&values[UNWIND_RBP], &registers->rbp_at, rule->rbp_slot,
				 frame_end);
	restore_register(&values[UNWIND_RBX], &registers->rbx_at, rule->rbx_slot, frame_end);
	read_stack(memory, &values[UNWIND_PC], 1, frame_end - 8);
	values[UNWIND_SP] = frame_end;
	registers->is_exact = false;
	registers->is_in_chain = rule->kind == RULE_FRAME_POINTER;
	return ENDING_CONTINUED;
}
#endif
