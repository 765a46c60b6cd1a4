/* words.h - what the functions with PROTOTYPE_WORDS share.  Only for the kernel. */
#ifndef BPFTAP_ROUTINES_WORDS_H
#define BPFTAP_ROUTINES_WORDS_H
#include "common/routines/routine.h"

#define WORDS(name)                                                       \
	int64_t words_##name(struct routine_words *words, int64_t value); \
	__attribute__((noinline))                                         \
	int64_t words_##name(MAYBE_UNUSED struct routine_words *words, MAYBE_UNUSED int64_t value)

INLINE uint64_t peek(const uint64_t *word)
{
	return *(const volatile uint64_t *)word;
}

/* Looks before it writes, so that waiting leaves the holder its cache line. */
INLINE bool take(uint64_t *word, uint64_t holder)
{
	return !peek(word) && !__sync_val_compare_and_swap(word, 0, holder);
}

/* Past MAXSKIPPED the handlers switch themselves off, for the runtime may be stopped. */
INLINE void count_skip(enum counter counter)
{
	if (__sync_fetch_and_add(&value_control.counters[counter], 1) >=
	    (uint64_t)value_control.values[RUN_VALUE_MOST_SKIPPED])
		value_control.running = 0;
}
#endif
