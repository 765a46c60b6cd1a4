/* stack_store.h - the frames behind stack ids. */
#ifndef BPFTAP_STACK_STORE_H
#define BPFTAP_STACK_STORE_H
#include "runtime/symbols/binaries.h"
#include "runtime/symbols/perf_maps.h"

struct frame_list {
	VECTOR_FIELDS(struct stack_frame);
};

struct stack {
	uint64_t id; /* what the kernel calls these frames when it walks them all itself */
	const struct stack_frame *frames;
	size_t count;
	enum stack_ending ending;
};

struct stack_store {
	struct arena *arena;
	struct control *control;
	struct binaries *binaries;
	struct perf_maps *perf_maps;

	/* Private. */
	struct ring_buffer *ring;
	int overflow_map, traces_map;
	unsigned taken; /* by this stack_store_receive() */
	struct table pieces, stacks;
	VECTOR(struct stored_piece *) snapshots;
};

/* The first four members are set.  The maps are -1 if no kernel handler records stacks. */
void stack_store_start(struct stack_store *store, int ring_map, int overflow_map, int traces_map);

/* Counts the stacks that were cut in a snapshot, and lets go of the ring. */
void stack_store_finish(struct stack_store *store);

/* Readable when the kernel wants stack_store_receive() called soon; or -1. */
int stack_store_descriptor(const struct stack_store *store);

/* Takes some of what the kernel has sent.  True if there may be more. */
bool stack_store_receive(struct stack_store *store);

/* Never NULL: an id that stands for nothing gives no frames, and ENDING_LOST. */
const struct stack *stack_store_find(struct stack_store *store, uint64_t id);

/* Copies the frames, unless it has that stack. */
const struct stack *stack_store_add(struct stack_store *store, const struct stack_frame *frames,
				    size_t count, enum stack_ending ending);

/* Replaces the snapshot at the end of FRAMES by the frames that it leads to.  FLAGS is the ending
 * that the kernel gave. */
enum stack_ending snapshot_unwind(struct binaries *binaries, struct arena *arena,
				  struct frame_list *frames, unsigned flags);
#endif
