#include "runtime/stacks/stack_store.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

enum {
	PIECE_HEADER_SIZE = offsetof(struct stack_piece, frames),
	RECORDS_AT_A_TIME = 4096, /* others are waiting for the lock */
	LONGEST_CHAIN = (DEEPEST_STACK + SNAPSHOT_WORDS) / PIECE_FRAMES + 2,
	DEEPEST_NESTING = 64,
	MOST_WAITS = 200,
	WAIT_MICROSECONDS = 500,
};

struct stored_piece {
	uint64_t arrivals;
	const struct stack_piece *piece; /* only `count` of its frames are there */
};

static struct stored_piece *keep_piece(struct stack_store *store, const struct stack_piece *piece)
{
	uint64_t id = stack_id(piece->hash);
	void **place = table_insert(store->arena, &store->pieces, &id, sizeof(id));
	struct stored_piece *stored = *place;
	if (stored) {
		/* The id is not the whole hash, so two stacks with one id show. */
		if (stored->piece->hash != piece->hash)
			__sync_fetch_and_add(&store->control->counters[COUNTER_LOST_STACKS], 1);
		stored->arrivals++;
		return stored;
	}
	size_t size = PIECE_HEADER_SIZE + piece->count * sizeof(struct stack_frame);
	*place = stored = ARENA_NEW(store->arena, struct stored_piece);
	*stored = (struct stored_piece){ 1, arena_copy(store->arena, piece, size) };
	if (piece->ending & ENDING_IN_SNAPSHOT)
		VECTOR_PUSH(store->arena, store->snapshots, stored);
	for (size_t index = 0; index < piece->count; index++)
		if (piece->frames[index].file == FILE_ANONYMOUS)
			perf_maps_note(store->perf_maps, (int)piece->frames[index].offset,
				       piece->user);
	return stored;
}

static int take_record(void *data, void *record, size_t size)
{
	struct stack_store *store = data;
	const struct stack_piece *piece = record;
	if (size < PIECE_HEADER_SIZE)
		return 0;
	if (piece->type == RECORD_FILE)
		binaries_take_notice(store->binaries, record, size);
	else if (piece->count <= PIECE_FRAMES &&
		 size == PIECE_HEADER_SIZE + piece->count * sizeof(struct stack_frame))
		keep_piece(store, piece);
	return ++store->taken < RECORDS_AT_A_TIME ? 0 : -1;
}

void stack_store_start(struct stack_store *store, int ring_map, int overflow_map, int traces_map)
{
	store->traces_map = traces_map;
	store->overflow_map = overflow_map;
	if (ring_map >= 0)
		store->ring = ring_buffer__new(ring_map, take_record, store, NULL);
}

int stack_store_descriptor(const struct stack_store *store)
{
	return store->ring ? ring_buffer__epoll_fd(store->ring) : -1;
}

bool stack_store_receive(struct stack_store *store)
{
	store->taken = 0;
	if (store->ring)
		ring_buffer__consume(store->ring);
	return store->taken >= RECORDS_AT_A_TIME;
}

/* A piece is sent before its id is used, but may stand behind one that is still being written. */
static const struct stack_piece *find_piece(struct stack_store *store, uint64_t id)
{
	struct stored_piece *stored = table_find(&store->pieces, &id, sizeof(id));
	for (int waits = 0; !stored && store->ring && waits < MOST_WAITS;) {
		bool has_more = stack_store_receive(store);
		stored = table_find(&store->pieces, &id, sizeof(id));
		if (stored || has_more)
			continue;
		struct stack_piece piece;
		if (bpf_map_lookup_elem(store->overflow_map, &id, &piece) == 0 &&
		    stack_id(piece.hash) == id && piece.count <= PIECE_FRAMES)
			stored = keep_piece(store, &piece);
		else if (store->control->counters[COUNTER_LOST_STACKS])
			break;
		else if (++waits < MOST_WAITS)
			usleep(WAIT_MICROSECONDS);
	}
	return stored ? stored->piece : NULL;
}

/* Hashes as add_frame() and end_stack() do. */
const struct stack *stack_store_add(struct stack_store *store, const struct stack_frame *frames,
				    size_t count, enum stack_ending ending)
{
	uint64_t hash = store->control->reference_prefix;
	for (size_t index = 0; index < count; index++)
		hash = stack_hash_frame(hash, frames[index]);
	uint64_t id =
		count || ending != ENDING_WHOLE ? stack_id(stack_hash_ending(hash, ending, 0)) : 0;
	void **place = table_insert(store->arena, &store->stacks, &id, sizeof(id));
	if (*place)
		return *place;
	struct stack *stack = *place = ARENA_NEW(store->arena, struct stack);
	*stack = (struct stack){ .id = id, .count = count, .ending = ending };
	if (count)
		stack->frames = arena_copy(store->arena, frames, count * sizeof(*frames));
	return stack;
}

