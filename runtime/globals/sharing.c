#include "runtime/globals/sharing.h"

#include "runtime/globals/transfer.h"
#include "runtime/system/machine.h"

#include <sched.h>
#include <unistd.h>

#define LOCK_PATIENCE (5 * SECOND)
#define LOCK_PAUSE (MILLISECOND / 20)
/* A handler reads the clock and the generation at almost the same moment. */
#define FLIP_MARGIN MILLISECOND

enum {
	LOCK_SPINS = 20000,
	COMMON_GENERATION = 1, /* the bit of accumulated and overwritten globals */
};

static const struct module_global *global_of(const struct shared_globals *shared,
					     const struct module_access *access)
{
	return &shared->maps->module->globals.items[access->global];
}

static bool is_collected(const struct module_global *global)
{
	return global->sharing == SHARING_ACCUMULATED || global->sharing == SHARING_OVERWRITTEN;
}

static bool has_generations(const struct module_global *global)
{
	return global->generation_bit != MODULE_NONE;
}

static unsigned current_generation(const struct shared_globals *shared,
				   const struct module_global *global)
{
	return has_generations(global) &&
	       (shared->maps->control->generation >> global->generation_bit & 1);
}

static bool is_taken_by_flip(const struct shared_globals *shared,
			     const struct module_access *access)
{
	const struct module_global *global = global_of(shared, access);
	return access->kind == ACCESS_TAKE && global->sharing == SHARING_RESIDENT &&
	       global->key_count && has_generations(global);
}

static bool is_resident_scalar(const struct shared_globals *shared,
			       const struct module_global *global)
{
	return global->sharing == SHARING_RESIDENT && !global->key_count &&
	       shared->maps->kernel_globals;
}

/* Handlers give up on a lock after a bounded wait, so we must not be preempted while we hold it.
 * Without CAP_SYS_NICE that stays a risk, and the skips are counted. */
static void set_boost(struct shared_globals *shared, bool wanted)
{
	if (wanted && sched_getscheduler(0) == SCHED_OTHER)
		shared->is_boosted =
			sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) == 0;
	else if (!wanted && shared->is_boosted)
		shared->is_boosted =
			sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }) != 0;
}

static bool try_lock(uint64_t *lock, uint64_t owner)
{
	for (unsigned spin = 0; spin < LOCK_SPINS; spin++) {
		uint64_t expected = 0;
		if (!__atomic_load_n(lock, __ATOMIC_RELAXED) &&
		    __atomic_compare_exchange_n(lock, &expected, owner, false, __ATOMIC_ACQUIRE,
						__ATOMIC_RELAXED))
			return true;
	}
	return false;
}

static bool take_lock(struct shared_globals *shared, const struct module_program *program)
{
	if (program->lock_offset == MODULE_NONE || !shared->maps->kernel_globals ||
	    shared->is_quiet)
		return true;
	struct control *control = shared->maps->control;
	uint64_t *lock = (uint64_t *)(shared->maps->kernel_globals + program->lock_offset);
	/* We are the main thread, so our thread id is the process id. */
	uint64_t owner = (uint64_t)control->values[RUN_VALUE_OWN_PID] << 1;
	set_boost(shared, true);
	for (uint64_t deadline = now() + LOCK_PATIENCE; now() < deadline; sleep_for(LOCK_PAUSE)) {
		if (try_lock(lock, owner)) {
			shared->lock = lock;
			return true;
		}
	}
	set_boost(shared, false);
	__atomic_add_fetch(&control->counters[COUNTER_SKIPPED_LOCK], 1, __ATOMIC_RELAXED);
	return false;
}

static void release_lock(struct shared_globals *shared)
{
	if (!shared->lock)
		return;
	__atomic_store_n(shared->lock, 0, __ATOMIC_RELEASE);
	shared->lock = NULL;
	set_boost(shared, false);
}

/* Merges what was collected in GENERATION, or in the only one. */
static void drain_collected(struct shared_globals *shared, bool with_generations,
			    unsigned generation)
{
	VECTOR_EACH (global, shared->maps->module->globals) {
		if (!is_collected(global) || has_generations(global) != with_generations)
			continue;
		if (global->key_count)
			transfer_merge_array(shared, global, generation);
		else /* The first global of a slab empties it for all. */
			transfer_merge_slab(shared, global, generation);
	}
}

