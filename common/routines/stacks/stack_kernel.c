/* Kernel stacks that the kernel has walked, but that are not in `stack_traces`. */
#include "common/routines/stacks/stack_work.h"

enum {
	TRACER_FRAMES = 4,
	LONGEST_HOOK = 16, /* the bytes at a function's start that call its trampoline */
};

INLINE uint64_t address_at(const struct routine_text *frames, uint64_t index)
{
	return *(const uint64_t *)(const void *)TEXT_AT(frames, index * sizeof(uint64_t));
}

/* A tracepoint's stack starts in our handler and the code that called it. */
INLINE uint64_t count_tracer_frames(const struct routine_text *frames, uint64_t count)
{
	uint64_t skipped = 0;
	for (uint64_t index = 0; index < TRACER_FRAMES && index < count; index++)
		if (address_at(frames, index) - value_stack_state.tracer_start <
		    value_stack_state.tracer_size)
			skipped = index + 1;
	return skipped;
}

/* How many frames lie above FUNCTION's under a trampoline depends on the CPU and on the handler. */
INLINE uint64_t count_frames_above(const struct routine_text *frames, uint64_t count,
				   uint64_t function)
{
	for (uint64_t index = 0; index < TRACER_FRAMES && index < count; index++)
		if (address_at(frames, index) - function <= LONGEST_HOOK)
			return index;
	return 0;
}

/* `return_address`, unless it is 0, comes after the first. */
INLINE uint64_t frame_numbered(const struct stack_work *stack, const struct routine_text *frames,
			       uint64_t number)
{
	if (stack->return_address && number == 1)
		return stack->return_address;
	return address_at(frames, stack->position + number - (stack->return_address && number));
}

LOOP_STEP(add_kernel_frame)
{
	uint64_t position = STACK_WORK(frame->work)->position + index;
	add_frame(frame->work,
		  (struct stack_frame){
			  .address = frame_numbered(STACK_WORK(frame->work), frame->first, index),
			  .file = FILE_KERNEL,
			  .place = position ? PLACE_RETURN : PLACE_EXACT });
	return LOOP_AGAIN;
}

ROUTINE(store_kernel_stack)
{
	if (!work || !first || (int32_t)work->call.arguments[0] <= 0)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	uint64_t walked = at_most(work->call.arguments[0], TEXT_LIMIT) / sizeof(uint64_t);
	uint64_t count = work->call.arguments[2];
	uint64_t function = work->call.arguments[4];
	stack->position = function ? count_frames_above(first, walked, function)
				   : count_tracer_frames(first, walked);
	forget_values();
	stack->return_address = address_at(first, 1) == (uint64_t)work->call.arguments[3]
					? 0
					: work->call.arguments[3];
	forget_values();
	uint64_t available = walked - stack->position + (stack->return_address != 0);
	if (work->call.arguments[1] == STACK_FRAME)
		return count < available ? (int64_t)frame_numbered(stack, first, count) : 0;

	bool is_chosen;
	uint64_t most = most_frames((int64_t)count, &is_chosen);
	bool is_cut = available > most ? !is_chosen : walked == STACK_TRACE_FRAMES;
	stack->ending = is_cut ? ENDING_TOO_DEEP : ENDING_WHOLE;
	begin_stack(stack);
	routine_loop(at_most(available, most), add_kernel_frame,
		     &(struct routine_frame){ .work = work, .first = first });
	return end_stack(work, stack->ending);
}
