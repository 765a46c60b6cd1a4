/* Walking the current task's user stack. */
#include "common/routines/stacks/stack_work.h"

enum {
	ARGUMENT_REQUEST,
	ARGUMENT_COUNT,
	ARGUMENT_PC,
	ARGUMENT_SP,
	ARGUMENT_FP,
};

INLINE void choose_start(struct stack_work *stack, const int64_t *arguments)
{
	uint64_t *values = stack->registers.values;
	start_registers(&stack->registers, stack->buffer);
	stack->registers.is_exact = true;
	if (arguments[ARGUMENT_PC])
		values[UNWIND_PC] = arguments[ARGUMENT_PC];
	if (arguments[ARGUMENT_SP])
		values[UNWIND_SP] = arguments[ARGUMENT_SP];
	if (arguments[ARGUMENT_FP])
		values[UNWIND_FRAME] = arguments[ARGUMENT_FP];
}

/* Linux counts the changes to an address space since 6.4. */
INLINE uint64_t identify_layout(struct stack_work *stack)
{
	if (!value_stack_state.offsets[MEMBER_MEMORY_VERSION])
		return 0;
	uint64_t serial = KERNEL_WORD(stack, stack->memory, MEMORY_SERIAL);
	uint32_t version = KERNEL_WORD(stack, stack->memory, MEMORY_VERSION);
	return stack_hash_word(stack_hash_word(0, serial), version) | 1;
}

/* Does the work of stack_find_frame, if an earlier walk has. */
INLINE bool recall_frame(struct stack_work *stack)
{
	uint64_t key = memo_key(stack);
	const volatile struct memo_entry *entry = memo_entry(key);
	uint64_t rule = entry->rule, place = entry->place;
	if ((entry->check ^ rule ^ place) != key || !stack->layout)
		return false;
	stack->rule_word = rule;
	stack->frame =
		(struct stack_frame){ stack->registers.values[UNWIND_PC], place, place >> 32,
				      stack->registers.is_exact ? PLACE_EXACT : PLACE_RETURN };
	return true;
}

INLINE long end_walk(struct stack_work *stack, uint64_t ending)
{
	stack->ending = ending;
	return LOOP_DONE;
}

/* Takes the frame that `registers` describe, and moves to its caller. */
LOOP_STEP(take_frame)
{
	struct routine_work *work = frame->work;
	struct stack_work *stack = STACK_WORK(work);
	if (!recall_frame(stack) && !STACK_CALL(find_frame, work))
		return end_walk(stack, ENDING_BROKEN);
	if (stack->depth == stack->most)
		return end_walk(stack, ENDING_TOO_DEEP);

	forget_values();
	if (work->call.arguments[ARGUMENT_REQUEST] == STACK_NAMES && stack->frame.file >= FILE_VDSO)
		stack->frame.address = 0;
	if (work->call.arguments[ARGUMENT_REQUEST] != STACK_FRAME)
		add_frame(work, stack->frame);
	if (++stack->depth == stack->most && stack->most_is_chosen)
		return end_walk(stack, ENDING_WHOLE);
	forget_values();
	if (stack->ending == ENDING_CONTINUED)
		stack->ending = unwind_step(&stack->user_stack, &stack->registers, &stack->rule,
					    stack->frame.offset);
	return stack->ending == ENDING_CONTINUED ? LOOP_AGAIN : LOOP_DONE;
}

/* A number cannot wait for the runtime, as a stack can. */
INLINE int64_t chosen_address(struct routine_work *work)
{
	const struct stack_work *stack = STACK_WORK(work);
	if (stack->ending != ENDING_WHOLE)
		count_event(work, COUNTER_CUT_STACKS);
	bool is_found = stack->most_is_chosen && stack->depth == stack->most;
	return is_found ? (int64_t)stack->registers.values[UNWIND_PC] : 0;
}

ROUTINE(user_stack)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	const int64_t *arguments = work->call.arguments;
	bool is_chosen;
	stack->most = most_frames(arguments[ARGUMENT_COUNT] +
					  (arguments[ARGUMENT_REQUEST] == STACK_FRAME),
				  &is_chosen);
	stack->most_is_chosen = is_chosen;
	if (!stack->most || !fetch_user_registers(stack) || !begin_mappings(stack, false))
		return 0;
	choose_start(stack, arguments);
	forget_values();
	stack->layout = identify_layout(stack);
	stack->knows_task = false;
	stack->ending = ENDING_CONTINUED;
	begin_stack(stack);
	stack->depth = stack->user_stack.start = 0;
	routine_loop(DEEPEST_STACK + 1, take_frame, &(struct routine_frame){ .work = work });

	if (arguments[ARGUMENT_REQUEST] == STACK_FRAME)
		return chosen_address(work);
	if (stack->ending == ENDING_IN_SNAPSHOT) {
		STACK_CALL(add_snapshot, work);
		stack->ending |=
			(arguments[ARGUMENT_REQUEST] == STACK_NAMES ? ENDING_FOR_NAMES : 0) |
			(stack->most_is_chosen ? ENDING_AT_COUNT : 0);
	}
	return end_stack(work, stack->ending);
}
