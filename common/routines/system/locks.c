/* locks.c - how a kernel handler gets its turn at the globals: against other handlers by a lock,
 * and against the runtime as protocol.h describes.  Only for the kernel.
 *
 * A handler waits only for a task that is running on another CPU, as for a spin lock of the kernel.
 * The exception is a handler that can be preempted itself, since its wait holds up nobody else.
 * Every change of hands is an atomic instruction with a result, which is a full barrier. */
#include "common/routines/system/words.h"

#include <asm-generic/errno-base.h>

/* In looks, which take 2 to 3 ns: how long to wait for one holder. */
enum {
	SHORT_PATIENCE = 1 << 17,
	LONG_PATIENCE = LOOP_LONGEST - 64,
	LOOKS_PER_CHECK = 32,
};

/* A lock is 0, or its holder's task with these in the lowest bits. */
enum {
	LOCK_GENERATION = 1, /* as bit 0 of control.generation */
	LOCK_STALLED = 2,    /* a waiter has seen the holder stay off its CPU, so no other need */
	LOCK_FLAGS = 3,
};

#define WATCHING_HANDLER (1ULL << 32)

/* The callbacks change `holder` and `since`.  Both start as numbers that the verifier does not
 * know, since that of 6.1 goes through a callback only once. */
struct wait {
	uint64_t *word;
	uint64_t claim, entry, holder, since;
};

INLINE bool is_running(uint64_t task)
{
	uint64_t offset = value_control.values[RUN_VALUE_ON_CPU_OFFSET];
	uint8_t on_cpu = 1;
	if (offset)
		bpf_probe_read_kernel(&on_cpu, sizeof(on_cpu), (void *)(task + offset));
	return on_cpu;
}

INLINE uint64_t patience(uint64_t entry)
{
	return entry & ENTRY_IN_TASK ? LONG_PATIENCE : SHORT_PATIENCE;
}

static long try_lock(uint64_t index, struct wait *wait)
{
	uint64_t holder = peek(wait->word);
	if (!holder && take(wait->word, wait->claim))
		return LOOP_DONE;
	if (!holder || holder != wait->holder) {
		wait->holder = holder;
		wait->since = index;
		return LOOP_AGAIN;
	}
	if (index % LOOKS_PER_CHECK)
		return LOOP_AGAIN;
	bool is_late = index - wait->since >= patience(wait->entry);
	if (is_running(holder & ~(uint64_t)LOCK_FLAGS))
		return is_late ? LOOP_DONE : LOOP_AGAIN;
	if (is_late)
		__sync_val_compare_and_swap(wait->word, holder, holder | LOCK_STALLED);
	else if (wait->entry & ENTRY_PREEMPTIBLE && !(holder & LOCK_STALLED))
		return LOOP_AGAIN;
	return peek(wait->word) && (peek(wait->word) ^ holder) <= LOCK_FLAGS ? LOOP_DONE
									     : LOOP_AGAIN;
}

INLINE void count_nested(void)
{
	__sync_fetch_and_add(&value_control.counters[COUNTER_SKIPPED_NESTED], 1);
}

INLINE bool is_held_by(uint64_t holder, uint64_t task)
{
	return (holder ^ task) <= LOCK_FLAGS;
}

/* HOLDER is another task.  Returns whether the lock was had. */
INLINE bool await_lock(struct wait *wait, uint64_t *word, uint64_t claim, uint64_t holder)
{
	*wait = (struct wait){ word, claim, wait->entry, ~holder, holder };
	bpf_loop(LOOP_LONGEST, try_lock, wait, 0);
	return is_held_by(peek(word), claim);
}

