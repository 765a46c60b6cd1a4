/* Stacks made of addresses that the script supplies, as numbers or in a text. */
#include "common/routines/stacks/shelf.h"
#include "common/routines/stacks/stack_work.h"

enum {
	NOT_AN_ADDRESS = MOST_TEXT_LIMIT /* as `digits` */
};

ROUTINE(user_address)
{
	if (!work || !fetch_user_registers(STACK_WORK(work)))
		return 0;
	return (int64_t)STACK_WORK(work)->buffer[SAVED_PC];
}

INLINE struct stack_frame user_frame_at(struct routine_work *work, uint64_t address)
{
	struct stack_work *stack = STACK_WORK(work);
	if (!stack->memory || named_text(address))
		return (struct stack_frame){ .address = address };
	find_mapping(work, address);
	return mapped_frame(stack, address, PLACE_EXACT);
}

ROUTINE(user_frame)
{
	if (!work)
		return 0;
	begin_mappings(STACK_WORK(work), true);
	begin_stack(STACK_WORK(work));
	struct stack_frame frame = user_frame_at(work, work->call.arguments[0]);
	if (work->call.arguments[1] && frame.file < FILE_VDSO)
		return 0;
	add_frame(work, frame);
	return end_stack(work, ENDING_WHOLE);
}

/* Returns the id if a reference to addresses stands at `position`, or else 0. */
INLINE uint64_t referenced_stack(struct stack_work *stack, const struct routine_text *text)
{
	if (!starts_reference(TEXT_AT(text, stack->position), stack->buffer) ||
	    reference_kind_of(stack->buffer) != REFERENCE_ADDRESSES)
		return 0;
	return reference_payload_of(stack->buffer);
}

LOOP_STEP(add_nested_frame)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	if (stack->depth == stack->most)
		return LOOP_DONE;
	stack->depth++;
	add_frame(frame->work, stack->nested.frames[masked(index, PIECE_FRAMES)]);
	return LOOP_AGAIN;
}

/* Adds the stack whose id is `number`: by its frames if they are at hand, so that equal lists get
 * one id.  Otherwise the runtime puts them in, and applies the limit. */
ROUTINE(stack_add_nested)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	if (!unshelve(work, stack->number, &stack->nested, sizeof(stack->nested)) ||
	    stack->nested.previous || stack->nested.limit) {
		stack->piece.limit = at_most(stack->most, UINT32_MAX);
		add_frame(work,
			  (struct stack_frame){ .address = stack->number, .file = FILE_NESTED });
		return 0;
	}
	routine_loop(stack->nested.count, add_nested_frame,
		     &(struct routine_frame){ .work = work });
	if (stack->nested.ending != ENDING_WHOLE)
		stack->ending = stack->nested.ending;
	return 0;
}

/* Takes a byte.  A word that has a hexadecimal number, and nothing else, ends in a frame. */
INLINE bool ends_address(struct stack_work *stack, uint8_t byte)
{
	uint8_t letter = byte | 0x20;
	if (byte >= '0' && byte <= '9')
		stack->number = stack->number << 4 | (byte - '0');
	else if (letter >= 'a' && letter <= 'f')
		stack->number = stack->number << 4 | (letter - 'a' + 10);
	else if (byte <= ' ' || byte == 0xff)
		return true;
	else if (letter != 'x' || stack->digits != 1 || stack->number)
		stack->digits = NOT_AN_ADDRESS;
	stack->digits++;
	return false;
}

INLINE long read_text_byte(const struct routine_frame *frame, bool is_user)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	uint8_t byte = *TEXT_AT(frame->first, stack->position);
	if (ends_address(stack, byte)) {
		struct stack_frame found = { .address = stack->number, .file = FILE_KERNEL };
		if (stack->digits && stack->digits < NOT_AN_ADDRESS) {
			stack->depth++;
			add_frame(frame->work,
				  is_user ? user_frame_at(frame->work, stack->number) : found);
		}
		stack->number = stack->digits = 0;
	}
	uint64_t id = byte == 0xff ? referenced_stack(stack, frame->first) : 0;
	stack->position += id ? REFERENCE_SIZE : 1;
	if (id) {
		stack->number = id;
		STACK_CALL(add_nested, frame->work);
		stack->number = 0;
	}
	return byte && stack->depth != stack->most ? LOOP_AGAIN : LOOP_DONE;
}

LOOP_STEP(read_kernel_byte)
{
	return read_text_byte(frame, false);
}

LOOP_STEP(read_user_byte)
{
	return read_text_byte(frame, true);
}

INLINE int64_t stack_of_text(struct routine_work *work, const struct routine_text *text,
			     bool is_user)
{
	struct stack_work *stack = STACK_WORK(work);
	int64_t count = work->call.arguments[0];
	stack->position = stack->number = stack->digits = 0;
	if (!count || !text->bytes[0])
		return 0;
	uint64_t id = referenced_stack(stack, text);
	if (id && count < 0 && !text->bytes[REFERENCE_SIZE])
		return (int64_t)id;
	if (is_user)
		begin_mappings(stack, true);
	begin_stack(stack);
	stack->depth = 0;
	stack->most = (uint64_t)count;
	stack->ending = ENDING_WHOLE;
	routine_loop(TEXT_LIMIT, is_user ? read_user_byte : read_kernel_byte,
		     &(struct routine_frame){ .work = work, .first = text });
	return finish_stack(work, stack->depth == stack->most ? ENDING_WHOLE : stack->ending);
}

ROUTINE(kernel_stack_of_text)
{
	return work && first ? stack_of_text(work, first, false) : 0;
}

ROUTINE(user_stack_of_text)
{
	return work && first ? stack_of_text(work, first, true) : 0;
}

/* A kernel handler can read no other process's memory. */
ROUTINE(user_stack_of_task)
{
	return 0;
}
