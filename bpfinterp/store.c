/* store.c - finding, inserting and deleting the elements of an array. */
#include "bpfinterp/machine.h"
#include "bpfinterp/store_layout.h"
#include "common/base/table.h"

#include <stdlib.h>

enum {
	FEWEST_SLOTS = 16,
	FEWEST_ELEMENTS = 8,
	SLOTS_KEPT_BY_CLEARING = 1024,
};

struct store *store_create(const struct module_global *global,
			   const struct reference_service *const *references)
{
	struct store *store = MEMORY_NEW(struct store);
	store->global = global;
	store->references = references;
	store->value_offset = round_up(global->key_size, sizeof(uint64_t));
	store->stride = store->value_offset + round_up(global->value_size, sizeof(uint64_t));
	store->probe = memory_array(global->key_size + 1, 1);
	store->slot_count = FEWEST_SLOTS;
	store->slots = memory_array(store->slot_count, sizeof(*store->slots));
	return store;
}

static void *copy_of(const void *bytes, size_t size)
{
	return bytes ? memcpy(memory_resize(NULL, size + 1, 1), bytes, size) : NULL;
}

/* Without the deletions that have yet to be flushed. */
struct store *store_copy(const struct store *store)
{
	struct store *copy = copy_of(store, sizeof(*store));
	copy->elements =
		copy_of(store->elements, store->allocated * store->stride + REGION_PADDING);
	copy->flags = copy_of(store->flags, store->allocated);
	copy->slots = copy_of(store->slots, store->slot_count * sizeof(*store->slots));
	copy->order = copy_of(store->order, store->order_count * sizeof(*store->order));
	copy->probe = copy_of(store->probe, store->global->key_size);
	copy->deleted_keys = (struct buffer){ 0 };
	return copy;
}

void store_destroy(struct store *store)
{
	if (!store)
		return;
	free(store->elements);
	free(store->flags);
	free(store->slots);
	free(store->order);
	free(store->probe);
	buffer_release(&store->deleted_keys);
	free(store);
}

size_t store_count(const struct store *store)
{
	return store->count;
}

/* KEY with its references in the one form that elements hold. */
static const void *canonical_key(const struct store *store, const void *key)
{
	const struct module_global *global = store->global;
	if (!global->has_references || !*store->references)
		return key;
	memmove(store->probe, key, global->key_size);
	for (size_t index = 0; index < global->key_count; index++)
		if (global->keys[index].type == MODULE_STRING)
			(*store->references)
				->make_canonical((*store->references)->references,
						 (char *)store->probe + global->keys[index].offset,
						 global->keys[index].size,
						 global->sharing != SHARING_RESIDENT);
	return store->probe;
}

static uint32_t hash_key(const struct store *store, const void *key)
{
	uint64_t hash = hash_bytes(key, store->global->key_size);
	return (uint32_t)(hash ^ hash >> 32);
}

/* The slot that has KEY, or else the free one where it belongs. */
static struct store_slot *find_slot(const struct store *store, const void *key, uint32_t hash)
{
	for (size_t index = hash;; index++) {
		struct store_slot *slot = &store->slots[index & (store->slot_count - 1)];
		if (!slot->element ||
		    (slot->hash == hash &&
		     !memcmp(element_key(store, slot->element - 1), key, store->global->key_size)))
			return slot;
	}
}

void *store_find(const struct store *store, const void *key)
{
	key = canonical_key(store, key);
	uint32_t element = find_slot(store, key, hash_key(store, key))->element;
	return element ? element_value(store, element - 1) : NULL;
}

void store_prefetch(const struct store *store, const void *key)
{
	__builtin_prefetch(&store->slots[hash_key(store, key) & (store->slot_count - 1)]);
}

static void grow_slots(struct store *store)
{
	size_t count = 2 * store->slot_count;
	struct store_slot *slots = memory_array(count, sizeof(*slots));
	for (size_t old = 0; old < store->slot_count; old++) {
		if (!store->slots[old].element)
			continue;
		size_t index = store->slots[old].hash & (count - 1);
		while (slots[index].element)
			index = (index + 1) & (count - 1);
		slots[index] = store->slots[old];
	}
	free(store->slots);
	store->slots = slots;
	store->slot_count = count;
}

