/* sharing.c - how each global passes between the kernel and the interpreter, and which handlers
 * must lock.  A handler has to appear atomic, and does so without a lock as long as all it does is
 *   - add to or overwrite what no kernel handler reads,
 *   - read what does not change while events run,
 *   - use elements that belong to its own thread, and
 *   - make one access, which the hardware makes atomic, to anything else: as long as no handler
 * needs a lock for that, or the access is a read and cannot catch another handler halfway. */
#include "translator/analysis/effects.h"
#include "translator/analysis/uses.h"
#include "translator/place/passes.h"

struct tally {
	unsigned kernel_kinds, thread_keys;
	unsigned interpreter_kinds; /* at any time */
	unsigned concurrent_kinds;  /* the interpreter's, while events run; a take is left out */
	bool is_taken;
	bool has_middle_states;      /* a handler that writes it makes another write too */
	bool is_written_with_others; /* or uses anything else that is exposed */
	bool has_lone_reader;
	const char *contention; /* why it needs a lock, or NULL */
	size_t group;           /* union-find over the globals that share a lock */
};

struct sharing_pass {
	struct translation *translation;
	struct tally *tallies;             /* by global */
	struct use_list *uses;             /* by handler */
	const struct use **unlocked_reads; /* by handler: the read, if any, that needs no lock */
	int generation_bits;
};

static struct tally *tally_of(const struct sharing_pass *pass, const struct variable *global)
{
	return &pass->tallies[global->plan->index];
}

static bool is_word(const struct variable *global)
{
	return !global->key_count && global->type == TYPE_LONG;
}

