/* Forgetting the stacks, texts and files that nothing refers to any more.
 *
 * Handlers run on meanwhile.  So the kernel is first made to send each stack again when it next
 * sees it, and what comes from then on is kept.  A handler that stores a reference which it has
 * read from a global marks it, since the search of the globals might pass both places. */
#include "common/routines/stacks/shelf.h"
#include "runtime/kernel/elements.h"
#include "runtime/stacks/state.h"

#include <malloc.h>
#include <stdlib.h>

enum {
	LEAST_GROWTH = 8 << 20
};

static size_t held_size(const struct references *references)
{
	return references->store.items.size + references->binaries.size +
	       references->perf_maps.size;
}

static uint64_t shelf_end(const struct references *references)
{
	const struct shelf *shelf = references->store.shelf;
	return shelf ? __atomic_load_n(&shelf->end, __ATOMIC_RELAXED) : 0;
}

bool references_should_collect(struct references *references)
{
	if (!references->module->marks_references)
		return false;
	references_lock(references);
	size_t growth =
		references->kept_size / 2 > LEAST_GROWTH ? references->kept_size / 2 : LEAST_GROWTH;
	bool is_due = held_size(references) > references->kept_size + growth ||
		      shelf_end(references) - references->shelf_end > SHELF_FRESH;
	references_unlock(references);
	return is_due;
}

/* For an array. */
static void clear_map(const struct references *references, const char *name, uint32_t count,
		      size_t value_size)
{
	int map = references_map(references, name);
	if (map < 0)
		return;
	uint32_t *keys = memory_array(count, sizeof(*keys));
	void *zeros = memory_array(count, value_size);
	for (uint32_t index = 0; index < count; index++)
		keys[index] = index;
	map_update_batch(map, keys, zeros, count);
	free(zeros);
	free(keys);
}

static void mark_text(struct references *references, const char *text, size_t size)
{
	for (const char *end = text + size; size && (text = memchr(text, 0xff, end - text));
	     text++) {
		struct reference reference;
		if (!reference_read(references, text, end - text, &reference))
			continue;
		stack_store_mark(&references->store,
				 referenced_id(reference.kind, reference.payload));
	}
}

void references_mark(struct references *references, const void *bytes, size_t size)
{
	references_lock(references);
	mark_text(references, bytes, size);
	references_unlock(references);
}

/* A text may refer to stacks. */
static void mark_within(void *references, const struct text_record *text)
{
	mark_text(references, text->bytes, text->size);
}

static void begin(struct references *references)
{
	references_lock(references);
	binaries_begin_epoch(&references->binaries);
	perf_maps_begin_epoch(&references->perf_maps);
	stack_store_begin_epoch(&references->store);
	references_unlock(references);
	clear_map(references, "stack_marks", 1, STACK_MARKS);
}

static void forget_file(void *spaces, uint16_t number)
{
	address_spaces_forget(spaces, number);
}

static void sweep(struct references *references)
{
	uint8_t *marks = memory_array(STACK_MARKS, 1);
	map_lookup(references_map(references, "stack_marks"), &(uint32_t){ 0 }, marks);
	references_lock(references);
	references->last_listed = NULL;
	references->listed_frames = (struct table){ 0 };
	stack_store_sweep(&references->store, marks, mark_within, references);
	perf_maps_sweep(&references->perf_maps);
	binaries_sweep(&references->binaries, forget_file, references->spaces);
	references->kept_size = held_size(references);
	references->shelf_end = shelf_end(references);
	references_unlock(references);
	free(marks);
	malloc_trim(0);
}

void references_collect(struct references *references, const struct reference_roots *roots)
{
	begin(references);
	roots->wait_for_handlers(roots->data);
	clear_map(references, "stack_seen", STACK_SEEN_SETS, SEEN_WAYS * sizeof(uint64_t));
	clear_map(references, "unwind_memo", 1, UNWIND_MEMO_SIZE);
	roots->wait_for_handlers(roots->data);
	if (!roots->mark_globals(roots->data))
		return;
	roots->wait_for_handlers(roots->data);
	roots->deliver_messages(roots->data);
	sweep(references);
}
