/* memory.h - heap allocation that cannot fail.
 * Running out of memory prints one line and exits with status 1.  Release with free(). */
#ifndef BPFTAP_MEMORY_H
#define BPFTAP_MEMORY_H
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

_Noreturn void memory_exhausted(void);

/* Returns zeroed storage. */
void *memory_array(size_t count, size_t element_size);
#define MEMORY_NEW(type) ((type *)memory_array(1, sizeof(type)))

/* As reallocarray(): the added storage is not zeroed. */
void *memory_resize(void *block, size_t count, size_t element_size);

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
	return (value + multiple - 1) / multiple * multiple;
}
#endif
