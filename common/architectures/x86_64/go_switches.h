/* go_switches.h - Go's changes of stack on x86-64.  It is a part of
 * common/routines/stacks/language_go.c, which has the contracts. */
#ifndef BPFTAP_CPU_GO_SWITCHES_H
#define BPFTAP_CPU_GO_SWITCHES_H

INLINE uint64_t running_goroutine(struct stack_work *stack)
{
	return user_word(stack, thread_pointer(stack) + stack->language.table.go.current);
}

INLINE uint64_t way_back_by_frame(struct stack_work *stack, uint64_t frame)
{
	return frame + 16 - stack->rule.offset;
}

INLINE uint64_t way_back_from_growth(struct stack_work *stack, uint64_t goroutine, uint64_t pointer)
{
	uint64_t returned = user_word(stack, pointer - RETURN_ADDRESS_SIZE);
	return returned && returned == user_word(stack, goroutine + G_SAVED_PC)
		       ? pointer - RETURN_ADDRESS_SIZE
		       : 0;
}
#endif
