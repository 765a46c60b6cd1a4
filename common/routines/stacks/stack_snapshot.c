/* Recording enough of a stack for the runtime to finish a walk that met a file without a table.
 * Only words that can steer a walk are kept, so the calls of one loop give one id. */
#include "common/routines/stacks/stack_work.h"

enum {
	USER_ADDRESS_BITS = 56,
	MOST_SEARCHES = 4096, /* bounds the time that this takes in an interrupt */
};

/* Adds WORD if it points to code, or to the stack from LOWEST up. */
INLINE void add_if_telling(struct routine_work *work, uint64_t word, uint64_t lowest,
			   uint64_t place)
{
	struct stack_work *stack = STACK_WORK(work);
	word = code_address(word);
	struct stack_frame frame = { .address = word, .place = place };
	if (word < lowest || word > stack->snapshot_end) {
		if (word < LOWEST_USER_ADDRESS || word >> USER_ADDRESS_BITS)
			return;
		find_mapping_or_gap(work, word - 1);
		if (!stack->mapping.is_code)
			return;
		frame = mapped_frame(stack, word, place);
	}
	add_frame(work, frame);
}

LOOP_STEP(add_register)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	add_if_telling(frame->work, register_value(&stack->user_stack, &stack->registers, index),
		       stack->snapshot_start, PLACE_REGISTER + index);
	return LOOP_AGAIN;
}

LOOP_STEP(add_word)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	uint64_t address = stack->snapshot_start + index * 8;
	if (address >= stack->snapshot_end || stack->searches > MOST_SEARCHES)
		return LOOP_DONE;
	read_stack(&stack->user_stack, &stack->word, 1, address);
	uint64_t word = stack->word;
	if (word && word == stack->trampoline) {
		stack->return_slot = address;
		STACK_CALL(find_return, frame->work);
		word = stack->return_address;
	}
	add_if_telling(frame->work, word, address, PLACE_WORD + index);
	return LOOP_AGAIN;
}

ROUTINE(stack_add_snapshot)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	const struct unwind_registers *registers = &stack->registers;
	uint64_t pointer = registers->values[UNWIND_SP];
	find_mapping(work, pointer);
	stack->snapshot_start = (pointer - (registers->is_exact ? RED_ZONE : 0)) & -8;
	stack->snapshot_end = stack->mapping.start + stack->mapping.size;
	if (registers->bottom >= pointer && registers->bottom < stack->snapshot_end)
		stack->snapshot_end = registers->bottom;

	add_frame(work, (struct stack_frame){ .address = stack->snapshot_start,
					      .offset = stack->most,
					      .place = PLACE_SNAPSHOT });
	add_frame(work,
		  (struct stack_frame){ .address = registers->bottom, .place = PLACE_BOTTOM });
	add_frame(work, (struct stack_frame){ .address = snapshot_hint(registers),
					      .place = PLACE_REGISTER + UNWIND_HINT });
	const struct routine_frame frame = { .work = work };
	routine_loop(UNWIND_PC, add_register, &frame);
	routine_loop(SNAPSHOT_WORDS, add_word, &frame);

	/* The last piece is sent every time, so it had better be empty. */
	if (stack->piece.count) {
		stack->piece.ending = ENDING_CONTINUED;
		STACK_CALL(send_piece, work);
	}
	return 0;
}