/* Returns the bits of the generation that PROGRAM needs flipped. */
static uint64_t plan_flips(const struct shared_globals *shared,
			   const struct module_program *program, uint64_t time)
{
	uint64_t bits = 0;
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		bool is_stale = is_collected(global) && has_generations(global) &&
				time + FLIP_MARGIN >= shared->flip_time;
		if (is_stale || is_taken_by_flip(shared, access))
			bits |= UINT64_C(1) << global->generation_bit;
	}
	return bits;
}

static void flip(struct shared_globals *shared, uint64_t bits)
{
	if (bits & COMMON_GENERATION)
		shared->flip_time = shared->is_quiet ? UINT64_MAX : now();
	if (bits)
		__atomic_xor_fetch(&shared->maps->control->generation, bits, __ATOMIC_SEQ_CST);
}

static void drain_flipped(struct shared_globals *shared, const struct module_program *program,
			  uint64_t bits)
{
	if (!bits)
		return;
	if (!shared->is_quiet)
		maps_wait_for_handlers(shared->maps);
	if (bits & COMMON_GENERATION)
		drain_collected(shared, true, !(shared->maps->control->generation & 1));
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		if (is_taken_by_flip(shared, access))
			transfer_array_in(shared, global, !current_generation(shared, global),
					  ACCESS_TAKE);
	}
}

static void copy_in(struct shared_globals *shared, const struct module_program *program)
{
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		if (is_resident_scalar(shared, global))
			transfer_scalar_in(shared, global, access->kind);
		else if (global->sharing == SHARING_RESIDENT && global->key_count &&
			 !is_taken_by_flip(shared, access))
			transfer_array_in(shared, global, current_generation(shared, global),
					  access->kind);
	}
}

static bool writes_resident(const struct shared_globals *shared,
			    const struct module_program *program)
{
	VECTOR_EACH (access, program->accesses)
		if (global_of(shared, access)->sharing == SHARING_RESIDENT &&
		    (access->kind == ACCESS_WRITE ||
		     (access->kind == ACCESS_ADD && program->lock_offset != MODULE_NONE)))
			return true;
	return false;
}

bool sharing_enter(struct shared_globals *shared, const struct module_program *program,
		   uint64_t time)
{
	if (!shared->is_live || !program->accesses.count)
		return true;
	/* Waiting for handlers takes milliseconds, so it is never done under the lock. */
	uint64_t bits = plan_flips(shared, program, time);
	bool keeps_lock = writes_resident(shared, program);
	if (keeps_lock) {
		flip(shared, bits);
		drain_flipped(shared, program, bits);
	}
	if (!take_lock(shared, program))
		return false;
	if (!keeps_lock)
		flip(shared, bits);
	copy_in(shared, program);
	if (!keeps_lock) {
		release_lock(shared);
		drain_flipped(shared, program, bits);
	}
	return true;
}

void sharing_leave(struct shared_globals *shared, const struct module_program *program)
{
	if (!shared->is_live)
		return;
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		if (access->kind != ACCESS_WRITE && access->kind != ACCESS_ADD)
			continue;
		if (is_resident_scalar(shared, global))
			transfer_scalar_out(shared, global, access->kind);
		else if (global->sharing == SHARING_RESIDENT && global->key_count)
			transfer_changes_out(shared, global, current_generation(shared, global));
	}
	release_lock(shared);
}

void sharing_publish(struct shared_globals *shared)
{
	const struct maps *maps = shared->maps;
	if (!module_runs_in_kernel(maps->module))
		return;
	size_t size = maps->items[MAP_GLOBALS].definition->value_size;
	shared->snapshot = arena_array(maps->arena, size + 1, 1);
	if (maps->kernel_globals)
		memcpy(maps->kernel_globals, interpreter_globals(shared->interpreter), size);
	VECTOR_EACH (global, maps->module->globals)
		if (global->sharing == SHARING_RESIDENT && global->key_count)
			transfer_array_out(shared, global, current_generation(shared, global));
	shared->is_live = true;
}

void sharing_quiesce(struct shared_globals *shared)
{
	if (shared->is_live && !shared->is_quiet)
		maps_wait_for_handlers(shared->maps);
	shared->is_quiet = true;
}

void sharing_collect(struct shared_globals *shared)
{
	if (!shared->is_live)
		return;
	drain_collected(shared, true, shared->maps->control->generation & 1);
	drain_collected(shared, false, 0);
	VECTOR_EACH (global, shared->maps->module->globals) {
		if (is_resident_scalar(shared, global))
			transfer_scalar_in(shared, global, ACCESS_READ);
		else if (global->sharing == SHARING_RESIDENT && global->key_count)
			transfer_array_in(shared, global, current_generation(shared, global),
					  ACCESS_READ);
	}
	shared->is_live = false;
}
