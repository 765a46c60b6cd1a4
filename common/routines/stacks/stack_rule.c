/* Finding the file and the rule of a frame. */
#include "common/routines/stacks/stack_work.h"

enum {
	TRAMPOLINE_PAGE_SIZE = 4096,
	LONGEST_INSTRUCTION = 15,
};

/* Sets `rule` from the table of the file in `mapping`. */
INLINE void find_rule(struct stack_work *stack, uint32_t offset)
{
	uint64_t number = 0;
	stack->rule = (struct unwind_rule){ .kind = RULE_NONE };
	for (int level = MOST_LEVELS - 1; level >= 0; level--) {
		if ((uint32_t)level >= stack->mapping.file.levels)
			continue;
		uint64_t key = block_key(stack->mapping.file.number, level, number);
		const struct unwind_block *block = bpf_map_lookup_elem(&map_unwind_blocks, &key);
		if (!block)
			return;
		uint64_t row = block_search(block, offset);
		if (level == 0)
			stack->rule = block->rules[row];
		number = number * BLOCK_ROWS + row;
	}
}

/* A probed instruction runs from a copy, in the page of the trampoline. */
INLINE void leave_copy(struct stack_work *stack, uint64_t uprobes)
{
	uint64_t *address = &stack->registers.values[UNWIND_PC];
	if (*address - stack->trampoline >= TRAMPOLINE_PAGE_SIZE ||
	    !KERNEL_WORD(stack, uprobes, UPROBES_STEPPING))
		return;
	uint64_t distance = *address - KERNEL_WORD(stack, uprobes, UPROBES_COPY);
	if (distance <= LONGEST_INSTRUCTION)
		*address = KERNEL_WORD(stack, uprobes, UPROBES_ORIGINAL) + distance;
}

INLINE void find_trampoline(struct stack_work *stack)
{
	bool has_uprobes = value_stack_state.offsets[MEMBER_TASK_UPROBES];
	uint64_t uprobes =
		has_uprobes ? KERNEL_WORD(stack, bpf_get_current_task(), TASK_UPROBES) : 0;
	uint64_t page = uprobes ? KERNEL_WORD(stack, stack->memory, MEMORY_TRAMPOLINES) : 0;
	stack->trampoline = page ? KERNEL_WORD(stack, page, TRAMPOLINES_ADDRESS) : 0;
	stack->pending_return = page ? KERNEL_WORD(stack, uprobes, UPROBES_RETURNS) : 0;
	if (page && !stack->depth)
		leave_copy(stack, uprobes);
}

/* No rule describes 32-bit code, or the trampoline. */
INLINE bool can_leave(const struct stack_work *stack)
{
	return stack->mapping.is_code && !is_in_32_bit_mode(stack->buffer) &&
	       stack->registers.values[UNWIND_PC] - stack->trampoline >= TRAMPOLINE_PAGE_SIZE;
}

/* False halfway through execve(), when the registers are those of a program that has gone. */
INLINE bool learn_task(struct stack_work *stack)
{
	stack->knows_task = true;
	stack->registers.bottom = KERNEL_WORD(stack, stack->memory, MEMORY_STACK);
	find_trampoline(stack);
	return KERNEL_WORD(stack, stack->memory, MEMORY_CODE_END);
}

/* RULE_NONE depends on the stack's bottom, which a walk from memos does not read. */
INLINE void write_memo(struct stack_work *stack)
{
	if (stack->rule.kind != RULE_NONE)
		remember_words(memo_key(stack), stack->rule_word,
			       (uint64_t)stack->frame.file << 32 | stack->frame.offset);
}

ROUTINE(stack_find_frame)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	const struct unwind_registers *registers = &stack->registers;
	if (!stack->knows_task && !learn_task(stack))
		return false;
	if (stack->trampoline && registers->values[UNWIND_PC] == stack->trampoline) {
		stack->return_slot = registers->values[UNWIND_SP] - RETURN_ADDRESS_SIZE;
		STACK_CALL(find_return, work);
		stack->registers.values[UNWIND_PC] = stack->return_address;
	}
	find_mapping(work, registers->values[UNWIND_PC] - !registers->is_exact);
	if (stack->depth && !stack->mapping.is_code)
		return false;
	stack->frame = mapped_frame(stack, registers->values[UNWIND_PC],
				    registers->is_exact ? PLACE_EXACT : PLACE_RETURN);
	forget_values();
	if (!can_leave(stack)) {
		stack->ending = ENDING_BROKEN;
	} else if (!stack->mapping.file.is_answered) {
		stack->ending = ENDING_IN_SNAPSHOT;
	} else if (stack->frame.file == FILE_ANONYMOUS) {
		stack->rule = FRAME_POINTER_RULE;
	} else {
		find_rule(stack, stack->frame.offset - !registers->is_exact);
		forget_values();
		write_memo(stack);
	}
	return true;
}
