/* A pending return probe replaces a return address with its trampoline.  The kernel lists the real
 * ones, innermost first. */
#include "common/routines/stacks/stack_work.h"

enum {
	MOST_PENDING_RETURNS = 64
};

LOOP_STEP(try_pending_return)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	if (!stack->node)
		return LOOP_DONE;
	if (KERNEL_WORD(stack, stack->node, RETURN_SLOT) != stack->return_slot) {
		stack->node = KERNEL_WORD(stack, stack->node, RETURN_NEXT);
		return LOOP_AGAIN;
	}
	stack->return_address = KERNEL_WORD(stack, stack->node, RETURN_ADDRESS);
	stack->pending_return = stack->node;
	return LOOP_DONE;
}

ROUTINE(stack_find_return)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	stack->node = stack->pending_return;
	stack->return_address = 0;
	routine_loop(MOST_PENDING_RETURNS, try_pending_return,
		     &(struct routine_frame){ .work = work });
	return 0;
}
