/* exclusion.c - which kernel handlers lock, so that each takes effect at one instant.
 *
 * Every access to a global is one of three things.  It commutes with whatever may run at the same
 * time.  Or it is hidden, by a lock that the handler holds to its end.  Or it is open: a single
 * atomic step that others can see without the lock.  A handler with at most one open step, which
 * it makes while it holds its lock, takes effect at that step.
 *
 * All that does not commute starts out hidden, which is what -u keeps.  Accesses are then opened
 * one global at a time, wherever every handler still has at most one open step. */
#include "translator/place/sharing.h"

static bool may_relax(const struct sharing_pass *pass)
{
	return !pass->translation->settings->unoptimized;
}

/* Handlers that only the thread's own code sets off never overlap, and idle tasks have none. */
static bool is_thread_keyed(const struct sharing_pass *pass, const struct variable *global)
{
	const struct tally *tally = tally_of(pass, global);
	VECTOR_EACH (user, tally->kernel_users)
		if (!user->sharer->handler->site->context->is_synchronous)
			return false;
	return global->key_count && tally->thread_keys && may_relax(pass);
}

static bool commutes(const struct sharing_pass *pass, const struct variable *global)
{
	/* A loop closes the holes that a commit has left in the roster. */
	unsigned changes = USE_WRITES | (global->plan->is_rewritten ? USE_LOOP : 0);
	return global->plan->sharing == SHARING_ACCUMULATED || global->plan->is_thread_keyed ||
	       !(tally_of(pass, global)->kernel_kinds & changes);
}

static bool has_one_open_step(const struct sharing_pass *pass, const struct sharer *sharer)
{
	unsigned steps = 0;
	VECTOR_EACH (use, sharer->uses) {
		const struct tally *tally = tally_of(pass, use->global);
		if (tally->is_open || use->global == sharer->open_read)
			steps += use->steps;
		else if (tally->has_open_writes)
			steps += use->writes;
	}
	return steps <= 1;
}

/* Sets FLAG, of GLOBAL's tally, unless that gives a handler a second open step. */
static bool try_opening(const struct sharing_pass *pass, const struct variable *global, bool *flag)
{
	if (*flag)
		return true;
	*flag = true;
	VECTOR_EACH (user, tally_of(pass, global)->kernel_users)
		*flag = *flag && has_one_open_step(pass, user->sharer);
	return *flag;
}

bool open_to_interpreter(const struct sharing_pass *pass, const struct variable *global)
{
	struct tally *tally = tally_of(pass, global);
	bool is_stored = tally->interpreted_kinds & USE_WRITES;
	if (!may_relax(pass) || !is_word(global) || global->plan->generation_bit != MODULE_NONE ||
	    (is_stored && tally->kernel_kinds & USE_WRITES))
		return false;
	VECTOR_EACH (interpreted, tally->interpreted_users) {
		if (is_stored && !interpreted->use->writes)
			continue;
		if (interpreted->sharer->uses.count > 1)
			return false;
		VECTOR_EACH (user, tally->kernel_users)
			if (user->sharer->shows && interpreted->sharer->shows)
				return false;
	}
	return try_opening(pass, global, is_stored ? &tally->is_open : &tally->has_open_writes);
}

/* Reading the clock for a message, or the generation, is a step too.  It shows which of two
 * handlers came first, so it must agree with their accesses to GLOBAL; but generations of GLOBAL
 * keep those on either side of a cut apart. */
static bool shows_order(const struct sharer *first, const struct sharer *second,
			const struct variable *global)
{
	if (global->plan->generation_bit != MODULE_NONE && !global->plan->is_watched)
		return first->shows && second->shows;
	return (first->shows || first->is_reported) && (second->shows || second->is_reported);
}

static bool shows_order_to_writer(const struct sharing_pass *pass, const struct sharer *sharer,
				  const struct variable *global)
{
	return VECTOR_ANY(user, tally_of(pass, global)->kernel_users,
			  user->use->writes && shows_order(sharer, user->sharer, global));
}