/* Returns the bits of a ticket, or 0 after counting the skip. */
INLINE uint64_t lock(struct wait *wait, uint64_t *word, uint64_t task)
{
	uint64_t claim = task | (peek(&value_control.generation) & LOCK_GENERATION);
	if (take(word, claim))
		return TICKET_VALID | TICKET_LOCKED;

	/* We have interrupted the holder, who cannot go on until we return. */
	uint64_t holder = peek(word);
	if (is_held_by(holder, task)) {
		if (wait->entry & ENTRY_MAY_PEEK && !((holder ^ claim) & LOCK_GENERATION))
			return TICKET_VALID;
		count_nested();
		return 0;
	}
	if (await_lock(wait, word, claim, holder))
		return TICKET_VALID | TICKET_LOCKED;
	count_skip(COUNTER_SKIPPED_LOCK);
	return 0;
}

INLINE uint64_t *handlers_in_flight(void)
{
	return &value_control.in_flight[masked(bpf_get_smp_processor_id(), IN_FLIGHT_SLOTS)].count;
}

INLINE uint64_t count_of(uint64_t generation)
{
	return generation & GENERATION_WATCHED ? WATCHING_HANDLER : 1;
}

/* The count must be raised before the generation is read, though it depends on it.  So the handler
 * guesses, and if it was wrong counts as both kinds while it reads again. */
INLINE uint64_t count_in(uint64_t entry)
{
	uint64_t *count = handlers_in_flight();
	uint64_t guess = count_of(peek(&value_control.generation));
	uint64_t others = __sync_fetch_and_add(count, guess);
	if (opaque(others) && entry & ENTRY_PREEMPTIBLE &&
	    value_control.values[RUN_VALUE_POSSIBLE_CPUS] <= IN_FLIGHT_SLOTS)
		value_control.has_seen_preemption = 1;
	uint64_t generation = peek(&value_control.generation);
	if (count_of(generation) == guess)
		return generation | TICKET_COUNTED;
	opaque(__sync_fetch_and_add(count, WATCHING_HANDLER + 1 - guess));
	generation = peek(&value_control.generation);
	__sync_fetch_and_add(count, count_of(generation) - WATCHING_HANDLER - 1);
	return generation | TICKET_COUNTED;
}

INLINE void leave(uint64_t *word, uint64_t ticket)
{
	if (word && ticket & TICKET_LOCKED)
		opaque(__sync_lock_test_and_set(word, 0));
	if (ticket & TICKET_COUNTED)
		opaque(__sync_fetch_and_add(handlers_in_flight(), -count_of(ticket)));
}

INLINE bool is_committing(void)
{
	return peek(&value_control.verdict) & VERDICT_COMMITTING;
}

INLINE bool is_held(void)
{
	return peek(&value_control.hold) || is_committing();
}

INLINE bool is_runtime_running(void)
{
	return is_running(value_control.values[RUN_VALUE_OWN_TASK]);
}

static long await_runtime(uint64_t index, struct wait *wait)
{
	if (!is_held())
		return LOOP_DONE;
	if (index % LOOKS_PER_CHECK ||
	    (wait->entry & ENTRY_PREEMPTIBLE && peek(&value_control.has_seen_preemption)))
		return LOOP_AGAIN;
	return is_runtime_running() ? LOOP_AGAIN : LOOP_DONE;
}

/* Returns whether the handler may run.  Unless the hold is firm, one that cannot wait runs anyway,
 * at the risk that the runtime has to start again. */
INLINE bool yield_to_runtime(struct wait *wait, uint64_t task)
{
	if (task == (uint64_t)value_control.values[RUN_VALUE_OWN_TASK]) {
		/* The system calls that the runtime makes meanwhile are no events of the user's. */
		if (wait->entry & ENTRY_IN_TASK)
			return false;
		if (peek(&value_control.hold) != HOLD_FIRM && !is_committing())
			return true;
		count_nested();
		return false;
	}
	uint32_t most = patience(wait->entry);
	if ((uint32_t)bpf_loop(most, await_runtime, wait, 0) != most)
		return true;
	if (is_committing() || (peek(&value_control.hold) == HOLD_FIRM && is_runtime_running())) {
		count_skip(COUNTER_SKIPPED_LOCK);
		return false;
	}
	value_control.hold = HOLD_NONE;
	return true;
}

