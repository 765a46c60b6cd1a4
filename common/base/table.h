/* table.h - a hash table from byte strings to pointers, in an arena.
 * A zeroed table is empty.  Keys are copied; nothing is ever removed. */
#ifndef BPFTAP_TABLE_H
#define BPFTAP_TABLE_H
#include "common/base/arena.h"

#include <string.h>

struct table {
	struct table_entry *entries;
	size_t count;
	size_t capacity;
};

uint64_t hash_bytes(const void *bytes, size_t size);

/* Returns NULL for a missing key. */
void *table_find(const struct table *table, const void *key, size_t size);

/* Returns the place of KEY's value, NULL in a new entry.  It is valid until the next insertion. */
void **table_insert(struct arena *arena, struct table *table, const void *key, size_t size);

static inline void *table_find_name(const struct table *table, const char *name)
{
	return table_find(table, name, strlen(name));
}

static inline void **table_insert_name(struct arena *arena, struct table *table, const char *name)
{
	return table_insert(arena, table, name, strlen(name));
}

static inline void *table_find_pointer(const struct table *table, const void *pointer)
{
	return table_find(table, &pointer, sizeof(pointer));
}

static inline void **table_insert_pointer(struct arena *arena, struct table *table,
					  const void *pointer)
{
	return table_insert(arena, table, &pointer, sizeof(pointer));
}
#endif