/* Moves later slots back over the gap, so that searches need no markers. */
static void free_slot(struct store *store, const struct store_slot *slot)
{
	size_t mask = store->slot_count - 1, gap = (size_t)(slot - store->slots);
	for (size_t next = (gap + 1) & mask; store->slots[next].element; next = (next + 1) & mask) {
		if (((next - store->slots[next].hash) & mask) >= ((next - gap) & mask)) {
			store->slots[gap] = store->slots[next];
			gap = next;
		}
	}
	store->slots[gap] = (struct store_slot){ 0 };
}

static void note_deletion(struct store *store, size_t element)
{
	if (store->global->sharing == SHARING_RESIDENT && !(store->flags[element] & ELEMENT_NEW))
		buffer_append(&store->deleted_keys, element_key(store, element),
			      store->global->key_size);
}

static void delete_slot(struct store *store, const struct store_slot *slot)
{
	note_deletion(store, slot->element - 1);
	store->flags[slot->element - 1] = 0;
	store->count--;
	free_slot(store, slot);
	while (store->oldest < store->used && !store->flags[store->oldest])
		store->oldest++;
}

static void delete_element(struct store *store, size_t element)
{
	const void *key = element_key(store, element);
	uint32_t hash = hash_key(store, key);
	/* By number, so as to find it even if bytecode has written over the key. */
	for (size_t index = hash;; index++) {
		const struct store_slot *slot = &store->slots[index & (store->slot_count - 1)];
		if (slot->element == element + 1) {
			delete_slot(store, slot);
			return;
		}
	}
}

void store_delete(struct store *store, const void *key)
{
	key = canonical_key(store, key);
	const struct store_slot *slot = find_slot(store, key, hash_key(store, key));
	if (slot->element)
		delete_slot(store, slot);
}

void store_clear(struct store *store)
{
	if (store->global->sharing == SHARING_RESIDENT)
		for (size_t element = store->oldest; element < store->used; element++)
			if (element_is_live(store, element))
				note_deletion(store, element);
	if (store->slot_count > SLOTS_KEPT_BY_CLEARING && store->count < store->slot_count / 8) {
		store->slot_count = FEWEST_SLOTS;
		store->slots =
			memory_resize(store->slots, store->slot_count, sizeof(*store->slots));
	}
	memset(store->slots, 0, store->slot_count * sizeof(*store->slots));
	store->count = store->used = store->oldest = 0;
	store->order_count = store->order_end = 0;
}

/* MOVED gives each old element's new number, plus one; 0 for a deleted one. */
static void renumber(struct store *store, const uint32_t *moved)
{
	for (size_t index = 0; index < store->slot_count; index++)
		if (store->slots[index].element)
			store->slots[index].element = moved[store->slots[index].element - 1];
	size_t kept = 0;
	for (size_t index = 0; index < store->order_count; index++)
		if (moved[store->order[index]])
			store->order[kept++] = moved[store->order[index]] - 1;
	store->order_count = store->order_end = kept;
}

static void close_gaps(struct store *store)
{
	uint32_t *moved = memory_array(store->used, sizeof(*moved));
	size_t kept = 0;
	for (size_t element = store->oldest; element < store->used; element++) {
		if (!element_is_live(store, element))
			continue;
		memmove(element_key(store, kept), element_key(store, element), store->stride);
		store->flags[kept] = store->flags[element];
		moved[element] = (uint32_t)++kept;
	}
	store->used = kept;
	store->oldest = 0;
	renumber(store, moved);
	free(moved);
}

static void make_room(struct store *store)
{
	if (store->count < store->used - store->used / 4) {
		close_gaps(store);
		return;
	}
	if (store->allocated > UINT32_MAX / 4)
		memory_exhausted();
	store->allocated = store->allocated ? 2 * store->allocated : FEWEST_ELEMENTS;
	size_t size = store->allocated * store->stride;
	store->elements = memory_resize(store->elements, size + REGION_PADDING, 1);
	memset(store->elements + size, 0, REGION_PADDING);
	store->flags = memory_resize(store->flags, store->allocated, 1);
}

