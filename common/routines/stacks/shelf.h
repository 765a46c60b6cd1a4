/* shelf.h - where kernel handlers find the frames or the text behind a reference.
 * Only a script that decides on references in the kernel has one.  It is a ring that all CPUs and
 * the runtime append to without a lock, behind an index by id.  An item that is used again is
 * appended again before the ring laps it, and the runtime does that for what the globals hold. */
#ifndef BPFTAP_SHELF_H
#define BPFTAP_SHELF_H
#include "common/routines/stacks/stack_data.h"

enum {
	SHELF_FRESH = SHELF_RING_SIZE / 4,                    /* an older item is appended again */
	SHELF_OLDEST = SHELF_RING_SIZE - SHELF_RING_SIZE / 8, /* an older one may be overwritten */
	LARGEST_SHELVED = sizeof(struct text_record),
};

struct shelf_item {
	uint64_t id, size;
	char bytes[LARGEST_SHELVED];
};

/* A position counts all the bytes that were ever appended. */
struct shelf {
	uint64_t end;
	uint64_t positions[SHELF_SETS][SHELF_WAYS];
	char ring[SHELF_RING_SIZE + sizeof(struct shelf_item)]; /* an item never wraps */
};
_Static_assert(sizeof(struct shelf) <= SHELF_SIZE, "the map's value");

INLINE struct shelf_item *shelf_item_at(struct shelf *shelf, uint64_t position)
{
	return (struct shelf_item *)(void *)(shelf->ring +
					     masked(position / 8, SHELF_RING_SIZE / 8) * 8);
}

/* Returns NULL unless it was appended at most AGE bytes ago. */
INLINE const struct shelf_item *shelf_find(struct shelf *shelf, uint64_t id, uint64_t age)
{
	const volatile uint64_t *set = shelf->positions[masked(id, SHELF_SETS)];
	for (int way = 0; way < SHELF_WAYS; way++) {
		uint64_t position = set[way];
		if (shelf_item_at(shelf, position)->id == id &&
		    *(volatile uint64_t *)&shelf->end - position <= age)
			return shelf_item_at(shelf, position);
	}
	return NULL;
}

/* Replaces the item of that id, or else the oldest of its set. */
INLINE void shelf_append(struct shelf *shelf, uint64_t id, const void *bytes, uint64_t size)
{
	size = at_most(size, LARGEST_SHELVED);
	/* None lies at 0, where the unused ways lead: it would be found before it is whole. */
	uint64_t position =
		8 + __sync_fetch_and_add(&shelf->end, (offsetof(struct shelf_item, bytes) + size +
						       7) & ~UINT64_C(7));
	struct shelf_item *item = shelf_item_at(shelf, position);
	item->id = id;
	item->size = size;
	copy_bytes(item->bytes, bytes, size);

	/* The way is in a position's low bits, and the minimum takes no branch. */
	uint64_t *set = shelf->positions[masked(id, SHELF_SETS)], least = INT64_MAX;
	for (uint64_t way = 0; way < SHELF_WAYS; way++) {
		uint64_t difference = opaque(shelf_item_at(shelf, set[way])->id ^ id);
		uint64_t is_other = opaque((int64_t)(difference | -difference) >> 63);
		uint64_t excess = opaque((((set[way] + 8) & is_other) | way) - least);
		least += excess & opaque((int64_t)excess >> 63);
	}
	(void)__sync_lock_test_and_set(&set[masked(least, SHELF_WAYS)], position);
}

#ifdef __bpf__
/* The linker makes these do nothing, and give 0, in a module without a shelf. */
int64_t routine_shelf_put(ROUTINE_PARAMETERS);
int64_t routine_shelf_get(ROUTINE_PARAMETERS);

struct shelving {
	uint64_t id, size, replaces;
};

/* The bytes of these two lie in the work area's temporary space. */
INLINE void shelve(struct routine_work *work, uint64_t id, const void *bytes, uint64_t size,
		   bool replaces)
{
	*LEAF(work, struct shelving) = (struct shelving){ id, size, replaces };
	routine_shelf_put(work, NULL, bytes, NULL, NULL);
}

INLINE bool unshelve(struct routine_work *work, uint64_t id, void *into, uint64_t size)
{
	*LEAF(work, struct shelving) = (struct shelving){ id, size, false };
	return routine_shelf_get(work, into, NULL, NULL, NULL);
}
#endif
#endif
