/* Following a goroutine across its changes of stack.  Each duty leaves the stack pointer where the
 * frame's ordinary rule holds. */
#include "common/routines/stacks/language.h"

/* Offsets that Go's assembly and its debuggers rely on. */
enum {
	G_STACK_LOW = 0,
	G_STACK_HIGH = 8,
	G_THREAD = 48,
	G_SAVED_SP = 56,
	G_SAVED_PC = 64,
	THREAD_SYSTEM_G = 0,
};

/* The stack may have moved meanwhile, so the way back is a depth. */
INLINE uint64_t way_back_from_c(struct stack_work *stack, uint64_t pointer)
{
	uint64_t depth = user_word(stack, pointer + stack->language.table.go.depth);
	uint64_t caller = user_word(stack, pointer + stack->language.table.go.depth + 8);
	return caller ? user_word(stack, caller + G_STACK_HIGH) - depth : depth;
}

/* The callback's frame on the system stack has the place of the one before. */
INLINE uint64_t way_back_to_c(struct stack_work *stack, uint64_t thread)
{
	uint64_t pointer = stack->language.system_stack;
	if (!pointer)
		pointer = user_word(stack, user_word(stack, thread + THREAD_SYSTEM_G) + G_SAVED_SP);
	stack->language.system_stack = user_word(stack, pointer);
	return pointer;
}

/* Returns 0 if there is no way. */
INLINE uint64_t way_back_to_goroutine(struct stack_work *stack, uint64_t goroutine)
{
	if (stack->rule.duty == DUTY_GO_FRAME)
		return register_value(&stack->user_stack, &stack->registers, UNWIND_FRAME) + 16 -
		       stack->rule.offset;
	if (stack->registers.is_exact)
		return 0;
	if (stack->rule.duty == DUTY_GO_FOREIGN)
		return way_back_from_c(stack, stack->registers.values[UNWIND_SP]);
	uint64_t pointer = user_word(stack, goroutine + G_SAVED_SP);
	if (stack->rule.duty == DUTY_GO_SYSTEM)
		return pointer;
	uint64_t returned = user_word(stack, pointer - RETURN_ADDRESS_SIZE);
	return returned && returned == user_word(stack, goroutine + G_SAVED_PC)
		       ? pointer - RETURN_ADDRESS_SIZE
		       : 0;
}

ROUTINE(stack_leave_go)
{
	if (!work)
		return true;
	struct stack_work *stack = STACK_WORK(work);
	const struct go_layout *go = &stack->language.table.go;
	uint64_t *pointer = &stack->registers.values[UNWIND_SP];
	load_language_table(&stack->language, stack->frame.file);
	uint64_t thread =
		user_word(stack, user_word(stack, thread_pointer(stack) + go->current) + G_THREAD);
	uint64_t goroutine = user_word(stack, thread + go->goroutine);
	bool is_on_goroutine = *pointer >= user_word(stack, goroutine + G_STACK_LOW) &&
			       *pointer < user_word(stack, goroutine + G_STACK_HIGH);
	if (stack->rule.duty == DUTY_GO_CALLBACK)
		*pointer = is_on_goroutine ? way_back_to_c(stack, thread) : *pointer;
	else if (stack->rule.duty == DUTY_GO_GROWTH && !goroutine)
		stack->ending =
			ENDING_WHOLE; /* it was preempted, and the scheduler has taken over */
	else if (!is_on_goroutine)
		*pointer = way_back_to_goroutine(stack, goroutine);
	if (!*pointer)
		stack->ending = ENDING_BROKEN;
	return true;
}
