/* vector.h - typed growable arrays in an arena.  A zeroed vector is empty.
 * Pushing may move the items, so hold indexes, not pointers, across a push. */
#ifndef BPFTAP_VECTOR_H
#define BPFTAP_VECTOR_H
#include "common/base/arena.h"
#include "common/base/order.h"

#include <stdlib.h>

#define VECTOR_FIELDS(type) \
	type *items;        \
	size_t count;       \
	size_t capacity
#define VECTOR(type)                 \
	struct {                     \
		VECTOR_FIELDS(type); \
	}

/* Returns ITEMS, or a roomier copy when COUNT has reached *CAPACITY. */
void *vector_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
		       size_t item_size);

/* The item comes last, so that it may be a compound literal.  VECTOR is evaluated once. */
#define VECTOR_PUSH(arena, vector, ...)                                                         \
	do {                                                                                    \
		__typeof__(*(vector).items) pushed_ = (__VA_ARGS__);                            \
		__typeof__(vector) *into_ = &(vector);                                          \
		into_->items = vector_make_room((arena), into_->items, into_->count,            \
						&into_->capacity, sizeof(__typeof__(pushed_))); \
		into_->items[into_->count++] = pushed_;                                         \
	} while (0)

/* Declares ITEM, a pointer to each item in turn.  The body must not push onto VECTOR. */
#define VECTOR_EACH(item, vector)                                \
	for (__typeof__(*(vector).items) *item = (vector).items; \
	     item && item < (vector).items + (vector).count; item++)

/* A pointer to the first item for which CONDITION holds, or NULL.  It sees each as ITEM does above.
 */
#define VECTOR_FIND(item, vector, condition)                      \
	({                                                        \
		__typeof__(*(vector).items) *found_##item = NULL; \
		VECTOR_EACH (item, vector)                        \
			if (condition) {                          \
				found_##item = item;              \
				break;                            \
			}                                         \
		found_##item;                                     \
	})

#define VECTOR_ANY(item, vector, condition) (VECTOR_FIND(item, vector, condition) != NULL)

/* For a vector of pointers: the item itself, or NULL. */
#define VECTOR_PICK(item, vector, condition)                                               \
	({                                                                                 \
		__typeof__((vector).items) picked_ = VECTOR_FIND(item, vector, condition); \
		picked_ ? *picked_ : NULL;                                                 \
	})

#define VECTOR_SORT(vector, compare)                                          \
	((vector).count ? qsort((vector).items, (vector).count,               \
				sizeof(__typeof__(*(vector).items)), compare) \
			: (void)0)

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

struct string_list {
	VECTOR_FIELDS(const char *);
};
#endif
