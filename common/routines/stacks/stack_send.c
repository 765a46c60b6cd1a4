/* Getting each distinct piece of a stack, and each name of a frame, to the runtime. */
#include "common/routines/stacks/language.h"
#include "common/routines/stacks/shelf.h"

INLINE uint64_t piece_size(const struct stack_work *stack)
{
	return offsetof(struct stack_piece, frames) +
	       at_most(stack->piece.count, PIECE_FRAMES) * sizeof(struct stack_frame);
}

/* 6.1 does not take the work area as a map's value, hence the copy. */
INLINE bool put_in_overflow(struct stack_work *stack)
{
	uint64_t id = stack_id(stack->piece.hash);
	bpf_map_update_elem(&map_stack_overflow, &id, &value_stack_state.blank, BPF_NOEXIST);
	struct stack_piece *stored = bpf_map_lookup_elem(&map_stack_overflow, &id);
	if (stored)
		copy_bytes(stored, &stack->piece, sizeof(*stored));
	return stored;
}

ROUTINE(stack_send_piece)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	uint64_t hash = stack->piece.hash;
	shelve(work, stack_id(hash), &stack->piece, piece_size(stack), false);
	uint64_t *set = seen_set(hash);
	if (!set)
		return 0;
	stack->piece.type = RECORD_PIECE;
	if (!is_seen(set, hash)) {
		stack->piece.user = bpf_get_current_uid_gid();
		if (send_record(&stack->piece, piece_size(stack), stack->wakes_runtime) ||
		    put_in_overflow(stack))
			remember(set, hash);
		else
			count_event(work, COUNTER_LOST_STACKS);
	} else if (stack->piece.ending & ENDING_IN_SNAPSHOT) {
		/* Only the runtime can tell whether it is cut, so it has to hear of each. */
		send_record(&stack->piece, piece_size(stack), false);
	}
	stack->piece.count = 0;
	stack->piece.previous = stack_id(hash);
	return (int64_t)stack->piece.previous;
}

ROUTINE(stack_send_name)
{
	if (!work)
		return false;
	struct naming *naming = &STACK_WORK(work)->language.naming;
	shelve(work, naming->record.id, &naming->record, text_record_size(&naming->record), false);
	uint64_t *set = seen_set(naming->hash);
	if (!set || is_seen(set, naming->hash))
		return set != NULL;
	if (!send_record(&naming->record, text_record_size(&naming->record), false))
		return false;
	remember(set, naming->hash);
	return true;
}
