#include "runtime/stacks/stack_store.h"

#include "common/routines/stacks/shelf.h"
#include "runtime/kernel/elements.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

enum {
	PIECE_HEADER_SIZE = offsetof(struct stack_piece, frames),
	TEXT_HEADER_SIZE = offsetof(struct text_record, bytes),
	RECORDS_AT_A_TIME = 4096, /* others are waiting for the lock */
	LONGEST_CHAIN = (DEEPEST_STACK + SNAPSHOT_WORDS) / PIECE_FRAMES + 2,
	DEEPEST_NESTING = 64,
	MOST_WAITS = 200,
	WAIT_MICROSECONDS = 500,
	ITEM_OVERHEAD = 192,
};

/* What is known under one id.  Several may lead to one stack. */
struct stored_item {
	uint64_t id;
	const struct stack_piece *piece; /* only `count` of its frames are there */
	struct stack *stack;
	const struct text_record *text;
	uint64_t snapshots; /* how often it came as one, since those were last counted */
	unsigned epoch;     /* the last in which it was wanted */
	bool is_marked;
};

static struct stored_item *find_item(const struct stack_store *store, uint64_t id)
{
	return table_find(&store->items.by_id, &id, sizeof(id));
}

static struct stored_item *obtain_item(struct stack_store *store, uint64_t id)
{
	struct stored_items *items = &store->items;
	void **place = table_insert(items->arena, &items->by_id, &id, sizeof(id));
	if (!*place) {
		*place = arena_copy(items->arena, &(struct stored_item){ .id = id },
				    sizeof(struct stored_item));
		VECTOR_PUSH(items->arena, items->list, *place);
		items->size += ITEM_OVERHEAD;
	}
	struct stored_item *item = *place;
	item->epoch = store->epoch;
	return item;
}

static void *keep_bytes(struct stack_store *store, const void *bytes, size_t size)
{
	store->items.size += size;
	return arena_copy(store->items.arena, bytes, size);
}

static size_t size_of_piece(const struct stack_piece *piece)
{
	return PIECE_HEADER_SIZE + piece->count * sizeof(struct stack_frame);
}

static void note_frames(struct stack_store *store, const struct stack_frame *frames, size_t count,
			uint32_t user)
{
	for (size_t index = 0; index < count; index++)
		if (frames[index].file == FILE_ANONYMOUS)
			perf_maps_note(store->perf_maps, (int)frames[index].offset, user);
		else
			binaries_note_use(store->binaries, frames[index].file);
}

static void shelve_stack(struct stack_store *store, uint64_t id, const struct stack *stack)
{
	if (!store->shelf || !id || shelf_find(store->shelf, id, SHELF_FRESH))
		return;
	struct stack_piece piece = { .count = at_most(stack->count, PIECE_FRAMES) };
	piece.ending = piece.count < stack->count ? ENDING_LOST : stack->ending;
	if (piece.count)
		memcpy(piece.frames, stack->frames, piece.count * sizeof(*piece.frames));
	shelf_append(store->shelf, id, &piece, size_of_piece(&piece));
}

/* The kernel would show the start of a longer text as the whole. */
static void shelve_text(struct stack_store *store, const struct text_record *text)
{
	if (store->shelf && text->size < RECORD_TEXT_SIZE &&
	    !shelf_find(store->shelf, text->id, SHELF_FRESH))
		shelf_append(store->shelf, text->id, text, text_record_size(text));
}

/* Hashes as add_frame() and finish_stack() do. */
static struct stack *keep_stack(struct stack_store *store, const struct stack_frame *frames,
				size_t count, enum stack_ending ending)
{
	uint64_t hash = store->control->reference_prefix;
	for (size_t index = 0; index < count; index++)
		hash = stack_hash_frame(hash, frames[index]);
	hash = stack_hash_ending(hash, ending, 0);
	struct stored_item *item =
		obtain_item(store, count || ending != ENDING_WHOLE ? stack_id(hash) : 0);
	if (!item->stack) {
		struct stack stack = { item->id, hash, NULL, count, ending };
		if (count)
			stack.frames = keep_bytes(store, frames, count * sizeof(*frames));
		item->stack = keep_bytes(store, &stack, sizeof(stack));
	}
	/* The id is not the whole hash, so two stacks with one id show. */
	if (item->stack->hash != hash)
		__sync_fetch_and_add(&store->control->counters[COUNTER_LOST_STACKS], 1);
	return item->stack;
}