static void *insert(struct store *store, const void *key, uint32_t hash)
{
	size_t key_size = store->global->key_size;
	if (store->used == store->allocated) {
		/* The key may lie in a value that is about to move. */
		key = memmove(store->probe, key, key_size);
		make_room(store);
	}
	if (2 * store->count >= store->slot_count)
		grow_slots(store);

	size_t element = store->used++;
	*find_slot(store, key, hash) = (struct store_slot){ hash, (uint32_t)element + 1 };
	memmove(element_key(store, element), key, key_size);
	memset(element_key(store, element) + key_size, 0, store->stride - key_size);
	store->flags[element] = ELEMENT_LIVE | ELEMENT_CHANGED | ELEMENT_NEW;
	store->count++;
	return element_value(store, element);
}

void *store_obtain(struct store *store, const void *key)
{
	key = canonical_key(store, key);
	uint32_t hash = hash_key(store, key);
	uint32_t element = find_slot(store, key, hash)->element;
	if (element) {
		store->flags[element - 1] |= ELEMENT_CHANGED;
		return element_value(store, element - 1);
	}
	if (store->count >= store->global->capacity) {
		if (!store->global->wraps || !store->count)
			return NULL;
		delete_element(store, store->oldest);
	}
	return insert(store, key, hash);
}

bool store_adopt(struct store *store, const void *key, const void *value)
{
	uint8_t *ours = store_obtain(store, key);
	if (!ours)
		return false;
	memcpy(ours, value, store->global->value_size);
	store->flags[(size_t)(ours - store->elements) / store->stride] = ELEMENT_LIVE;
	return true;
}

/* Moves CURSOR through the sorted list, then through the elements inserted since. */
static bool next_element(const struct store *store, size_t *cursor, size_t *element)
{
	while (*cursor < store->order_count) {
		*element = store->order[(*cursor)++];
		if (element_is_live(store, *element))
			return true;
	}
	*element = *cursor - store->order_count + store->order_end;
	*element = MAX(*element, store->oldest);
	while (*element < store->used && !element_is_live(store, *element))
		++*element;
	*cursor = *element + 1 - store->order_end + store->order_count;
	return *element < store->used;
}

bool store_next(const struct store *store, size_t *cursor, const void **key, void **value)
{
	size_t element;
	if (!next_element(store, cursor, &element))
		return false;
	*key = element_key(store, element);
	*value = element_value(store, element);
	return true;
}

static bool matches(const struct store *store, size_t element, const uint8_t *pattern,
		    uint64_t mask)
{
	const uint8_t *key = element_key(store, element);
	for (size_t index = 0; index < store->global->key_count; index++) {
		const struct module_key *field = &store->global->keys[index];
		if ((mask >> index & 1) &&
		    memcmp(key + field->offset, pattern + field->offset, field->size))
			return false;
	}
	return true;
}

size_t store_select(const struct store *store, const void *pattern, uint64_t mask,
		    uint32_t *elements, size_t most)
{
	size_t count = 0, cursor = 0, element;
	if (mask)
		pattern = canonical_key(store, pattern);
	while (count < most && next_element(store, &cursor, &element))
		if (!mask || matches(store, element, pattern, mask))
			elements[count++] = (uint32_t)element;
	return count;
}

void store_delete_matching(struct store *store, const void *pattern, uint64_t mask)
{
	if (!mask) {
		store_clear(store);
		return;
	}
	pattern = canonical_key(store, pattern);
	for (size_t element = store->oldest; element < store->used; element++)
		if (element_is_live(store, element) && matches(store, element, pattern, mask))
			delete_element(store, element);
}

/* Deletions come first, which frees the room that the insertions need. */
void store_flush_changes(struct store *store,
			 void (*visit)(void *data, const void *key, void *value), void *data)
{
	if (store->global->sharing != SHARING_RESIDENT)
		return;
	struct buffer *deleted = &store->deleted_keys;
	for (size_t offset = 0; visit && offset < deleted->length;
	     offset += store->global->key_size)
		visit(data, deleted->bytes + offset, NULL);
	buffer_truncate(deleted, 0);

	for (size_t element = store->oldest; element < store->used; element++) {
		if (visit && (store->flags[element] & ELEMENT_CHANGED))
			visit(data, element_key(store, element), element_value(store, element));
		store->flags[element] &= ELEMENT_LIVE;
	}
}
