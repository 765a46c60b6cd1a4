/* arena.h - memory that is released all at once.
 * Tokens, trees and IR are allocated here, so a pass never frees.  Descriptors and library handles
 * are tied to the arena with arena_defer(). */
#ifndef BPFTAP_ARENA_H
#define BPFTAP_ARENA_H
#include "common/base/memory.h"

#include <stdarg.h>

struct arena;
struct arena *arena_create(void);
void arena_destroy(struct arena *arena);

/* Has arena_destroy() call RELEASE(OBJECT), latest first, while the memory is still there. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);

/* Returns zeroed storage, aligned for any type.  Exits if memory runs out. */
void *arena_array(struct arena *arena, size_t count, size_t element_size);
#define ARENA_NEW(arena, type) ((type *)arena_array((arena), 1, sizeof(type)))

/* The copy is followed by a NUL, so it also serves to cut a string out of a longer text. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* In a function whose last named parameter is FORMAT: the text that its other arguments make. */
#define ARENA_FORMAT(arena, format)                                     \
	({                                                              \
		va_list arguments_;                                     \
		va_start(arguments_, format);                           \
		char *text_ = arena_vprintf(arena, format, arguments_); \
		va_end(arguments_);                                     \
		text_;                                                  \
	})

/* Each returns what it was given.  A negative DESCRIPTOR is left alone. */
int close_with_arena(struct arena *arena, int descriptor);
void *unmap_with_arena(struct arena *arena, void *address, size_t size);
#endif