/* The kernel reuses a deleted element at once, so its value may be another key's by the time it is
 * read.  Storing a string replaces the element. */
static bool is_atomic_read(const struct sharing_pass *pass, const struct use *use)
{
	const struct variable *global = use->global;
	return use->kinds == USE_READ && !global->wraps &&
	       (!use->reads_value || (global->type == TYPE_LONG &&
				      !(tally_of(pass, global)->kernel_kinds & USE_DELETE)));
}

static void open_one_read(const struct sharing_pass *pass, struct sharer *sharer)
{
	VECTOR_EACH (use, sharer->uses) {
		struct tally *tally = tally_of(pass, use->global);
		if (!tally->is_locked || !is_atomic_read(pass, use) ||
		    shows_order_to_writer(pass, sharer, use->global))
			continue;
		sharer->open_read = use->global;
		if (has_one_open_step(pass, sharer) &&
		    try_opening(pass, use->global, &tally->has_open_writes))
			return;
		sharer->open_read = NULL;
	}
}

static void open_whole_global(const struct sharing_pass *pass, const struct variable *global)
{
	struct tally *tally = tally_of(pass, global);
	if (!tally->is_locked || global->wraps || tally->kernel_kinds & (USE_DELETE | USE_SCAN) ||
	    (global->type != TYPE_LONG && global->plan->sharing != SHARING_OVERWRITTEN))
		return;
	VECTOR_EACH (user, tally->kernel_users)
		if (shows_order_to_writer(pass, user->sharer, global))
			return;
	tally->is_locked = !try_opening(pass, global, &tally->is_open);
}

/* An addition inserts a missing element first, and changes it then. */
static bool has_atomic_writes(const struct sharing_pass *pass, const struct use *use)
{
	const struct variable *global = use->global;
	if (!global->key_count)
		return global->type == TYPE_LONG;
	return !global->wraps && global->type != TYPE_STATISTIC &&
	       (use->steps == 1 || !(tally_of(pass, global)->kernel_kinds & USE_ADD));
}

static bool needs_lock(const struct sharing_pass *pass, const struct sharer *sharer,
		       const struct use *use)
{
	return tally_of(pass, use->global)->is_locked && use->global != sharer->open_read;
}

/* The kernel starts no handler of a perf event while another is running on the CPU. */
static bool is_for_samples_alone(const struct sharing_pass *pass, const struct variable *global)
{
	return !VECTOR_ANY(user, tally_of(pass, global)->kernel_users,
			   user->sharer->handler->site->context->program_type !=
				   BPF_PROG_TYPE_PERF_EVENT);
}

static bool shares_with_holder(const struct sharing_pass *pass, const struct sharer *sharer,
			       const struct use *use)
{
	return needs_lock(pass, sharer, use) && !is_for_samples_alone(pass, use->global);
}

/* An interrupt cannot wait for the handler that it has interrupted, but neither need it if it only
 * reads what they share: the holder stands still, before or after its one open write.  The lock
 * tells whether a cut has come between the two. */
static void allow_peeking(const struct sharing_pass *pass, const struct sharer *sharer)
{
	VECTOR_EACH (use, sharer->uses) {
		if (!shares_with_holder(pass, sharer, use))
			continue;
		if (use->kinds != USE_READ || !has_atomic_writes(pass, use))
			return;
		VECTOR_EACH (user, tally_of(pass, use->global)->kernel_users)
			if (user->use->writes && user->sharer->shows && sharer->shows)
				return;
	}
	VECTOR_EACH (use, sharer->uses)
		if (shares_with_holder(pass, sharer, use) &&
		    !try_opening(pass, use->global, &tally_of(pass, use->global)->has_open_writes))
			return;
	sharer->handler->plan->entry |= ENTRY_MAY_PEEK;
}

static void relax(const struct sharing_pass *pass)
{
	VECTOR_EACH (sharer, pass->in_kernel)
		open_one_read(pass, sharer);
	VECTOR_EACH (global, pass->translation->globals)
		open_whole_global(pass, *global);
	VECTOR_EACH (sharer, pass->in_kernel)
		if (!sharer->handler->site->context->is_synchronous)
			allow_peeking(pass, sharer);
}

