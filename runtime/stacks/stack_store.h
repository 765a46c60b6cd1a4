/* stack_store.h - the frames and texts behind the ids in references.
 * What it returns lasts until the next stack_store_sweep(). */
#ifndef BPFTAP_STACK_STORE_H
#define BPFTAP_STACK_STORE_H
#include "runtime/symbols/binaries.h"
#include "runtime/symbols/perf_maps.h"

struct frame_list {
	VECTOR_FIELDS(struct stack_frame);
};

struct stack {
	uint64_t id;   /* what the kernel calls these frames when it walks them all itself */
	uint64_t hash; /* of the frames and the ending */
	const struct stack_frame *frames;
	size_t count;
	enum stack_ending ending;
};

/* All that a sweep replaces. */
struct stored_items {
	struct arena *arena;
	struct table by_id;
	VECTOR(struct stored_item *) list;
	size_t size; /* about how much memory they take */
};

struct stack_store {
	struct control *control;
	struct binaries *binaries;
	struct perf_maps *perf_maps;
	struct shelf *shelf; /* NULL if the module has none */

	/* Private. */
	struct ring_buffer *ring;
	int overflow_map, traces_map;
	unsigned taken; /* by this stack_store_receive() */
	unsigned epoch; /* how many collections have begun */
	struct stored_items items;
};

/* The first four members are set.  The maps are -1 if no kernel handler records stacks. */
void stack_store_start(struct stack_store *store, int ring_map, int overflow_map, int traces_map);

/* Counts the stacks that were cut in a snapshot, and lets go of everything. */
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

/* Only `size` bytes of the result and a NUL are there.  NULL if it never arrived. */
const struct text_record *stack_store_find_text(struct stack_store *store, uint64_t id);

/* The same for the text of a named frame; STORE is a struct stack_store. */
const struct text_record *stack_store_find_name(void *store, uint64_t id);

/* Copies RECORD, which may be longer than the type; unless the store has the final form of it. */
void stack_store_add_text(struct stack_store *store, const struct text_record *record);

/* A sweep keeps what has been marked, added or sent since the last stack_store_begin_epoch(), and
 * what MARKS, as `stack_marks` has them, may mean.  It notes the files and processes of all that.
 * MARK_WITHIN is called first for each text that stays. */
void stack_store_begin_epoch(struct stack_store *store);
void stack_store_mark(struct stack_store *store, uint64_t id);
void stack_store_sweep(struct stack_store *store, const uint8_t marks[STACK_MARKS],
		       void (*mark_within)(void *data, const struct text_record *text), void *data);

/* Replaces the snapshot at the end of FRAMES by the frames that it leads to.  FLAGS is the ending
 * that the kernel gave. */
enum stack_ending snapshot_unwind(struct binaries *binaries, struct arena *arena,
				  struct frame_list *frames, unsigned flags);
#endif
