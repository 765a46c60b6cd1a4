/* store.h - an array in user space: a hash table that keeps its elements in order.
 * Keys and values have the layout that module_global gives them in the kernel.  A pointer to a
 * value is good until the next insertion. */
#ifndef BPFTAP_STORE_H
#define BPFTAP_STORE_H
#include "bpfinterp/references.h"
#include "common/module/module.h"

struct store;
struct store *store_copy(const struct store *store);
void store_destroy(struct store *store);
size_t store_count(const struct store *store);
void *store_find(const struct store *store, const void *key);

/* A hint that KEY will be looked up soon. */
void store_prefetch(const struct store *store, const void *key);

/* Returns the value, last in order and zeroed if the key is new.  When the array is full, the
 * oldest element makes way if it wraps; otherwise returns NULL. */
void *store_obtain(struct store *store, const void *key);
/* Inserts an element that the kernel has, which is no change.  False if the array is full. */
bool store_adopt(struct store *store, const void *key, const void *value);
void store_delete(struct store *store, const void *key);
void store_clear(struct store *store);

/* Iterates in order from a CURSOR of 0.  False after the last. */
bool store_next(const struct store *store, size_t *cursor, const void **key, void **value);

/* Orders the elements by the word at OFFSET in their values. */
void store_sort_by_word(struct store *store, int32_t offset);

/* Whether a loop has sorted it since the last call. */
bool store_was_sorted(struct store *store);
/* Puts the elements that MODEL has too in front, and in its order.  They are the same if their
 * stamps at OFFSET are, or if the model's has none and ours is at most NEWEST. */
void store_follow(struct store *store, const struct store *model, int32_t offset, uint64_t newest);

/* Reports what was deleted (with a NULL value) or obtained since the last call, in order, for
 * writing back to the kernel.  Changes are tracked only in resident arrays.  VISIT may be NULL. */
void store_flush_changes(struct store *store,
			 void (*visit)(void *data, const void *key, void *value), void *data);

/* Merges the value FROM, of a long or statistic that was accumulated elsewhere, into INTO. */
void merge_accumulated(const struct module_global *global, void *into, const void *from);
#endif
