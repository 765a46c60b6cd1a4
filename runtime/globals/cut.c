#include "runtime/globals/cut.h"

#include "runtime/globals/transfer.h"
#include "runtime/kernel/elements.h"
#include "runtime/system/machine.h"

/* A handler that takes longer than this has been preempted, and may need our CPU. */
#define LONGEST_SPIN (MILLISECOND / 4)
#define PAUSE (MILLISECOND / 20)

#define EARLIER_HANDLERS UINT64_C(0x00000000ffffffff)
#define WATCHING_HANDLERS UINT64_C(0xffffffff00000000)

/* No new handler is of that KIND, so each CPU need be seen without one only once. */
static void await_handlers(const struct maps *maps, uint64_t kind)
{
	uint64_t start = now();
	for (unsigned slot = 0; slot < maps->cpu_count && slot < IN_FLIGHT_SLOTS; slot++)
		while (__atomic_load_n(&maps->control->in_flight[slot].count, __ATOMIC_SEQ_CST) &
		       kind)
			if (now() - start > LONGEST_SPIN)
				sleep_for(PAUSE);
}

uint64_t cut_verdict(const struct shared_globals *shared)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return __atomic_load_n(&shared->maps->control->verdict, __ATOMIC_SEQ_CST);
}

static void empty_journals(struct shared_globals *shared)
{
	struct maps *maps = shared->maps;
	await_handlers(maps, WATCHING_HANDLERS);
	__atomic_store_n(&maps->control->has_missed, 0, __ATOMIC_SEQ_CST);
	if (!(__atomic_exchange_n(&maps->control->verdict, 0, __ATOMIC_SEQ_CST) & VERDICT_NOTED))
		return;
	int32_t of_scalars = MODULE_NONE;
	VECTOR_EACH (global, maps->module->globals) {
		const struct map *journal = kernel_map(shared, global->journal);
		if (!journal || global->journal == of_scalars)
			continue;
		if (!global->key_count)
			of_scalars = global->journal;
		struct elements notes = { 0 };
		transfer_check(shared, global, map_read_all(journal, true, &notes));
		elements_release(&notes);
	}
}

void cut_begin(struct shared_globals *shared, uint64_t bits, enum hold hold)
{
	struct maps *maps = shared->maps;
	shared->cut_time = now();
	if (!maps->module->counts_handlers) {
		__atomic_xor_fetch(&maps->control->generation, bits | 1, __ATOMIC_SEQ_CST);
		if (!shared->is_quiet)
			maps_wait_for_handlers(maps);
		return;
	}
	empty_journals(shared);
	/* Handlers wait only while we are on a CPU.  Without CAP_SYS_NICE we just need more
	 * attempts. */
	shared->is_boosted |= hold != HOLD_NONE && raise_priority();
	__atomic_store_n(&maps->control->hold, hold, __ATOMIC_SEQ_CST);
	__atomic_xor_fetch(&maps->control->generation, bits | 1 | GENERATION_WATCHED,
			   __ATOMIC_SEQ_CST);
	await_handlers(maps, EARLIER_HANDLERS);
}

void cut_end(struct shared_globals *shared)
{
	struct control *control = shared->maps->control;
	__atomic_and_fetch(&control->generation, ~GENERATION_WATCHED, __ATOMIC_SEQ_CST);
	__atomic_store_n(&control->hold, HOLD_NONE, __ATOMIC_SEQ_CST);
	lower_priority(shared->is_boosted);
	shared->is_boosted = false;
}
