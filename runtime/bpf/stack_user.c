/* Walking the current task's user stack. */
#include "runtime/bpf/stack_work.h"

enum {
	ARGUMENT_REQUEST,
	ARGUMENT_COUNT,
	ARGUMENT_PC,
	ARGUMENT_SP,
	ARGUMENT_FP,

	SEGMENT_32_BIT = 0x23,
	TRAMPOLINE_PAGE_SIZE = 4096,
};

INLINE void start_registers(struct stack_work *stack, const int64_t *arguments)
{
	struct unwind_registers *registers = &stack->registers;
	uint64_t *values = registers->values;
	const uint64_t *saved = stack->buffer;
	for (int index = 0; index < 4; index++) {
		values[UNWIND_R8 + index] = saved[SAVED_R8 - index];
		values[UNWIND_R8 + 4 + index] = saved[SAVED_R12 - index];
	}
	values[UNWIND_RDI] = saved[SAVED_RDI];
	values[UNWIND_RSI] = saved[SAVED_RSI];
	values[UNWIND_RBX] = saved[SAVED_RBX];
	values[UNWIND_RDX] = saved[SAVED_RDX];
	values[UNWIND_RAX] = saved[SAVED_RAX];
	values[UNWIND_RCX] = saved[SAVED_RCX];
	values[UNWIND_RIP] =
		arguments[ARGUMENT_PC] ? (uint64_t)arguments[ARGUMENT_PC] : saved[SAVED_RIP];
	values[UNWIND_RSP] =
		arguments[ARGUMENT_SP] ? (uint64_t)arguments[ARGUMENT_SP] : saved[SAVED_RSP];
	values[UNWIND_RBP] =
		arguments[ARGUMENT_FP] ? (uint64_t)arguments[ARGUMENT_FP] : saved[SAVED_RBP];
	registers->rbp_at = registers->rbx_at = registers->is_in_chain = 0;
	registers->is_exact = true;
	registers->bottom = KERNEL_WORD(stack, stack->memory, MEMORY_STACK);
}

INLINE void find_trampoline(struct stack_work *stack)
{
	bool has_uprobes = value_stack_state.offsets[MEMBER_TASK_UPROBES];
	uint64_t uprobes =
		has_uprobes ? KERNEL_WORD(stack, bpf_get_current_task(), TASK_UPROBES) : 0;
	uint64_t page = uprobes ? KERNEL_WORD(stack, stack->memory, MEMORY_TRAMPOLINES) : 0;
	stack->trampoline = page ? KERNEL_WORD(stack, page, TRAMPOLINES_ADDRESS) : 0;
	stack->pending_return = page ? KERNEL_WORD(stack, uprobes, UPROBES_RETURNS) : 0;
}

/* No rule describes 32-bit code, or the instructions that uprobes copy to their own page. */
INLINE bool can_leave(const struct stack_work *stack)
{
	return stack->mapping.is_code && stack->buffer[SAVED_CS] != SEGMENT_32_BIT &&
	       stack->registers.values[UNWIND_RIP] - stack->trampoline >= TRAMPOLINE_PAGE_SIZE;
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
	uint64_t *address = &stack->registers.values[UNWIND_RIP];
	if (*address && *address == stack->trampoline) {
		stack->return_slot = stack->registers.values[UNWIND_RSP] - 8;
		STACK_CALL(find_return, work);
		*address = stack->return_address;
	}
	find_mapping(work, *address - !stack->registers.is_exact);
	if (stack->depth && !stack->mapping.is_code)
		return end_walk(stack, ENDING_BROKEN);
	if (stack->depth == stack->most)
		return end_walk(stack, ENDING_TOO_DEEP);

	if (work->call.arguments[ARGUMENT_REQUEST] != STACK_FRAME) {
		struct stack_frame taken = mapped_frame(
			stack, *address, stack->registers.is_exact ? PLACE_EXACT : PLACE_RETURN);
		if (work->call.arguments[ARGUMENT_REQUEST] == STACK_NAMES &&
		    taken.file >= FILE_VDSO)
			taken.address = 0;
		add_frame(work, taken);
	}
	if (++stack->depth == stack->most && stack->most_is_chosen)
		return end_walk(stack, ENDING_WHOLE);
	if (!can_leave(stack))
		return end_walk(stack, ENDING_BROKEN);
	if (!stack->mapping.file.is_answered)
		return end_walk(stack, ENDING_IN_SNAPSHOT);
	stack->ending = STACK_CALL(leave_frame, work);
	return stack->ending == ENDING_CONTINUED ? LOOP_AGAIN : LOOP_DONE;
}

/* A number cannot wait for the runtime, as a stack can. */
INLINE int64_t chosen_address(struct routine_work *work)
{
	const struct stack_work *stack = STACK_WORK(work);
	if (stack->ending != ENDING_WHOLE)
		count_event(work, COUNTER_CUT_STACKS);
	bool is_found = stack->most_is_chosen && stack->depth == stack->most;
	return is_found ? (int64_t)stack->registers.values[UNWIND_RIP] : 0;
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
	/* Halfway through execve(), the registers are still those of a program that has gone. */
	if (!KERNEL_WORD(stack, stack->memory, MEMORY_CODE_END))
		return 0;
	start_registers(stack, arguments);
	find_trampoline(stack);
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
