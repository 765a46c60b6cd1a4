/* counters.c - performance counters for each thread, as @perf reads them.
 * A BPF program can read only the counter of its CPU.  So every task switch takes the reading away
 * from the thread that comes in and adds it to the one that leaves: a running thread's count is
 * then its balance plus the present reading. */
#include "common/routines/routine.h"

#ifdef __bpf__
enum {
	TASK_DEAD = 0x80,
	READ_ATTEMPTS = 4,
};

extern char map_counter_events, map_counter_balances;

/* Debian's 6.12 refuses the newer bpf_perf_event_read_value(). */
INLINE uint64_t reading(uint64_t counter)
{
	uint64_t place = counter * MOST_COUNTING_CPUS + bpf_get_smp_processor_id();
	return bpf_perf_event_read(&map_counter_events, place & BPF_F_INDEX_MASK);
}

/* A thread that is seen for the first time starts with the balance FIRST.  A task's address has its
 * low bits clear, so KEY is that plus the counter's number. */
INLINE volatile uint64_t *balance_of(uint64_t key, uint64_t first)
{
	uint64_t *balance = bpf_map_lookup_elem(&map_counter_balances, &key);
	if (balance)
		return balance;
	bpf_map_update_elem(&map_counter_balances, &key, &first, BPF_NOEXIST);
	return bpf_map_lookup_elem(&map_counter_balances, &key);
}

ROUTINE(switch_counter)
{
	if (!work)
		return 0;
	const int64_t *arguments = work->call.arguments;
	uint64_t counter = (uint64_t)arguments[0];
	uint64_t leaving = (uint64_t)arguments[1] + counter, now = reading(counter);
	volatile uint64_t *balance = balance_of(leaving, -now);
	if (balance)
		*balance += now;
	if (arguments[3] & TASK_DEAD)
		bpf_map_delete_elem(&map_counter_balances, &leaving);
	balance = balance_of((uint64_t)arguments[2] + counter, 0);
	if (balance)
		*balance -= now;
	return 0;
}

ROUTINE(thread_counter)
{
	if (!work)
		return 0;
	uint64_t counter = (uint64_t)work->call.arguments[0], total = 0;
	volatile uint64_t *balance =
		balance_of(bpf_get_current_task() + counter, -reading(counter));
	/* The balance changes if the handler is preempted in between. */
	for (unsigned attempt = 0; balance && attempt < READ_ATTEMPTS; attempt++) {
		uint64_t before = *balance;
		total = before + reading(counter);
		if (*balance == before)
			break;
	}
	return (int64_t)total;
}
#else
/* Translation keeps both out of the interpreter. */
ROUTINE(switch_counter)
{
	return 0;
}

ROUTINE(thread_counter)
{
	return 0;
}
#endif
