#include "translator/tree/session.h"

void *private_state(struct arena *arena, struct table *states, const void *owner, const char *key,
		    size_t size)
{
	void **place = table_insert_pointer(arena, states, owner);
	if (!*place)
		*place = ARENA_NEW(arena, struct table);
	place = table_insert_name(arena, *place, key);
	if (!*place)
		*place = arena_array(arena, 1, size);
	return *place;
}
