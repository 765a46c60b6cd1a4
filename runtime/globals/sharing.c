#include "runtime/globals/sharing.h"

#include "runtime/globals/commit.h"
#include "runtime/globals/cut.h"
#include "runtime/globals/orders.h"
#include "runtime/globals/snapshot.h"
#include "runtime/globals/transfer.h"

/* The first attempt holds nobody up.  Later ones have handlers wait, and the last insist. */
enum {
	FIRST_FIRM_ATTEMPT = 12
};

/* The part of the control block that an interpreted handler can use. */
#define HANDLER_CONTROL_SIZE offsetof(struct control, verdict)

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

static void bring_in(struct shared_globals *shared, const struct module_global *global,
		     unsigned generation, enum access_kind access)
{
	if (global->key_count)
		transfer_array_in(shared, global, generation, access);
	else
		transfer_scalar_in(shared, global, generation, access);
}

struct needs {
	bool cut, journal;
	uint64_t taken; /* bits of the generation */
};

static struct needs needs_of(const struct shared_globals *shared,
			     const struct module_program *program)
{
	struct needs needs = { 0 };
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		needs.cut |= has_generations(global) || global->journal != MODULE_NONE;
		if (access->kind == ACCESS_TAKE)
			needs.taken |= UINT64_C(1) << global->generation_bit;
		else
			needs.journal |= global->journal != MODULE_NONE;
	}
	return needs;
}

bool sharing_cuts(const struct shared_globals *shared, const struct module_program *program)
{
	return shared->is_live && needs_of(shared, program).cut;
}

/* exit(), errors and cut strings go to a copy of the control block. */
static void begin_tentative_run(struct shared_globals *shared)
{
	shared->control_before = ARENA_NEW(shared->arena, struct control);
	shared->host->control = ARENA_NEW(shared->arena, struct control);
	memcpy(shared->control_before, shared->maps->control, HANDLER_CONTROL_SIZE);
	memcpy(shared->host->control, shared->control_before, HANDLER_CONTROL_SIZE);
	interpreter_mark(shared->interpreter);
	shared->is_tentative = true;
}

static void add_differences(uint64_t *totals, const uint64_t *before, const uint64_t *after,
			    size_t count)
{
	for (size_t index = 0; index < count; index++)
		if (after[index] != before[index])
			__atomic_add_fetch(&totals[index], after[index] - before[index],
					   __ATOMIC_SEQ_CST);
}

static void end_tentative_run(struct shared_globals *shared, bool stands)
{
	struct control *control = shared->maps->control;
	const struct control *before = shared->control_before, *after = shared->host->control;
	shared->host->control = control;
	shared->is_tentative = false;
	interpreter_unmark(shared->interpreter, !stands);
	if (!stands)
		return;
	add_differences(control->counters, before->counters, after->counters, COUNTER_COUNT);
	add_differences(control->cuts, before->cuts, after->cuts, ARRAY_LENGTH(control->cuts));
	if (after->exit_requested)
		__atomic_store_n(&control->exit_requested, 1, __ATOMIC_SEQ_CST);
	if (before->running && !after->running)
		__atomic_store_n(&control->running, 0, __ATOMIC_SEQ_CST);
}

void sharing_enter(struct shared_globals *shared, const struct module_program *program,
		   unsigned attempt)
{
	if (!shared->is_live || !program->accesses.count)
		return;
	const struct module *module = shared->maps->module;
	shared->arena = arena_create();
	shared->fetched = arena_array(shared->arena, module->globals.count, sizeof(struct fetched));
	struct needs needs = needs_of(shared, program);
	if (needs.cut) {
		enum hold hold = attempt < FIRST_FIRM_ATTEMPT ? HOLD_WISHED : HOLD_FIRM;
		cut_begin(shared, needs.taken, attempt ? hold : HOLD_NONE);
		if (!needs.journal)
			cut_end(shared);
		drain_collected(shared, true, !(shared->maps->control->generation & 1));
	}
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		if (access->kind == ACCESS_TAKE)
			bring_in(shared, global, !generation_in_use(shared, global), ACCESS_TAKE);
		else if (global->sharing == SHARING_RESIDENT)
			snapshot_global(shared, access);
	}
	shared->scalars_before = arena_copy(shared->arena, interpreter_globals(shared->interpreter),
					    interpreter_scalars_size(shared->interpreter));
	if (needs.journal)
		begin_tentative_run(shared);
}

/* What a handler has taken cannot be given back, so its run stands in any case. */
static bool settle(struct shared_globals *shared, const struct module_program *program)
{
	bool stands = commit_changes(shared, program);
	if (!stands && needs_of(shared, program).taken) {
		__atomic_add_fetch(&shared->maps->control->counters[COUNTER_TORN_REPORTS], 1,
				   __ATOMIC_RELAXED);
		stands = true;
	}
	end_tentative_run(shared, stands);
	cut_end(shared);
	return stands;
}

/* A word that the handler changes without a journal is all that it shares. */
static void change_in_place(struct shared_globals *shared, const struct module_global *global)
{
	add_differences(
		(uint64_t *)(shared->maps->kernel_globals + global->offset),
		(const uint64_t *)(shared->scalars_before + global->offset),
		(const uint64_t *)(interpreter_globals(shared->interpreter) + global->offset),
		global->value_size / sizeof(uint64_t));
}

bool sharing_leave(struct shared_globals *shared, const struct module_program *program)
{
	if (!shared->arena)
		return true;
	bool stands = !shared->is_tentative || settle(shared, program);
	VECTOR_EACH (access, program->accesses) {
		const struct module_global *global = global_of(shared, access);
		if (stands && access->kind == ACCESS_WRITE && global->sharing == SHARING_RESIDENT &&
		    global->journal == MODULE_NONE && shared->maps->kernel_globals)
			change_in_place(shared, global);
		if (stands)
			order_keep(shared, access->global);
	}
	arena_destroy(shared->arena);
	shared->arena = NULL;
	shared->fetched = NULL;
	return stands;
}

void sharing_publish(struct shared_globals *shared)
{
	const struct maps *maps = shared->maps;
	if (!module_runs_in_kernel(maps->module))
		return;
	if (maps->kernel_globals)
		memcpy(maps->kernel_globals, interpreter_globals(shared->interpreter),
		       interpreter_scalars_size(shared->interpreter));
	VECTOR_EACH (global, maps->module->globals)
		if (global->sharing == SHARING_RESIDENT && global->key_count)
			transfer_array_out(shared, global, generation_in_use(shared, global));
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
	VECTOR_EACH (global, shared->maps->module->globals)
		if (global->sharing == SHARING_RESIDENT)
			bring_in(shared, global, generation_in_use(shared, global), ACCESS_READ);
	shared->is_live = false;
}
