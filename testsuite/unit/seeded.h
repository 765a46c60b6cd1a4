/* seeded.h - cmocka with what it needs first, and random numbers that are the same in every run. */
#ifndef BPFTAP_SEEDED_H
#define BPFTAP_SEEDED_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* It must come after those. */
#include <cmocka.h>

static inline uint64_t draw(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return *seed ^ *seed >> 32;
}

static inline unsigned draw_below(uint64_t *seed, unsigned limit)
{
	return (unsigned)(draw(seed) >> 33) % limit;
}

/* Numbers of every length, with either sign. */
static inline int64_t draw_number(uint64_t *seed)
{
	int64_t number = (int64_t)draw(seed);
	return number >> draw_below(seed, 64);
}
#endif
