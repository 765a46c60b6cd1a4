/* sharing.c - where each global is kept, and how interpreted handlers reach it while events run.
 * Such a handler takes effect at a cut.  It finds each global as it was then, in one of these ways:
 *   - kernel handlers only collect changes to it, and go on in another generation;
 *   - it ends by clearing the global, so they can go on in an empty generation too;
 *   - they keep a journal, which also tells whether its own changes come too late. */
#include "translator/place/sharing.h"

#include "common/module/protocol.h"
#include "translator/analysis/effects.h"
#include "translator/place/passes.h"

static const struct probe_context commit_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.runs_alone = true,
};

static void list_sharers(struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	VECTOR_EACH (item, translation->plan->handlers) {
		struct handler *handler = *item;
		unsigned effects =
			statement_effects(translation, handler->body, handler->plan->side);
		struct sharer sharer = { handler, collect_uses(translation, handler->body),
					 .shows = effects & EFFECT_SHOWS };
		handler->plan->lock = MODULE_NONE;
		handler->plan->takes_ending = handler->plan->side == SIDE_KERNEL &&
					      effects & EFFECT_EXITS &&
					      effects & (EFFECT_CHANGES_STATE | EFFECT_SENDS);
		if (handler->plan->side == SIDE_KERNEL)
			VECTOR_PUSH(translation->arena, pass->in_kernel, sharer);
		else if (!handler->site->context->runs_alone)
			VECTOR_PUSH(translation->arena, pass->interpreted, sharer);
	}
}

/* It stamps every element anew. */
static void count_sort_as_write(struct use *use)
{
	if (use->kinds & USE_SORT) {
		use->kinds |= USE_STORE;
		use->writes += 2;
	}
}

static void take_tally(const struct sharing_pass *pass)
{
	struct arena *arena = pass->translation->arena;
	VECTOR_EACH (sharer, pass->in_kernel) {
		VECTOR_EACH (use, sharer->uses) {
			struct tally *tally = tally_of(pass, use->global);
			count_sort_as_write(use);
			tally->kernel_kinds |= use->kinds;
			tally->thread_keys &= use->thread_keys;
			VECTOR_PUSH(arena, tally->kernel_users, (struct user){ sharer, use });
		}
	}
	VECTOR_EACH (sharer, pass->interpreted) {
		VECTOR_EACH (use, sharer->uses) {
			struct tally *tally = tally_of(pass, use->global);
			if (tally->kernel_kinds & USE_LOOP)
				count_sort_as_write(use);
			tally->interpreted_kinds |= use->kinds;
		}
	}
}

/* The interpreter's own copy serves for what does not change while events run. */
static void keep_shared_uses(const struct sharing_pass *pass, struct sharer *sharer)
{
	size_t kept = 0;
	VECTOR_EACH (use, sharer->uses) {
		struct tally *tally = tally_of(pass, use->global);
		if (!tally->kernel_kinds ||
		    !((tally->kernel_kinds | tally->interpreted_kinds) & USE_WRITES))
			continue;
		sharer->uses.items[kept] = *use;
		VECTOR_PUSH(pass->translation->arena, tally->interpreted_users,
			    (struct user){ sharer, &sharer->uses.items[kept++] });
	}
	sharer->uses.count = kept;
}

static void choose_storage(const struct sharing_pass *pass, const struct variable *global)
{
	const struct tally *tally = tally_of(pass, global);
	struct variable_plan *plan = global->plan;
	/* What a wrapping array evicts depends on all that is in it. */
	bool can_collect = !global->wraps && !pass->translation->settings->unoptimized;
	if (!tally->kernel_kinds)
		plan->sharing = SHARING_PRIVATE;
	else if (tally->kernel_kinds == USE_ADD && can_collect)
		plan->sharing = SHARING_ACCUMULATED;
	else if (tally->kernel_kinds == USE_STORE && global->key_count && can_collect)
		plan->sharing = SHARING_OVERWRITTEN;
	else
		plan->sharing = SHARING_RESIDENT;
	if (plan->sharing != SHARING_RESIDENT && tally->interpreted_users.count)
		plan->generation_bit = 0;
}

static bool is_clearing(const struct statement *statement, const struct variable *global)
{
	const struct expression *place = statement->expression;
	if (statement->kind == STATEMENT_EXPRESSION && place->kind == EXPRESSION_ASSIGN &&
	    place->operation == OPERATOR_NONE) {
		const struct expression *value = place->operands.items[1];
		if (!is_empty_literal(value) && (value->kind != EXPRESSION_NUMBER || value->number))
			return false;
		place = place->operands.items[0];
	} else if (statement->kind != STATEMENT_DELETE) {
		return false;
	}
	return place->kind == EXPRESSION_VARIABLE && place->variable == global;
}