static const struct stack *find_stack(struct stack_store *store, uint64_t id, unsigned nesting);

/* Appends the frames of PIECE.  A nested stack that is cut passes that on to *ENDING. */
static void add_frames(struct stack_store *store, struct arena *arena,
		       const struct stack_piece *piece, unsigned nesting, struct frame_list *frames,
		       enum stack_ending *ending)
{
	for (size_t index = 0; index < piece->count; index++) {
		struct stack_frame frame = piece->frames[index];
		if (frame.file != FILE_NESTED) {
			const struct binary *binary =
				binaries_numbered(store->binaries, frame.file);
			frame.file = binary ? binary->number : frame.file;
			VECTOR_PUSH(arena, *frames, frame);
			continue;
		}
		const struct stack *nested = find_stack(store, frame.address, nesting + 1);
		for (size_t inner = 0; inner < nested->count && frames->count < DEEPEST_STACK;
		     inner++)
			VECTOR_PUSH(arena, *frames, nested->frames[inner]);
		if (nested->ending != ENDING_WHOLE)
			*ending = nested->ending;
	}
}

static const struct stack *assemble(struct stack_store *store, struct arena *arena, uint64_t id,
				    unsigned nesting)
{
	VECTOR(const struct stack_piece *) chain = { 0 };
	for (; id; id = VECTOR_LAST(chain)->previous) {
		const struct stack_piece *piece = find_piece(store, id);
		if (!piece || chain.count > LONGEST_CHAIN)
			return NULL;
		VECTOR_PUSH(arena, chain, piece);
	}
	struct frame_list frames = { 0 };
	const struct stack_piece *last = chain.items[0];
	enum stack_ending ending = last->ending;
	for (size_t index = chain.count; index-- > 0;)
		add_frames(store, arena, chain.items[index], nesting, &frames, &ending);
	if (last->ending & ENDING_IN_SNAPSHOT)
		ending = snapshot_unwind(store->binaries, arena, &frames, last->ending);
	if (last->limit && frames.count >= last->limit) {
		frames.count = last->limit;
		ending = ENDING_WHOLE;
	}
	return stack_store_add(store, frames.items, frames.count, ending);
}

static const struct stack *read_trace(struct stack_store *store, uint64_t id)
{
	uint64_t addresses[STACK_TRACE_FRAMES];
	struct stack_frame frames[STACK_TRACE_FRAMES];
	if (bpf_map_lookup_elem(store->traces_map, &(uint32_t){ id - 1 }, addresses) < 0)
		return NULL;
	size_t count = 0;
	for (; count < STACK_TRACE_FRAMES && addresses[count]; count++)
		frames[count] = (struct stack_frame){ addresses[count], 0, FILE_KERNEL,
						      count ? PLACE_RETURN : PLACE_EXACT };
	bool is_cut = count == STACK_TRACE_FRAMES;
	__sync_fetch_and_add(&store->control->counters[COUNTER_CUT_STACKS], is_cut);
	size_t known = store->stacks.count;
	const struct stack *stack =
		stack_store_add(store, frames, count, is_cut ? ENDING_TOO_DEEP : ENDING_WHOLE);
	/* Keys that go back to the kernel should have the id that it will give again. */
	if (store->stacks.count > known)
		((struct stack *)stack)->id = id;
	return stack;
}

static const struct stack *find_stack(struct stack_store *store, uint64_t id, unsigned nesting)
{
	const struct stack *stack = table_find(&store->stacks, &id, sizeof(id));
	if (stack)
		return stack;
	if (id && id <= STACK_TRACE_BUCKETS) {
		stack = read_trace(store, id);
	} else if (id && nesting < DEEPEST_NESTING) {
		struct arena *arena = arena_create();
		stack = assemble(store, arena, id, nesting);
		arena_destroy(arena);
	}
	if (!stack)
		return stack_store_add(store, NULL, 0, id ? ENDING_LOST : ENDING_WHOLE);
	*table_insert(store->arena, &store->stacks, &id, sizeof(id)) = (void *)stack;
	return stack;
}

const struct stack *stack_store_find(struct stack_store *store, uint64_t id)
{
	return find_stack(store, id, 0);
}

void stack_store_finish(struct stack_store *store)
{
	for (int round = 0; round < MOST_WAITS && stack_store_receive(store);)
		round++;
	for (size_t index = 0; index < store->snapshots.count; index++) {
		const struct stored_piece *stored = store->snapshots.items[index];
		if (stack_store_find(store, stack_id(stored->piece->hash))->ending != ENDING_WHOLE)
			__sync_fetch_and_add(&store->control->counters[COUNTER_CUT_STACKS],
					     stored->arrivals);
	}
	ring_buffer__free(store->ring);
	store->ring = NULL;
}
