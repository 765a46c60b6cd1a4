/* Finding the rule for a frame, and applying it. */
#include "runtime/bpf/stack_work.h"

/* Sets `rule` from the table of the file in `mapping`. */
INLINE void find_rule(struct stack_work *stack, uint32_t offset)
{
	uint64_t number = 0;
	stack->rule = (struct unwind_rule){ .kind = RULE_NONE };
#pragma unroll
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

ROUTINE(stack_leave_frame)
{
	if (!work)
		return ENDING_BROKEN;
	struct stack_work *stack = STACK_WORK(work);
	uint64_t offset = stack->registers.values[UNWIND_RIP] - stack->mapping.bias;
	if (stack->mapping.file.number == FILE_ANONYMOUS)
		stack->rule = FRAME_POINTER_RULE;
	else
		find_rule(stack, offset - !stack->registers.is_exact);
	return unwind_step(&stack->user_stack, &stack->registers, &stack->rule, offset);
}