INLINE uint64_t take_turn(struct wait *wait, uint64_t *word, uint64_t task)
{
	uint64_t ticket = word ? lock(wait, word, task) : TICKET_VALID;
	if (!ticket)
		return 0;
	ticket |= wait->entry & ENTRY_COUNTED ? count_in(wait->entry)
					      : peek(&value_control.generation);
	if (!peek(&value_control.running)) {
		leave(word, ticket);
		return 0;
	}
	/* The runtime has cut in between.  Nobody else changes a lock whose holder runs. */
	if (word && ticket & TICKET_LOCKED && (peek(word) ^ ticket) & LOCK_GENERATION)
		opaque(__sync_lock_test_and_set(word, task | (ticket & LOCK_GENERATION)));
	return ticket;
}

WORDS(enter)
{
	uint64_t *word = words ? &words->word : NULL;
	uint64_t task = bpf_get_current_task();
	struct wait wait = { .entry = (uint64_t)value };
	uint64_t ticket = take_turn(&wait, word, task);
	if (!ticket || !(value & ENTRY_YIELDS) || !is_held())
		return (int64_t)ticket;
	leave(word, ticket);
	return yield_to_runtime(&wait, task) ? (int64_t)take_turn(&wait, word, task) : 0;
}

WORDS(try_lock)
{
	if (!words)
		return 0;
	uint64_t task = bpf_get_current_task();
	if (take(&words->word, task))
		return TICKET_LOCKED;
	/* The holder may be yielding to the runtime, which must not wait for it in turn. */
	if (task == (uint64_t)value_control.values[RUN_VALUE_OWN_TASK] && is_held())
		return 0;
	struct wait wait = { .entry = (uint64_t)value };
	uint64_t holder = peek(&words->word);
	if (is_held_by(holder, task) || !await_lock(&wait, &words->word, task, holder))
		return 0;
	return TICKET_LOCKED;
}

static long look_for_none(MAYBE_UNUSED uint64_t index, struct wait *wait)
{
	return (uint32_t)peek(wait->word) ? LOOP_AGAIN : LOOP_DONE;
}

/* After a wait that only looked: on arm64, later loads could otherwise come before the last look.
 */
INLINE int64_t acquire(uint64_t *word)
{
	opaque(__sync_fetch_and_add(word, 0));
	return 1;
}

WORDS(await_none)
{
	if (!words)
		return 1;
	struct wait wait = { .word = &words->word };
	uint32_t most = patience((uint64_t)value);
	if (!(uint32_t)peek(&words->word) ||
	    (uint32_t)bpf_loop(most, look_for_none, &wait, 0) != most)
		return acquire(&words->word);
	count_skip(COUNTER_SKIPPED_LOCK);
	return 0;
}

WORDS(leave)
{
	leave(words ? &words->word : NULL, (uint64_t)value);
	return 0;
}

static long await_commit(MAYBE_UNUSED uint64_t index, MAYBE_UNUSED void *nothing)
{
	return is_committing() ? LOOP_AGAIN : LOOP_DONE;
}

/* Either the commit finds the note, or we find the commit.  The upper half of VALUE is the global's
 * number, and the lower the outcome of making the note. */
WORDS(noted)
{
	int32_t error = (int32_t)value;
	uint64_t news = VERDICT_NOTED;
	if (error && error != -EEXIST)
		news |= VERDICT_SPOILED((uint64_t)value >> 32);
	if (!(__sync_fetch_and_or(&value_control.verdict, news) & VERDICT_COMMITTING))
		return 1;
	if ((uint32_t)bpf_loop(LOOP_LONGEST, await_commit, NULL, 0) != LOOP_LONGEST)
		return acquire(&value_control.verdict);
	count_skip(COUNTER_SKIPPED_LOCK);
	return 0;
}
