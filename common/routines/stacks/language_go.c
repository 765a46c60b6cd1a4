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

/* Each architecture defines:
 *
 *   running_goroutine     gives any `g` of the thread
 *   way_back_by_frame     gives the stack pointer that goes with the frame pointer FRAME
 *   way_back_from_growth  gives that of `morestack`, from the POINTER that it has saved; or 0 */
#include "cpu/go_switches.h"

/* The stack may have moved meanwhile, so the way back is a depth. */
INLINE uint64_t way_back_from_c(struct stack_work *stack, uint64_t pointer)
{
	uint64_t depth = user_word(stack, pointer + stack->language.table.go.depth);
	uint64_t caller = user_word(stack, pointer + stack->language.table.go.caller);
	return caller ? user_word(stack, caller + G_STACK_HIGH) - depth : depth;
}

/* The callback's frame on the system stack has the place of the one before. */
INLINE uint64_t way_back_to_c(struct stack_work *stack, uint64_t thread)
{
	uint64_t pointer = stack->language.system_stack;
	if (!pointer)
		pointer = user_word(stack, user_word(stack, thread + THREAD_SYSTEM_G) + G_SAVED_SP);
	stack->language.system_stack = user_word(stack, pointer + stack->language.table.go.outer);
	return pointer;
}

/* Returns 0 if there is no way. */
INLINE uint64_t way_back_to_goroutine(struct stack_work *stack, uint64_t goroutine)
{
	if (stack->rule.duty == DUTY_GO_FRAME)
		return way_back_by_frame(
			stack, register_value(&stack->user_stack, &stack->registers, UNWIND_FRAME));
	if (stack->registers.is_exact)
		return 0;
	if (stack->rule.duty == DUTY_GO_FOREIGN)
		return way_back_from_c(stack, stack->registers.values[UNWIND_SP]);
	uint64_t pointer = user_word(stack, goroutine + G_SAVED_SP);
	return stack->rule.duty == DUTY_GO_SYSTEM ? pointer
						  : way_back_from_growth(stack, goroutine, pointer);
}

ROUTINE(stack_leave_go)
{
	if (!work)
		return true;
	struct stack_work *stack = STACK_WORK(work);
	load_language_table(&stack->language, stack->frame.file);
	if (!stack->language.go_thread)
		stack->language.go_thread = user_word(stack, running_goroutine(stack) + G_THREAD);
	forget_values();
	uint64_t thread = stack->language.go_thread, pointer = stack->registers.values[UNWIND_SP];
	uint64_t goroutine = user_word(stack, thread + stack->language.table.go.goroutine);
	bool is_on_goroutine = pointer >= user_word(stack, goroutine + G_STACK_LOW) &&
			       pointer < user_word(stack, goroutine + G_STACK_HIGH);
	if (is_on_goroutine != (stack->rule.duty == DUTY_GO_CALLBACK))
		return true; /* it is on its caller's stack */
	if (stack->rule.duty == DUTY_GO_GROWTH && !goroutine) {
		/* It was preempted, and the scheduler has taken over. */
		stack->ending = ENDING_WHOLE;
		return true;
	}
	pointer = is_on_goroutine ? way_back_to_c(stack, thread)
				  : way_back_to_goroutine(stack, goroutine);
	move_stack(&stack->registers, pointer);
	if (!pointer)
		stack->ending = ENDING_BROKEN;
	return true;
}