const struct stack *stack_store_add(struct stack_store *store, const struct stack_frame *frames,
				    size_t count, enum stack_ending ending)
{
	const struct stack *stack = keep_stack(store, frames, count, ending);
	shelve_stack(store, stack->id, stack);
	return stack;
}

/* Whether it is a stack as it stands, as nearly all are. */
static bool is_complete(struct stack_store *store, const struct stack_piece *piece)
{
	if (piece->previous || piece->limit || piece->ending == ENDING_CONTINUED ||
	    piece->ending >= ENDING_LOST)
		return false;
	for (size_t index = 0; index < piece->count; index++) {
		uint16_t file = piece->frames[index].file;
		const struct binary *binary = binaries_numbered(store->binaries, file);
		if (file == FILE_NESTED || (binary && binary->number != file))
			return false;
	}
	return true;
}

static void keep_piece(struct stack_store *store, const struct stack_piece *piece)
{
	note_frames(store, piece->frames, piece->count, piece->user);
	struct stored_item *item = obtain_item(store, stack_id(piece->hash));
	item->snapshots += (piece->ending & ENDING_IN_SNAPSHOT) != 0;
	if (is_complete(store, piece))
		item->stack = keep_stack(store, piece->frames, piece->count, piece->ending);
	else if (!item->piece)
		item->piece = keep_bytes(store, piece, size_of_piece(piece));
}

void stack_store_add_text(struct stack_store *store, const struct text_record *record)
{
	struct stored_item *item = obtain_item(store, record->id);
	if (item->text && item->text->state != TEXT_AWAITED) {
		shelve_text(store, item->text);
		return;
	}
	/* What stood in for a text that never came still does. */
	const struct text_record *source =
		record->state == TEXT_UNTOUCHED && item->text ? item->text : record;
	struct text_record *kept = keep_bytes(store, source, TEXT_HEADER_SIZE + source->size);
	kept->state = record->state;
	item->text = kept;
	if (record->state == TEXT_READ)
		shelve_text(store, kept);
}

static int take_record(void *data, void *record, size_t size)
{
	struct stack_store *store = data;
	const struct stack_piece *piece = record;
	const struct text_record *text = record;
	if (size < PIECE_HEADER_SIZE)
		return 0;
	if (piece->type == RECORD_FILE)
		binaries_take_notice(store->binaries, record, size);
	else if (piece->type == RECORD_TEXT && size == TEXT_HEADER_SIZE + (size_t)text->size + 1)
		stack_store_add_text(store, text);
	else if (piece->type == RECORD_PIECE && piece->count <= PIECE_FRAMES &&
		 size == size_of_piece(piece))
		keep_piece(store, piece);
	return ++store->taken < RECORDS_AT_A_TIME ? 0 : -1;
}

