/* store_layout.h - the inside of a store, for the files of this folder.
 *
 * Elements lie in one block in the order of their insertion, each a key and then a value.  Deleting
 * one only marks it; an insertion that finds the block full closes the gaps.  A sort moves nothing:
 * it lists the elements in `order`, and those inserted since then follow the list. */
#ifndef BPFTAP_STORE_LAYOUT_H
#define BPFTAP_STORE_LAYOUT_H
#include "bpfinterp/store.h"
#include "common/base/buffer.h"

enum element_flag {
	ELEMENT_LIVE = 1,
	ELEMENT_CHANGED = 2, /* obtained since the last store_flush_changes() */
	ELEMENT_NEW = 4,     /* inserted since then */
};

struct store_slot {
	uint32_t hash;
	uint32_t element; /* plus one; 0 in a free slot */
};

struct store {
	const struct module_global *global;
	const struct reference_service *const *references;
	size_t value_offset, stride;

	uint8_t *elements; /* followed by REGION_PADDING zeros */
	uint8_t *flags;
	size_t count, used, allocated;
	size_t oldest; /* no element before it is live */

	struct store_slot *slots; /* open addressing, at most half full */
	size_t slot_count;

	uint32_t *order;
	size_t order_count;
	size_t order_end; /* the first element that was inserted after the sort */
	bool was_sorted;

	uint8_t *probe;             /* a copy of the key being looked for */
	struct buffer deleted_keys; /* since the last store_flush_changes() */
};

/* GLOBAL and REFERENCES must outlive it; *REFERENCES may be NULL. */
struct store *store_create(const struct module_global *global,
			   const struct reference_service *const *references);

static inline bool element_is_live(const struct store *store, size_t element)
{
	return element < store->used && (store->flags[element] & ELEMENT_LIVE);
}

static inline uint8_t *element_key(const struct store *store, size_t element)
{
	return store->elements + element * store->stride;
}

static inline uint8_t *element_value(const struct store *store, size_t element)
{
	return element_key(store, element) + store->value_offset;
}

/* Lists up to MOST matching elements in order, and returns how many.  PATTERN and MASK are as in
 * common/module/host_calls.h. */
size_t store_select(const struct store *store, const void *pattern, uint64_t mask,
		    uint32_t *elements, size_t most);
void store_delete_matching(struct store *store, const void *pattern, uint64_t mask);

/* ORDER is an enum sort_order.  False if the array has no such key or field. */
bool store_sort(struct store *store, unsigned order);
#endif
