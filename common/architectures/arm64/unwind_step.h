/* unwind_step.h - from one frame to its caller on arm64.  It is a part of
 * common/routines/stacks/unwind_step.h, which has the contracts. */
#ifndef BPFTAP_CPU_UNWIND_STEP_H
#define BPFTAP_CPU_UNWIND_STEP_H

struct unwind_registers {
	uint64_t values[UNWIND_REGISTERS]; /* 0 if not known */
	uint64_t is_exact;                 /* not after a call, so that x30 still counts */
	uint64_t bottom;                   /* the stack pointer that the process started with */
};

INLINE void start_registers(struct unwind_registers *registers, const uint64_t *saved)
{
	registers->values[UNWIND_HINT] = false;
	for (int index = 0; index <= SAVED_PC - SAVED_FRAME; index++)
		registers->values[UNWIND_FRAME + index] = saved[SAVED_FRAME + index];
}

INLINE uint64_t register_value(struct stack_memory *memory, struct unwind_registers *registers,
			       uint64_t number)
{
	(void)memory;
	return number == UNWIND_LINK && !registers->is_exact
		       ? 0
		       : registers->values[masked(number, UNWIND_PC)];
}

INLINE uint64_t snapshot_hint(const struct unwind_registers *registers)
{
	return registers->values[UNWIND_HINT];
}

/* A signature lies above the 48 bits that programs get their addresses from. */
INLINE uint64_t code_address(uint64_t saved)
{
	return saved << 16 >> 16;
}

INLINE void move_stack(struct unwind_registers *registers, uint64_t pointer)
{
	registers->values[UNWIND_SP] = pointer;
	registers->values[UNWIND_HINT] = false;
}

/* The frame's own x30 was pushed to make way for the call. */
INLINE void resume_preempted(struct stack_memory *memory, struct unwind_registers *registers)
{
	read_stack(memory, &registers->values[UNWIND_LINK], 1, registers->values[UNWIND_SP]);
	registers->values[UNWIND_SP] += 16;
	registers->is_exact = true;
}

/* A record does not say where its frame ends, so neither is the caller's stack pointer known. */
INLINE enum stack_ending follow_record(struct stack_memory *memory, uint64_t *values)
{
	uint64_t record = values[UNWIND_FRAME];
	if (record < values[UNWIND_SP] || record - values[UNWIND_SP] > LARGEST_GUESSED_FRAME)
		return !record && values[UNWIND_HINT] ? ENDING_WHOLE : ENDING_BROKEN;
	read_stack(memory, &values[UNWIND_FRAME], 2, record);
	values[UNWIND_SP] = record + 16;
	values[UNWIND_HINT] = true;
	return ENDING_CONTINUED;
}

INLINE enum stack_ending follow_rule(struct stack_memory *memory,
				     struct unwind_registers *registers,
				     const struct unwind_rule *rule)
{
	uint64_t *values = registers->values, depth = (uint64_t)rule->link_slot * 8;
	uint64_t frame_end =
		values[rule->kind == RULE_FRAME ? UNWIND_FRAME : UNWIND_SP] + rule->offset;
	if (rule->kind == RULE_STACK && values[UNWIND_HINT])
		frame_end =
			rule->frame_place == FRAME_IN_RECORD ? values[UNWIND_FRAME] + 8 + depth : 0;
	if (frame_end < values[UNWIND_SP] + depth || (!depth && !registers->is_exact))
		return ENDING_BROKEN;
	if (depth)
		read_stack(memory, &values[UNWIND_LINK], 1, frame_end - depth);
	if (rule->frame_place == FRAME_IN_RECORD)
		read_stack(memory, &values[UNWIND_FRAME], 1, frame_end - depth - 8);
	else if (rule->frame_place == FRAME_LOST)
		values[UNWIND_FRAME] = 0;
	values[UNWIND_SP] = frame_end;
	values[UNWIND_HINT] = false;
	return ENDING_CONTINUED;
}

INLINE enum stack_ending unwind_step(struct stack_memory *memory,
				     struct unwind_registers *registers,
				     const struct unwind_rule *rule, uint64_t file_offset)
{
	uint64_t *values = registers->values;
	(void)file_offset;
	if (rule->kind == RULE_FOLLOWED)
		return ENDING_CONTINUED;
	if (rule->kind == RULE_OUTERMOST)
		return ENDING_WHOLE;
	if (rule->kind == RULE_NONE)
		return is_at_bottom(registers->bottom, values[UNWIND_SP]) ? ENDING_WHOLE
									  : ENDING_BROKEN;
	if (rule->kind == RULE_SIGNAL) {
		if (values[UNWIND_HINT])
			return ENDING_BROKEN;
		read_stack(memory, &values[UNWIND_FRAME], UNWIND_REGISTERS - UNWIND_FRAME,
			   values[UNWIND_SP] + rule->offset);
		registers->is_exact = true;
		return ENDING_CONTINUED;
	}
	enum stack_ending ending = rule->kind == RULE_FRAME_POINTER
					   ? follow_record(memory, values)
					   : follow_rule(memory, registers, rule);
	if (ending == ENDING_CONTINUED) {
		values[UNWIND_PC] = code_address(values[UNWIND_LINK]);
		registers->is_exact = false;
	}
	return ending;
}
#endif
