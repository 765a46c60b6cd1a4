#include "common/routines/stacks/shelf.h"

extern struct shelf value_shelf;

ROUTINE(shelf_put)
{
	if (!work || !first)
		return 0;
	const struct shelving *shelving = LEAF(work, struct shelving);
	if (!shelving->replaces && shelf_find(&value_shelf, shelving->id, SHELF_FRESH))
		return 0;
	forget_values();
	shelf_append(&value_shelf, shelving->id, first->bytes, shelving->size);
	return 0;
}

ROUTINE(shelf_get)
{
	if (!work || !out)
		return false;
	const struct shelving *shelving = LEAF(work, struct shelving);
	const struct shelf_item *item = shelf_find(&value_shelf, shelving->id, SHELF_OLDEST);
	if (!item)
		return false;
	uint64_t size = item->size < shelving->size ? item->size : shelving->size;
	copy_bytes(out->bytes, item->bytes, at_most(size, LARGEST_SHELVED));
	return true;
}

ROUTINE(without_shelf)
{
	return 0;
}