void stack_store_start(struct stack_store *store, int ring_map, int overflow_map, int traces_map)
{
	store->items.arena = arena_create();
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

static void receive_all(struct stack_store *store)
{
	for (int round = 0; round < MOST_WAITS && stack_store_receive(store);)
		round++;
}

/* Takes what the ring had no room for.  False if there is no such thing. */
static bool take_stray(struct stack_store *store, uint64_t id)
{
	struct stack_piece piece;
	if (map_lookup(store->overflow_map, &id, &piece) == 0 && stack_id(piece.hash) == id &&
	    piece.count <= PIECE_FRAMES) {
		keep_piece(store, &piece);
		map_delete(store->overflow_map, &id);
		return true;
	}
	const struct shelf_item *shelved =
		store->shelf ? shelf_find(store->shelf, id, SHELF_OLDEST) : NULL;
	if (shelved && shelved->size <= sizeof(shelved->bytes))
		take_record(store, (void *)shelved->bytes, shelved->size);
	return find_item(store, id);
}

/* A record is sent before its id is used, but may stand behind one that is still being written. */
static struct stored_item *await_item(struct stack_store *store, uint64_t id)
{
	for (int waits = 0; !find_item(store, id) && store->ring && waits < MOST_WAITS;) {
		if (stack_store_receive(store) || find_item(store, id) || take_stray(store, id))
			continue;
		if (store->control->counters[COUNTER_LOST_STACKS])
			break;
		if (++waits < MOST_WAITS)
			usleep(WAIT_MICROSECONDS);
	}
	return find_item(store, id);
}

const struct text_record *stack_store_find_text(struct stack_store *store, uint64_t id)
{
	const struct stored_item *item = await_item(store, id);
	if (item && item->text && item->text->state == TEXT_AWAITED)
		receive_all(store);
	return item ? item->text : NULL;
}

/* It was sent before the frame that names it. */
const struct text_record *stack_store_find_name(void *store, uint64_t id)
{
	if (!find_item(store, id))
		receive_all(store);
	const struct stored_item *item = find_item(store, id);
	return item ? item->text : NULL;
}

static struct stack *find_stack(struct stack_store *store, uint64_t id, unsigned nesting);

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

static struct stack *assemble(struct stack_store *store, struct arena *arena, uint64_t id,
			      unsigned nesting)
{
	VECTOR(const struct stack_piece *) chain = { 0 };
	for (; id; id = VECTOR_LAST(chain)->previous) {
		const struct stored_item *item = await_item(store, id);
		if (item && item->stack && !chain.count)
			return item->stack;
		if (!item || !item->piece || chain.count > LONGEST_CHAIN)
			return NULL;
		VECTOR_PUSH(arena, chain, item->piece);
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
	return (struct stack *)stack_store_add(store, frames.items, frames.count, ending);
}

static struct stack *read_trace(struct stack_store *store, uint64_t id)
{
	uint64_t addresses[STACK_TRACE_FRAMES];
	struct stack_frame frames[STACK_TRACE_FRAMES];
	if (map_lookup(store->traces_map, &(uint32_t){ id - 1 }, addresses) < 0)
		return NULL;
	size_t count = 0;
	for (; count < STACK_TRACE_FRAMES && addresses[count]; count++)
		frames[count] = (struct stack_frame){ addresses[count], 0, FILE_KERNEL,
						      count ? PLACE_RETURN : PLACE_EXACT };
	bool is_cut = count == STACK_TRACE_FRAMES;
	__sync_fetch_and_add(&store->control->counters[COUNTER_CUT_STACKS], is_cut);
	return keep_stack(store, frames, count, is_cut ? ENDING_TOO_DEEP : ENDING_WHOLE);
}

static struct stack *find_stack(struct stack_store *store, uint64_t id, unsigned nesting)
{
	const struct stored_item *item = find_item(store, id);
	if (item && item->stack)
		return item->stack;
	struct stack *stack = NULL;
	if (id && id <= STACK_TRACE_BUCKETS) {
		stack = read_trace(store, id);
	} else if (id && nesting < DEEPEST_NESTING) {
		struct arena *arena = arena_create();
		stack = assemble(store, arena, id, nesting);
		arena_destroy(arena);
	}
	if (!stack)
		return keep_stack(store, NULL, 0, id ? ENDING_LOST : ENDING_WHOLE);
	return obtain_item(store, id)->stack = stack;
}

const struct stack *stack_store_find(struct stack_store *store, uint64_t id)
{
	return find_stack(store, id, 0);
}

void stack_store_begin_epoch(struct stack_store *store)
{
	store->epoch++;
}

void stack_store_mark(struct stack_store *store, uint64_t id)
{
	struct stored_item *item = find_item(store, id);
	if (item) {
		item->epoch = store->epoch;
		item->is_marked = true;
	}
}

/* Finishing a stack adds items, so the list may move. */
static void count_cut_snapshots(struct stack_store *store)
{
	for (size_t index = 0; index < store->items.list.count; index++) {
		struct stored_item *item = store->items.list.items[index];
		unsigned epoch = item->epoch;
		if (item->snapshots && stack_store_find(store, item->id)->ending != ENDING_WHOLE)
			__sync_fetch_and_add(&store->control->counters[COUNTER_CUT_STACKS],
					     item->snapshots);
		item->snapshots = 0;
		item->epoch = epoch;
	}
}

static void take_overflow(struct stack_store *store)
{
	uint64_t id, passed;
	for (const void *last = NULL; bpf_map_get_next_key(store->overflow_map, last, &id) == 0;) {
		take_stray(store, id);
		if (map_lookup(store->overflow_map, &id, &(struct stack_piece){ 0 }) == 0) {
			passed = id; /* it is still being written */
			last = &passed;
		}
	}
}

static void mark_names(struct stack_store *store, const struct stack_frame *frames, size_t count)
{
	for (size_t index = 0; index < count; index++)
		if (named_text(frames[index].address))
			stack_store_mark(store, named_text(frames[index].address));
}

static void copy_item(struct stack_store *store, const struct stored_item *old)
{
	struct stored_item *item = obtain_item(store, old->id);
	item->snapshots = old->snapshots;
	if (old->text) {
		item->text = keep_bytes(store, old->text, TEXT_HEADER_SIZE + old->text->size);
		if (old->is_marked)
			shelve_text(store, item->text);
	} else if (old->stack) {
		const struct stack *stack = old->stack;
		item->stack = keep_stack(store, stack->frames, stack->count, stack->ending);
		note_frames(store, stack->frames, stack->count, 0);
		if (old->is_marked)
			shelve_stack(store, old->id, stack);
	} else if (old->piece) {
		item->piece = keep_bytes(store, old->piece, size_of_piece(old->piece));
		note_frames(store, old->piece->frames, old->piece->count, 0);
	}
}

void stack_store_sweep(struct stack_store *store, const uint8_t marks[STACK_MARKS],
		       void (*mark_within)(void *data, const struct text_record *text), void *data)
{
	receive_all(store);
	take_overflow(store);
	count_cut_snapshots(store);
	VECTOR_EACH (item, store->items.list) {
		if (marks[(*item)->id % STACK_MARKS])
			stack_store_mark(store, (*item)->id);
		if ((*item)->epoch == store->epoch && (*item)->text)
			mark_within(data, (*item)->text);
	}
	/* A stack that is put together needs no other item. */
	for (size_t index = 0; index < store->items.list.count; index++) {
		const struct stored_item *item = store->items.list.items[index];
		if (item->epoch == store->epoch && item->piece &&
		    item->piece->ending != ENDING_CONTINUED)
			stack_store_find(store, item->id);
	}
	VECTOR_EACH (item, store->items.list) {
		const struct stored_item *kept = (*item)->epoch == store->epoch ? *item : NULL;
		if (kept && kept->stack)
			mark_names(store, kept->stack->frames, kept->stack->count);
		else if (kept && kept->piece)
			mark_names(store, kept->piece->frames, kept->piece->count);
	}
	struct stored_items old = store->items;
	store->items = (struct stored_items){ .arena = arena_create() };
	VECTOR_EACH (item, old.list)
		if ((*item)->epoch == store->epoch)
			copy_item(store, *item);
	arena_destroy(old.arena);
}

void stack_store_finish(struct stack_store *store)
{
	receive_all(store);
	count_cut_snapshots(store);
	ring_buffer__free(store->ring);
	store->ring = NULL;
	arena_destroy(store->items.arena);
}
