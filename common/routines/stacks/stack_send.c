/* Getting each distinct piece of a stack to the runtime. */
#include "common/routines/stacks/stack_work.h"

INLINE bool send_on_ring(struct stack_work *stack)
{
	uint64_t size = offsetof(struct stack_piece, frames) +
			at_most(stack->piece.count, PIECE_FRAMES) * sizeof(struct stack_frame);
	/* A wakeup costs more than a whole stack, and the runtime looks before it names one. */
	bool wakes = stack->wakes_runtime ||
		     bpf_ringbuf_query(&map_stack_ring, BPF_RB_AVAIL_DATA) > STACK_RING_SIZE / 8;
	return (int)bpf_ringbuf_output(&map_stack_ring, &stack->piece, size,
				       wakes ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP) == 0;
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

/* A hash that is pushed out of its set is only sent again. */
INLINE void remember(uint64_t *set, uint64_t hash)
{
	uint64_t way = !set[0]   ? 0
		       : !set[1] ? 1
		       : !set[2] ? 2
		       : !set[3] ? 3
				 : bpf_get_prandom_u32();
	set[masked(way, SEEN_WAYS)] = hash;
}

ROUTINE(stack_send_piece)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	uint64_t hash = stack->piece.hash;
	uint32_t index = hash % STACK_SEEN_SETS;
	uint64_t *set = bpf_map_lookup_elem(&map_stack_seen, &index);
	if (!set)
		return 0;
	stack->piece.type = RECORD_PIECE;
	if (set[0] != hash && set[1] != hash && set[2] != hash && set[3] != hash) {
		stack->piece.user = bpf_get_current_uid_gid();
		if (send_on_ring(stack) || put_in_overflow(stack))
			remember(set, hash);
		else
			count_event(work, COUNTER_LOST_STACKS);
	} else if (stack->piece.ending & ENDING_IN_SNAPSHOT) {
		/* Only the runtime can tell whether it is cut, so it has to hear of each. */
		stack->wakes_runtime = false;
		send_on_ring(stack);
	}
	stack->piece.count = 0;
	stack->piece.previous = stack_id(hash);
	return (int64_t)stack->piece.previous;
}