static bool runs_alone(const struct handler *handler)
{
	return handler->site->context->runs_alone;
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
		if (function->body && !function->plan->cycle && function->plan->height < 8 &&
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

static void choose_sharing(struct variable *global, const struct tally *tally)
{
	/* Two places that each evict their oldest agree only if one of them does the inserting. */
	bool can_collect = !global->wraps || !(tally->interpreter_kinds & (USE_ADD | USE_STORE));
	if (!tally->kernel_kinds)
		global->plan->sharing = SHARING_PRIVATE;
	else if (tally->kernel_kinds == USE_ADD && can_collect)
		global->plan->sharing = SHARING_ACCUMULATED;
	else if (tally->kernel_kinds == USE_STORE && global->key_count && can_collect)
		global->plan->sharing = SHARING_OVERWRITTEN;
	else
		global->plan->sharing = SHARING_RESIDENT;
	global->plan->is_thread_keyed = global->key_count && tally->thread_keys;
}

static enum access_kind choose_access(struct sharing_pass *pass, struct handler *handler,
				      const struct use *use)
{
	struct variable_plan *plan = use->global->plan;
	if (plan->sharing != SHARING_RESIDENT)
		plan->generation_bit = 0;
	if (!(use->kinds & USE_WRITES))
		return ACCESS_READ;
	if (use->kinds == USE_ADD && plan->sharing == SHARING_RESIDENT && is_word(use->global))
		return ACCESS_ADD;
	bool needs_bit = use->global->key_count && plan->generation_bit == MODULE_NONE;
	if (plan->sharing != SHARING_RESIDENT || (needs_bit && pass->generation_bits == 63) ||
	    !leaves_empty(pass->translation, handler->body, use->global, false))
		return ACCESS_WRITE;
	if (needs_bit)
		plan->generation_bit = ++pass->generation_bits;
	return ACCESS_TAKE;
}

static void list_accesses(struct sharing_pass *pass, struct handler *handler, struct use_list uses)
{
	VECTOR_EACH (use, uses) {
		if (use->global->plan->sharing == SHARING_PRIVATE)
			continue;
		enum access_kind kind = choose_access(pass, handler, use);
		VECTOR_PUSH(pass->translation->arena, handler->plan->accesses,
			    (struct module_access){ use->global->plan->index, kind });
		if (kind == ACCESS_TAKE)
			tally_of(pass, use->global)->is_taken = true;
		else if (kind == ACCESS_ADD) /* as atomic as a kernel handler's */
			tally_of(pass, use->global)->kernel_kinds |= USE_ADD;
		else
			tally_of(pass, use->global)->concurrent_kinds |= use->kinds;
	}
}

/* Whether one handler can see it change under another's hands. */
static bool is_exposed(const struct sharing_pass *pass, const struct variable *global)
{
	const struct tally *tally = tally_of(pass, global);
	if (global->plan->sharing != SHARING_RESIDENT)
		return false;
	if (tally->concurrent_kinds & USE_WRITES)
		return true;
	return !global->plan->is_thread_keyed &&
	       (tally->kernel_kinds & USE_WRITES || tally->is_taken);
}

/* Returns why even a single access to an exposed GLOBAL is not atomic, or NULL. */
static const char *inherent_contention(const struct variable *global, const struct tally *tally)
{
	bool interpreter_writes = tally->concurrent_kinds & USE_WRITES || tally->is_taken;
	if (global->type != TYPE_LONG)
		return "its value is more than one word";
	if (interpreter_writes && (global->key_count || tally->kernel_kinds & USE_WRITES))
		return "the interpreter changes it too";
	if (global->wraps || tally->kernel_kinds & (USE_DELETE | USE_SCAN))
		return "its elements are deleted or scanned while others use them";
	return NULL;
}

static bool is_snapshot(const struct use *use)
{
	return use->kinds == USE_READ && is_word(use->global);
}

/* Adds up a handler's accesses to what is exposed. */
static struct use exposure(const struct sharing_pass *pass, struct use_list uses)
{
	struct use total = { 0 };
	VECTOR_EACH (use, uses) {
		if (!is_exposed(pass, use->global))
			continue;
		total.global = use->global;
		total.kinds |= use->kinds;
		total.steps += is_snapshot(use) ? 1 : use->steps;
		total.writes += use->writes;
	}
	return total;
}

/* One read is atomic if every writer takes effect in one write, whatever else that one does. */
static bool is_one_read(const struct sharing_pass *pass, const struct use *use)
{
	const struct tally *tally = tally_of(pass, use->global);
	return use->steps == 1 && use->kinds == USE_READ && use->global->type == TYPE_LONG &&
	       !tally->has_middle_states &&
	       !(use->global->key_count && tally->concurrent_kinds & USE_WRITES);
}

/* Returns a handler's only access to what is exposed, if that is such a read. */
static const struct use *find_lone_read(const struct sharing_pass *pass, struct use_list uses)
{
	struct use total = exposure(pass, uses);
	const struct use *use = total.steps == 1 ? find_use(uses, total.global) : NULL;
	return use && is_one_read(pass, use) ? use : NULL;
}

static void find_contention(struct sharing_pass *pass, struct use_list uses)
{
	struct use total = exposure(pass, uses);
	VECTOR_EACH (use, uses) {
		struct tally *tally = tally_of(pass, use->global);
		tally->has_middle_states |= use->writes && total.writes > 1;
		tally->is_written_with_others |= use->writes && total.steps > use->steps;
		if (tally->contention || !is_exposed(pass, use->global))
			continue;
		tally->contention = inherent_contention(use->global, tally);
		if (!tally->contention && total.steps > 1)
			tally->contention =
				"a handler uses it in one of several steps on shared data";
	}
}

static size_t group_of(const struct sharing_pass *pass, size_t index)
{
	while (pass->tallies[index].group != index)
		index = pass->tallies[index].group =
			pass->tallies[pass->tallies[index].group].group;
	return index;
}

/* A handler that holds its lock may also read, once, a global that others only ever change on its
 * own, such as the target set: the handler takes effect at the moment of that read.  Nobody may
 * then read without a lock what it writes, which comes a moment later. */
static const struct use *find_side_read(const struct sharing_pass *pass, struct use_list uses)
{
	const struct use *found = NULL;
	unsigned contended = 0;
	VECTOR_EACH (use, uses) {
		const struct tally *tally = tally_of(pass, use->global);
		if (use->writes && tally->has_lone_reader)
			return NULL;
		contended += tally->contention != NULL;
		if (!found && tally->contention && is_one_read(pass, use) &&
		    !tally->is_written_with_others && !tally->is_taken &&
		    !(tally->concurrent_kinds & USE_WRITES))
			found = use;
	}
	return contended > 1 ? found : NULL;
}

static bool is_under_lock(const struct sharing_pass *pass, size_t handler, const struct use *use)
{
	return tally_of(pass, use->global)->contention && use != pass->unlocked_reads[handler];
}

static const struct use *first_under_lock(const struct sharing_pass *pass, size_t handler)
{
	VECTOR_EACH (use, pass->uses[handler])
		if (is_under_lock(pass, handler, use))
			return use;
	return NULL;
}

/* A handler takes one lock at most, so there is no order of locks to get wrong. */
static void join_groups(const struct sharing_pass *pass, size_t handler)
{
	const struct use *first = first_under_lock(pass, handler);
	VECTOR_EACH (use, pass->uses[handler])
		if (is_under_lock(pass, handler, use))
			pass->tallies[group_of(pass, use->global->plan->index)].group =
				group_of(pass, first->global->plan->index);
}

static void find_unlocked_reads(const struct sharing_pass *pass)
{
	struct handler_list handlers = pass->translation->plan->handlers;
	for (size_t index = 0; index < handlers.count; index++) {
		const struct use *read = find_lone_read(pass, pass->uses[index]);
		if (!read || handlers.items[index]->plan->side != SIDE_KERNEL)
			continue;
		pass->unlocked_reads[index] = read;
		tally_of(pass, read->global)->has_lone_reader = true;
	}
	for (size_t index = 0; index < handlers.count; index++)
		if (!pass->unlocked_reads[index] &&
		    handlers.items[index]->plan->side == SIDE_KERNEL)
			pass->unlocked_reads[index] = find_side_read(pass, pass->uses[index]);
}

static void protect(const struct sharing_pass *pass, size_t index)
{
	struct translation *translation = pass->translation;
	struct handler *handler = translation->plan->handlers.items[index];
	const struct use *contended = first_under_lock(pass, index);
	if (pass->unlocked_reads[index]) {
		struct variable *global = pass->unlocked_reads[index]->global;
		global->plan->is_read_unlocked =
			global->wraps || tally_of(pass, global)->kernel_kinds & USE_DELETE;
	}
	handler->plan->lock = contended ? contended->global->plan->lock : MODULE_NONE;
	if (handler->plan->side != SIDE_KERNEL)
		return;
	VECTOR_EACH (use, pass->uses[index])
		if (is_snapshot(use) && is_exposed(pass, use->global) &&
		    !tally_of(pass, use->global)->contention)
			VECTOR_PUSH(translation->arena, handler->plan->snapshots, use->global);
	if (contended)
		insert_lock(translation, handler->body);
}

static void take_tally(struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	for (size_t index = 0; index < translation->globals.count; index++) {
		struct variable_plan *plan = translation->globals.items[index]->plan;
		plan->index = index;
		plan->lock = plan->generation_bit = MODULE_NONE;
		pass->tallies[index] = (struct tally){ .thread_keys = ~0U, .group = index };
	}
	for (size_t index = 0; index < translation->plan->handlers.count; index++) {
		struct handler *handler = translation->plan->handlers.items[index];
		pass->uses[index] = collect_uses(translation, handler->body);
		VECTOR_EACH (use, pass->uses[index]) {
			struct tally *tally = tally_of(pass, use->global);
			if (handler->plan->side == SIDE_KERNEL) {
				if (use->kinds & USE_SORT) {
					use->kinds |= USE_STORE;
					use->writes += 2;
				}
				tally->kernel_kinds |= use->kinds;
				tally->thread_keys &= use->thread_keys;
			} else {
				tally->interpreter_kinds |= use->kinds;
			}
		}
	}
}

static void number_locks(const struct sharing_pass *pass)
{
	struct variable_list globals = pass->translation->globals;
	for (size_t index = 0; index < globals.count; index++) {
		if (!pass->tallies[index].contention)
			continue;
		struct variable_plan *leader = globals.items[group_of(pass, index)]->plan;
		if (leader->lock == MODULE_NONE)
			leader->lock = (int)pass->translation->plan->lock_count++;
		globals.items[index]->plan->lock = leader->lock;
	}
}

/* The runtime cannot take every stripe.  A take needs none, and a copy of a single array of numbers
 * can show no half of an update. */
static void find_stripable_locks(const struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	struct plan *plan = translation->plan;
	plan->is_striped = arena_array(translation->arena, plan->lock_count, sizeof(bool));
	memset(plan->is_striped, true, plan->lock_count);
	unsigned *members = arena_array(translation->arena, plan->lock_count, sizeof(*members));
	VECTOR_EACH (global, translation->globals)
		if ((*global)->plan->lock != MODULE_NONE)
			members[(*global)->plan->lock]++;
	VECTOR_EACH (item, translation->globals) {
		const struct variable *global = *item;
		const struct tally *tally = tally_of(pass, global);
		int lock = global->plan->lock;
		if (lock != MODULE_NONE &&
		    (!global->key_count || tally->kernel_kinds & USE_SCAN ||
		     tally->concurrent_kinds & USE_WRITES ||
		     (tally->concurrent_kinds && (members[lock] > 1 || global->type != TYPE_LONG))))
			plan->is_striped[lock] = false;
	}
}

static void stripe_locks(const struct sharing_pass *pass)
{
	struct plan *plan = pass->translation->plan;
	find_stripable_locks(pass);
	VECTOR_EACH (item, plan->handlers) {
		struct handler_plan *handler = (*item)->plan;
		if (handler->side == SIDE_KERNEL && handler->lock != MODULE_NONE &&
		    plan->is_striped[handler->lock]) {
			handler->stripe = hash_single_key(pass->translation, *item);
			plan->is_striped[handler->lock] = handler->stripe;
		}
	}
	VECTOR_EACH (item, plan->handlers) {
		struct handler_plan *handler = (*item)->plan;
		if (handler->lock == MODULE_NONE || !plan->is_striped[handler->lock])
			handler->stripe = NULL;
		else if (handler->side == SIDE_INTERPRETER)
			handler->lock = MODULE_NONE;
	}
}

static void explain_lock(const struct sharing_pass *pass, size_t index)
{
	const struct handler *handler = pass->translation->plan->handlers.items[index];
	const struct use *contended = first_under_lock(pass, index);
	if (handler->plan->lock != MODULE_NONE && handler->plan->side == SIDE_KERNEL)
		fprintf(stderr, "probe %s takes a lock for %s'%s': %s\n", handler->site->point,
			handler->plan->stripe ? "one key of " : "", contended->global->name,
			tally_of(pass, contended->global)->contention);
}

void share_globals(struct translation *translation)
{
	struct handler_list handlers = translation->plan->handlers;
	struct sharing_pass pass = {
		.translation = translation,
		.tallies = arena_array(translation->arena, translation->globals.count,
				       sizeof(struct tally)),
		.uses = arena_array(translation->arena, handlers.count, sizeof(struct use_list)),
		.unlocked_reads = arena_array(translation->arena, handlers.count, sizeof(void *)),
	};
	take_tally(&pass);
	VECTOR_EACH (global, translation->globals)
		choose_sharing(*global, tally_of(&pass, *global));

	for (size_t index = 0; index < handlers.count; index++) {
		if (runs_alone(handlers.items[index]))
			pass.uses[index].count = 0;
		if (handlers.items[index]->plan->side == SIDE_INTERPRETER)
			list_accesses(&pass, handlers.items[index], pass.uses[index]);
	}
	for (size_t index = 0; index < handlers.count; index++)
		if (handlers.items[index]->plan->side == SIDE_KERNEL)
			find_contention(&pass, pass.uses[index]);
	find_unlocked_reads(&pass);
	for (size_t index = 0; index < handlers.count; index++)
		join_groups(&pass, index);
	number_locks(&pass);
	for (size_t index = 0; index < handlers.count; index++)
		protect(&pass, index);
	stripe_locks(&pass);
	for (size_t index = 0; translation->settings->verbosity >= 2 && index < handlers.count;
	     index++)
		explain_lock(&pass, index);
}
