#include "common/base/table.h"

struct table_entry {
	const void *key; /* NULL in a free entry */
	size_t size;
	uint64_t hash;
	void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
	const char *next = bytes;
	uint64_t hash = size;
	uint64_t word;
	for (; size >= sizeof(word); next += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		hash = mix(hash, word);
	}
	word = 0;
	if (size)
		memcpy(&word, next, size);
	return mix(mix(hash, word), 0);
}

/* Returns KEY's entry, or the free one where it belongs. */
static struct table_entry *probe(const struct table *table, const void *key, size_t size,
				 uint64_t hash)
{
	for (size_t index = hash;; index++) {
		struct table_entry *entry = &table->entries[index & (table->capacity - 1)];
		if (!entry->key || (entry->hash == hash && entry->size == size &&
				    (!size || memcmp(entry->key, key, size) == 0)))
			return entry;
	}
}

void *table_find(const struct table *table, const void *key, size_t size)
{
	return table->count ? probe(table, key, size, hash_bytes(key, size))->value : NULL;
}

static void grow(struct arena *arena, struct table *table)
{
	struct table old = *table;
	table->capacity = old.capacity ? old.capacity * 2 : 8;
	table->entries = arena_array(arena, table->capacity, sizeof(*table->entries));
	for (size_t index = 0; index < old.capacity; index++) {
		const struct table_entry *entry = &old.entries[index];
		if (entry->key)
			*probe(table, entry->key, entry->size, entry->hash) = *entry;
	}
}

void **table_insert(struct arena *arena, struct table *table, const void *key, size_t size)
{
	if (table->count * 4 >= table->capacity * 3)
		grow(arena, table);
	uint64_t hash = hash_bytes(key, size);
	struct table_entry *entry = probe(table, key, size, hash);
	if (!entry->key) {
		*entry = (struct table_entry){ arena_copy(arena, key, size), size, hash, NULL };
		table->count++;
	}
	return &entry->value;
}
