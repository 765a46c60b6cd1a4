/* words.c - locks, maxima and scratch slots: what handlers contend for.  Only for the kernel.
 * A callback's result comes back as bpf_loop()'s count or in shared memory, never on the stack. */
#include "common/routines/routine.h"

#define WORDS(name)                                                       \
	int64_t words_##name(struct routine_words *words, int64_t value); \
	__attribute__((noinline))                                         \
	int64_t words_##name(MAYBE_UNUSED struct routine_words *words, MAYBE_UNUSED int64_t value)

extern char map_scratch[];

/* A look costs about 5 ns, so a wait is at most some 10 ms of CPU time, as in SystemTap.  That is
 * longer than a time slice: a holder that was preempted gets to finish first. */
enum {
	LOCK_LOOKS = 1 << 21
};

struct contest {
	uint64_t *word;
	uint64_t value;
};

INLINE uint64_t peek(const uint64_t *word)
{
	return *(const volatile uint64_t *)word;
}

/* Looks before it writes, so that waiting leaves the holder its cache line. */
INLINE bool take(uint64_t *word, uint64_t holder)
{
	return !peek(word) && !__sync_val_compare_and_swap(word, 0, holder);
}

static long try_lock(MAYBE_UNUSED uint64_t index, const struct contest *contest)
{
	return take(contest->word, contest->value) ? LOOP_DONE : LOOP_AGAIN;
}

WORDS(lock)
{
	if (!words)
		return 0;
	/* Every CPU's idle task has the id 0. */
	uint64_t thread = (uint32_t)bpf_get_current_pid_tgid();
	if (!thread)
		thread = 1ULL << 32 | bpf_get_smp_processor_id();
	struct contest contest = { &words->word, thread << 1 | LOCK_HELD_BY_HANDLER };
	if (take(contest.word, contest.value))
		return 1;
	/* We have interrupted the holder, who cannot go on until we return. */
	if (peek(contest.word) >> 1 == thread)
		return 0;
	bpf_loop(LOCK_LOOKS, try_lock, &contest, 0);
	return peek(contest.word) == contest.value;
}

static long look_for_none(MAYBE_UNUSED uint64_t index, const struct contest *contest)
{
	return (uint32_t)peek(contest->word) ? LOOP_AGAIN : LOOP_DONE;
}

WORDS(await_none)
{
	if (!words)
		return 0;
	struct contest contest = { &words->word, 0 };
	return !(uint32_t)peek(contest.word) ||
	       bpf_loop(LOCK_LOOKS, look_for_none, &contest, 0) < LOCK_LOOKS;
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
	return tried - 1 < count ? (int64_t)((first + tried - 1) % count) : -1;
}