/* Whether GLOBAL is sure to be empty after STATEMENT, given whether it is before. */
static bool leaves_empty(struct translation *translation, struct statement *statement,
			 const struct variable *global, bool is_empty)
{
	if (is_clearing(statement, global))
		return true;
	if (statement->kind == STATEMENT_EXPRESSION &&
	    statement->expression->kind == EXPRESSION_CALL) {
		const struct function *function = statement->expression->function;
		if (!function->plan->cycle && function->plan->height < 8 &&
		    !statement->expression->operands.count)
			statement = function->body;
	}
	if (statement->kind == STATEMENT_BLOCK &&
	    !(statement_effects(translation, statement, SIDE_INTERPRETER) & EFFECT_LEAVES)) {
		VECTOR_EACH (child, statement->statements)
			is_empty = leaves_empty(translation, *child, global, is_empty);
		return is_empty;
	}
	if (!is_empty)
		return false;
	const struct use *use = find_use(collect_uses(translation, statement), global);
	return !use || !(use->kinds & USE_WRITES);
}

/* Whether any handler can look at the globals after an error. */
static bool outlives_errors(struct translation *translation)
{
	if (translation->settings->suppress_handler_errors || translation->settings->limits.errors)
		return true;
	VECTOR_EACH (handler, translation->plan->handlers)
		if ((*handler)->site->context->follows_errors &&
		    statement_effects(translation, (*handler)->body, SIDE_INTERPRETER) &
			    EFFECT_USES_GLOBALS)
			return true;
	return false;
}

static bool is_resident(const struct use *use)
{
	return use->global->plan->sharing == SHARING_RESIDENT;
}

/* Whether kernel handlers may use GLOBAL in a way that its journal cannot hold; see note_use(). */
static bool can_spoil_journal(const struct sharing_pass *pass, const struct variable *global)
{
	const struct tally *tally = tally_of(pass, global);
	if (tally->interpreted_kinds & USE_WRITES)
		return global->wraps || tally->kernel_kinds & USE_SCAN;
	return tally->kernel_kinds & USE_SCAN && tally->kernel_kinds & (USE_DELETE | USE_SORT);
}

/* What was taken cannot be given back.  So the handler must be sure to get to its end, and must
 * never have to start again: it changes nothing else in the kernel, and its journals hold. */
static bool can_take(const struct sharing_pass *pass, const struct sharer *sharer, int free_bits)
{
	struct translation *translation = pass->translation;
	struct statement *body = sharer->handler->body;
	unsigned effects = statement_effects(translation, body, SIDE_INTERPRETER);
	if (translation->settings->unoptimized || effects & EFFECT_ABORTS ||
	    (effects & EFFECT_RAISES && outlives_errors(translation)))
		return false;
	VECTOR_EACH (use, sharer->uses) {
		if (!is_resident(use))
			continue;
		if (!(use->kinds & USE_WRITES) && can_spoil_journal(pass, use->global))
			return false;
		if (use->kinds & USE_WRITES &&
		    (--free_bits < 0 || !leaves_empty(translation, body, use->global, false)))
			return false;
	}
	return true;
}

static void list_accesses(const struct sharing_pass *pass, const struct sharer *sharer,
			  int *generation_bits)
{
	bool takes = can_take(pass, sharer, GENERATION_BITS - *generation_bits);
	VECTOR_EACH (use, sharer->uses) {
		struct variable_plan *plan = use->global->plan;
		struct module_access access = { plan->index,
						.kind = use->writes ? ACCESS_WRITE : ACCESS_READ };
		if (is_resident(use) && use->writes && takes) {
			access.kind = ACCESS_TAKE;
			if (plan->generation_bit == MODULE_NONE)
				plan->generation_bit = (*generation_bits)++;
		} else if (is_resident(use)) {
			plan->is_watched = true;
			plan->is_rewritten |= use->writes != 0;
			access.is_by_element = use->global->key_count && !(use->kinds & USE_SCAN) &&
					       !(use->global->wraps && use->writes);
		}
		VECTOR_PUSH(pass->translation->arena, sharer->handler->plan->accesses, access);
	}
}

