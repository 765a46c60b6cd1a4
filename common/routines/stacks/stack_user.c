/* Walking the current task's user stack. */
#include "common/routines/stacks/language.h"

enum {
	ARGUMENT_REQUEST,
	ARGUMENT_COUNT,
	ARGUMENT_PC,
	ARGUMENT_SP,
	ARGUMENT_FP,
};

enum {
	MOST_HIDDEN_STEPS = 512 /* that give no frame, besides one for each that does */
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
	uint64_t rule, place;
	if (!recall_words(memo_key(stack), &rule, &place) || !stack->layout)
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

/* Sets `frame` to the one that `registers` describe, and moves to its caller.  Returns whether the
 * frame is to be shown. */
INLINE bool take_native(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	if (!recall_frame(stack) && !STACK_CALL(find_frame, work)) {
		stack->ending = ENDING_BROKEN;
		return false;
	}
	forget_values();
	stack->is_shown = true;
	stack->language.frame_start = stack->registers.values[UNWIND_SP];
	stack->language.java.caller_stack = 0;
	if (stack->ending == ENDING_CONTINUED && stack->frame.file == FILE_ANONYMOUS)
		stack->is_shown = STACK_CALL(enter_java, work);
	else if (stack->ending == ENDING_CONTINUED && stack->rule.duty >= DUTY_GO_FRAME)
		STACK_CALL(leave_go, work);
	forget_values();
	if (stack->ending != ENDING_CONTINUED || stack->language.mode == MODE_SEEKING_JVM)
		return stack->is_shown;

	stack->ending = unwind_step(&stack->user_stack, &stack->registers, &stack->rule,
				    stack->frame.offset);
	forget_values();
	if (stack->language.java.caller_stack)
		move_stack(&stack->registers, stack->language.java.caller_stack);
	if (stack->rule.duty == DUTY_INTERRUPT)
		resume_preempted(&stack->user_stack, &stack->registers);
	forget_values();
	return stack->rule.duty == DUTY_PYTHON ? STACK_CALL(enter_python, work)
					       : stack->is_shown != 0;
}

LOOP_STEP(take_frame)
{
	struct routine_work *work = frame->work;
	struct stack_work *stack = STACK_WORK(work);
	uint64_t mode = stack->language.mode;
	stack->is_shown = mode == MODE_NATIVE   ? take_native(work)
			  : mode == MODE_PYTHON ? STACK_CALL(take_python, work)
			  : mode == MODE_JAVA   ? STACK_CALL(take_java, work)
						: STACK_CALL(seek_jvm, work);
	forget_values();
	if (stack->is_shown) {
		if (stack->depth == stack->most)
			return end_walk(stack, ENDING_TOO_DEEP);
		if (work->call.arguments[ARGUMENT_REQUEST] == STACK_NAMES &&
		    stack->frame.file >= FILE_VDSO)
			stack->frame.address = 0;
		if (work->call.arguments[ARGUMENT_REQUEST] != STACK_FRAME)
			add_frame(work, stack->frame);
		if (++stack->depth == stack->most && stack->most_is_chosen)
			return end_walk(stack, ENDING_WHOLE);
	}
	forget_values();
	return stack->ending == ENDING_CONTINUED || stack->language.mode ? LOOP_AGAIN : LOOP_DONE;
}

/* A number cannot wait for the runtime, as a stack can. */
INLINE int64_t chosen_address(struct routine_work *work)
{
	const struct stack_work *stack = STACK_WORK(work);
	if (stack->ending != ENDING_WHOLE)
		count_event(work, COUNTER_CUT_STACKS);
	bool is_found = stack->most_is_chosen && stack->depth == stack->most;
	return is_found ? (int64_t)stack->frame.address : 0;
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
	stack->language.mode = stack->language.table_file = stack->language.system_stack = 0;
	stack->language.python.file = stack->language.java.is_known = stack->language.go_thread = 0;
	routine_loop(2 * stack->most + MOST_HIDDEN_STEPS, take_frame,
		     &(struct routine_frame){ .work = work });
	if (stack->ending == ENDING_CONTINUED)
		stack->ending = ENDING_BROKEN;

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
