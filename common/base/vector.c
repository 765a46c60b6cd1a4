#include "common/base/vector.h"

#include <string.h>

void *vector_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
		       size_t item_size)
{
	if (count < *capacity)
		return items;
	*capacity = count ? count * 2 : 2;
	void *grown = arena_array(arena, *capacity, item_size);
	if (count)
		memcpy(grown, items, count * item_size);
	return grown;
}
