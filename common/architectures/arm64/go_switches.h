/* go_switches.h - Go's changes of stack on arm64.  It is a part of
 * common/routines/stacks/language_go.c, which has the contracts. */
#ifndef BPFTAP_CPU_GO_SWITCHES_H
#define BPFTAP_CPU_GO_SWITCHES_H

/* It is in x28.  C may have taken that, but then the way to C is the first change that is met. */
INLINE uint64_t running_goroutine(struct stack_work *stack)
{
	uint64_t caller = stack->rule.duty == DUTY_GO_FOREIGN && !stack->registers.is_exact
				  ? user_word(stack, stack->registers.values[UNWIND_SP])
				  : 0;
	return caller ? caller : stack->buffer[28];
}

INLINE uint64_t way_back_by_frame(MAYBE_UNUSED struct stack_work *stack, uint64_t frame)
{
	return frame + 8;
}

/* The caller has no frame yet, so no rule leads to it. */
INLINE uint64_t way_back_from_growth(struct stack_work *stack, uint64_t goroutine, uint64_t pointer)
{
	uint64_t *values = stack->registers.values,
		 link = goroutine + stack->language.table.go.link;
	values[UNWIND_PC] = user_word(stack, goroutine + G_SAVED_PC);
	values[UNWIND_LINK] = user_word(stack, link);
	values[UNWIND_FRAME] = user_word(stack, link + 8);
	stack->registers.is_exact = true;
	stack->rule.kind = RULE_FOLLOWED;
	return values[UNWIND_LINK] ? pointer : 0;
}
#endif