static uint64_t most_changes(const struct translation *translation, const struct use *use)
{
	if (!use->global->key_count)
		return 1;
	/* Each element may be deleted, stored, and put in its place. */
	return (use->kinds & USE_SORT ? 3 : 2) *
	       (use->writes == 1 ? 1 : (uint64_t)array_capacity(translation, use->global));
}

static void plan_commit(struct translation *translation, const struct sharer *sharer)
{
	struct handler *handler = sharer->handler;
	for (size_t index = 0; index < sharer->uses.count; index++)
		if (handler->plan->accesses.items[index].kind == ACCESS_WRITE &&
		    sharer->uses.items[index].global->plan->is_watched)
			handler->plan->most_changes +=
				most_changes(translation, &sharer->uses.items[index]);
	if (!handler->plan->most_changes)
		return;

	struct builder builder = { translation->arena, handler->location };
	struct handler *commit = handler->plan->commit = ARENA_NEW(builder.arena, struct handler);
	commit->location = handler->location;
	commit->site = ARENA_NEW(builder.arena, struct site);
	*commit->site = (struct site){
		.context = &commit_context,
		.point = arena_printf(builder.arena, "commit of %s", handler->site->point),
		.selector = EVERY_SELECTOR,
	};
	commit->body = build_statement(builder, STATEMENT_COMMIT, NULL);
	commit->body->rest = handler;
	commit->plan = ARENA_NEW(builder.arena, struct handler_plan);
	*commit->plan = (struct handler_plan){ .side = SIDE_KERNEL, .lock = MODULE_NONE };
	VECTOR_PUSH(builder.arena, commit->plan->rows, commit->site);
}

static void plan_entry(const struct plan *plan, struct sharer *sharer)
{
	const struct probe_context *context = sharer->handler->site->context;
	unsigned *entry = &sharer->handler->plan->entry;
	VECTOR_EACH (use, sharer->uses) {
		const struct variable_plan *global = use->global->plan;
		sharer->is_reported |= global->is_watched || global->generation_bit != MODULE_NONE;
		*entry |= global->is_watched ? ENTRY_YIELDS : 0;
	}
	*entry |= ((sharer->is_reported || sharer->shows) && plan->counts_handlers ? ENTRY_COUNTED
										   : 0) |
		  (context->is_synchronous ? ENTRY_IN_TASK : 0) |
		  (context->is_synchronous && context->in_user_space ? ENTRY_PREEMPTIBLE : 0);
}

/* The kernel's own wait for running programs can serve for a cut without journals.  That costs
 * handlers nothing, but takes some tens of milliseconds. */
static bool cuts_often(const struct sharer *sharer)
{
	const uint64_t shortest_period = 100000000;
	uint64_t period = sharer->handler->site->event.period;
	if (VECTOR_ANY(use, sharer->uses, use->global->plan->generation_bit != MODULE_NONE))
		return period && period < shortest_period;
	return false;
}

static void plan_interpreter(const struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	int generation_bits = 1;
	VECTOR_EACH (sharer, pass->interpreted)
		list_accesses(pass, sharer, &generation_bits);
	VECTOR_EACH (global, translation->globals) {
		struct variable_plan *plan = (*global)->plan;
		if (plan->is_watched && open_to_interpreter(pass, *global))
			plan->is_watched = plan->is_rewritten = false;
		translation->plan->counts_handlers |= plan->is_watched;
		translation->plan->has_cuts |=
			plan->is_watched || plan->generation_bit != MODULE_NONE;
	}
	VECTOR_EACH (sharer, pass->interpreted) {
		plan_commit(translation, sharer);
		translation->plan->counts_handlers |= cuts_often(sharer);
	}
}

void share_globals(struct translation *translation)
{
	struct variable_list globals = translation->globals;
	struct sharing_pass pass = {
		.translation = translation,
		.tallies = arena_array(translation->arena, globals.count, sizeof(struct tally)),
	};
	for (size_t index = 0; index < globals.count; index++) {
		struct variable_plan *plan = globals.items[index]->plan;
		plan->index = index;
		plan->lock = plan->generation_bit = MODULE_NONE;
		pass.tallies[index] = (struct tally){ .thread_keys = ~0U, .group = index };
	}
	list_sharers(&pass);
	take_tally(&pass);
	VECTOR_EACH (sharer, pass.interpreted)
		keep_shared_uses(&pass, sharer);
	VECTOR_EACH (global, globals)
		choose_storage(&pass, *global);
	plan_interpreter(&pass);
	VECTOR_EACH (sharer, pass.in_kernel)
		plan_entry(translation->plan, sharer);
	choose_locks(&pass);
}