static size_t group_of(const struct sharing_pass *pass, size_t index)
{
	while (pass->tallies[index].group != index)
		index = pass->tallies[index].group =
			pass->tallies[pass->tallies[index].group].group;
	return index;
}

static const struct variable *first_locked(const struct sharing_pass *pass,
					   const struct sharer *sharer)
{
	VECTOR_EACH (use, sharer->uses)
		if (needs_lock(pass, sharer, use))
			return use->global;
	return NULL;
}

/* A handler takes one lock at most, so there is no order of locks to get wrong. */
static void join_groups(const struct sharing_pass *pass, const struct sharer *sharer)
{
	const struct variable *first = first_locked(pass, sharer);
	VECTOR_EACH (use, sharer->uses)
		if (needs_lock(pass, sharer, use))
			pass->tallies[group_of(pass, use->global->plan->index)].group =
				group_of(pass, first->plan->index);
}

static void number_locks(const struct sharing_pass *pass)
{
	struct variable_list globals = pass->translation->globals;
	for (size_t index = 0; index < globals.count; index++) {
		if (!pass->tallies[index].is_locked)
			continue;
		struct variable_plan *leader = globals.items[group_of(pass, index)]->plan;
		if (leader->lock == MODULE_NONE)
			leader->lock = (int)pass->translation->plan->lock_count++;
		globals.items[index]->plan->lock = leader->lock;
	}
}

/* Most arrays that may wrap never do.  Until then, their accesses commute as any array's would. */
static void find_dormant_locks(const struct sharing_pass *pass)
{
	struct plan *plan = pass->translation->plan;
	plan->is_dormant = arena_array(pass->translation->arena, plan->lock_count, sizeof(bool));
	memset(plan->is_dormant, may_relax(pass), plan->lock_count);
	VECTOR_EACH (item, pass->translation->globals) {
		const struct variable *global = *item;
		if (global->plan->lock != MODULE_NONE)
			plan->is_dormant[global->plan->lock] &=
				global->wraps && (tally_of(pass, global)->kernel_kinds == USE_ADD ||
						  is_thread_keyed(pass, global));
	}
}

static void explain_locks(const struct sharing_pass *pass, const struct sharer *sharer)
{
	const struct handler *handler = sharer->handler;
	if (handler->plan->takes_ending)
		fprintf(stderr, "probe %s takes a lock for exit()\n", handler->site->point);
	if (!first_locked(pass, sharer))
		return;
	const char *separator = handler->plan->stripe ? "one key of " : "";
	fprintf(stderr, "probe %s takes a lock for ", handler->site->point);
	VECTOR_EACH (use, sharer->uses) {
		if (needs_lock(pass, sharer, use)) {
			fprintf(stderr, "%s'%s'", separator, use->global->name);
			separator = ", ";
		}
	}
	fputs(pass->translation->plan->is_dormant[handler->plan->lock] ? ", once full\n" : "\n",
	      stderr);
}

void choose_locks(const struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	VECTOR_EACH (global, translation->globals) {
		(*global)->plan->is_thread_keyed =
			!(*global)->wraps && is_thread_keyed(pass, *global);
		tally_of(pass, *global)->is_locked = !commutes(pass, *global);
	}
	if (may_relax(pass))
		relax(pass);
	VECTOR_EACH (sharer, pass->in_kernel)
		join_groups(pass, sharer);
	number_locks(pass);
	find_dormant_locks(pass);
	VECTOR_EACH (sharer, pass->in_kernel) {
		const struct variable *first = first_locked(pass, sharer);
		sharer->handler->plan->lock = first ? first->plan->lock : MODULE_NONE;
		if (takes_turn(sharer->handler->plan))
			insert_locks(pass, sharer);
	}
	stripe_locks(pass);
	if (translation->settings->verbosity >= 2)
		VECTOR_EACH (sharer, pass->in_kernel)
			explain_locks(pass, sharer);
}
