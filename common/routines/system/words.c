/* words.c - maxima, sums and scratch slots: what handlers contend for.  Only for the kernel.
 * A callback's result comes back as bpf_loop()'s count or in shared memory, never on the stack. */
#include "common/routines/system/words.h"

extern char map_scratch[];

struct contest {
	uint64_t *word;
	uint64_t value;
};

WORDS(add)
{
	return words ? (int64_t)__sync_fetch_and_add(&words->word, value) : 0;
}

INLINE bool raise_once(uint64_t *word, uint64_t value)
{
	uint64_t old = peek(word);
	return old >= value || __sync_val_compare_and_swap(word, old, value) == old;
}

static long try_raise(MAYBE_UNUSED uint64_t index, const struct contest *contest)
{
	return raise_once(contest->word, contest->value) ? LOOP_DONE : LOOP_AGAIN;
}

WORDS(raise)
{
	if (!words || raise_once(&words->word, (uint64_t)value))
		return 0;
	struct contest contest = { &words->word, (uint64_t)value };
	bpf_loop(LOOP_LONGEST, try_raise, &contest, 0);
	return 0;
}

struct slot_search {
	uint64_t first, count;
};

INLINE bool claim(uint32_t index)
{
	uint64_t *slot = bpf_map_lookup_elem(map_scratch, &index);
	return slot && take(slot, 1);
}

static long try_slot(uint64_t index, const struct slot_search *search)
{
	if (index >= search->count)
		return LOOP_DONE;
	return claim((search->first + index) % search->count) ? LOOP_DONE : LOOP_AGAIN;
}

/* Each CPU starts at its own share of the slots, and goes on into the others'. */
WORDS(claim_slot)
{
	uint32_t count = value_control.values[RUN_VALUE_SCRATCH_SLOTS];
	uint32_t share = count / (uint32_t)value_control.values[RUN_VALUE_POSSIBLE_CPUS];
	uint32_t first = bpf_get_smp_processor_id() * share;
	if (claim(first))
		return first;

	/* The extra step tells a failure from a success at the last slot. */
	struct slot_search search = { first, count };
	uint32_t tried = bpf_loop(count + 1, try_slot, &search, 0);
	if (tried - 1 < count)
		return (int64_t)((first + tried - 1) % count);
	count_skip(COUNTER_SKIPPED_SCRATCH);
	return -1;
}
