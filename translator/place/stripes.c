/* stripes.c - locks for one key instead of for whole arrays.
 * Handlers such as those that time a request, `started[$request]`, each touch one key only.  Those
 * with different keys need not wait for each other, and above all an interrupt need not be skipped
 * because the handler that it interrupted holds the lock.  So the lock becomes many words, and a
 * hash of the key picks one. */
#include "translator/analysis/effects.h"
#include "translator/place/sharing.h"

struct key_search {
	struct translation *translation;
	const struct sharer *sharer;
	const struct expression *element; /* the first access */
	bool is_single;

	struct variable_list inputs; /* the locals in the keys */
	unsigned assignments;        /* to those */
};

static bool same_expression(const struct expression *a, const struct expression *b);

static bool same_operands(const struct expression *a, const struct expression *b)
{
	if (a->operands.count != b->operands.count)
		return false;
	for (size_t index = 0; index < a->operands.count; index++)
		if (!same_expression(a->operands.items[index], b->operands.items[index]))
			return false;
	return true;
}

static bool same_expression(const struct expression *a, const struct expression *b)
{
	if (a->kind != b->kind || a->operation != b->operation || !same_operands(a, b))
		return false;
	switch (a->kind) {
	case EXPRESSION_NUMBER:
		return a->number == b->number;
	case EXPRESSION_STRING:
		return strcmp(a->text, b->text) == 0;
	case EXPRESSION_VARIABLE:
		return a->variable == b->variable;
	case EXPRESSION_CALL:
		return a->function == b->function;
	case EXPRESSION_INTRINSIC:
		return a->intrinsic == b->intrinsic;
	default:
		return a->kind == EXPRESSION_UNARY || a->kind == EXPRESSION_BINARY;
	}
}

static bool compare_access(struct expression *expression, void *data)
{
	struct key_search *search = data;
	if (expression->kind == EXPRESSION_CALL) {
		struct use_list uses = collect_expression_uses(search->translation, expression);
		VECTOR_EACH (use, uses)
			search->is_single &= !is_under_lock(search->sharer, use->global);
	} else if ((expression->kind == EXPRESSION_ELEMENT || expression->kind == EXPRESSION_IN) &&
		   is_under_lock(search->sharer, expression->variable)) {
		if (!search->element)
			search->element = expression;
		search->is_single &= same_operands(search->element, expression);
	}
	return search->is_single;
}

/* A key must come out the same each time: of locals, the event's registers and the task's ids. */
static bool note_input(struct expression *expression, void *data)
{
	struct key_search *search = data;
	unsigned steady = EFFECT_READS_TASK | EFFECT_NEEDS_REGISTERS;
	if (expression->kind == EXPRESSION_VARIABLE && !expression->variable->is_global)
		VECTOR_PUSH(search->translation->arena, search->inputs, expression->variable);
	else if (expression->kind == EXPRESSION_INTRINSIC)
		search->is_single &= !(expression->intrinsic->flags & ROUTINE_READS_MEMORY) &&
				     expression->intrinsic->flags & ROUTINE_READS_TASK &&
				     expression->intrinsic->kind != INTRINSIC_ROUTINE;
	else if (expression->kind == EXPRESSION_BINARY)
		search->is_single &= expression->operation != OPERATOR_DIVIDE &&
				     expression->operation != OPERATOR_MODULO;
	else if (expression->kind != EXPRESSION_UNARY)
		search->is_single &= !(
			expression_effects(search->translation, expression, SIDE_KERNEL) & ~steady);
	return true;
}

static void note_assignment(const struct expression *place, void *data)
{
	struct key_search *search = data;
	VECTOR_EACH (input, search->inputs)
		search->assignments += *input == place->variable;
}

/* Sets `is_locked` at the first lock; from there on, in source order, no input may be assigned. */
static void check_settled(struct key_search *search, struct statement *statement, bool *is_locked)
{
	if (!statement)
		return;
	*is_locked |= statement->kind == STATEMENT_LOCK;
	if (*is_locked) {
		visit_assignments(statement, note_assignment, search);
		return;
	}
	check_settled(search, statement->body, is_locked);
	check_settled(search, statement->alternative, is_locked);
	VECTOR_EACH (child, statement->statements)
		check_settled(search, *child, is_locked);
}

static struct expression *scatter(struct builder builder, struct expression *number)
{
	return build_with_number(builder, OPERATOR_MULTIPLY, number,
				 (int64_t)UINT64_C(0x9e3779b97f4a7c15));
}

/* If all that the handler does under its lock concerns one key, returns a hash of that. */
static struct expression *hash_single_key(struct translation *translation,
					  const struct sharer *sharer)
{
	const struct handler *handler = sharer->handler;
	struct key_search search = { translation, sharer, .is_single = true };
	visit_statement(handler->body, &(struct visitor){ compare_access, NULL, &search });
	if (!search.is_single || !search.element)
		return NULL;

	struct builder builder = { translation->arena, search.element->location };
	struct expression *hash = NULL;
	VECTOR_EACH (key, search.element->operands) {
		if ((*key)->type != TYPE_LONG)
			continue;
		visit_expression(*key, &(struct visitor){ note_input, NULL, &search });
		struct expression *term = copy_expression(builder.arena, *key);
		hash = scatter(builder,
			       hash ? build_binary(builder, OPERATOR_ADD, hash, term) : term);
	}
	check_settled(&search, handler->body, &(bool){ false });
	return search.is_single && !search.assignments ? hash : NULL;
}

/* Finds for each lock whether it guards only single elements, and only those of one thread. */
static void survey_locks(const struct sharing_pass *pass, bool *is_by_thread)
{
	struct plan *plan = pass->translation->plan;
	memset(plan->is_striped, !pass->translation->settings->unoptimized, plan->lock_count);
	memset(is_by_thread, true, plan->lock_count);
	VECTOR_EACH (global, pass->translation->globals) {
		const struct tally *tally = tally_of(pass, *global);
		int lock = (*global)->plan->lock;
		if (lock == MODULE_NONE)
			continue;
		plan->is_striped[lock] &= (*global)->key_count && !(*global)->wraps &&
					  !(tally->kernel_kinds & USE_SCAN);
		is_by_thread[lock] &= tally->thread_keys != 0;
	}
}

void stripe_locks(const struct sharing_pass *pass)
{
	struct translation *translation = pass->translation;
	struct plan *plan = translation->plan;
	plan->is_striped = arena_array(translation->arena, plan->lock_count, sizeof(bool));
	bool *is_by_thread = arena_array(translation->arena, plan->lock_count, sizeof(bool));
	survey_locks(pass, is_by_thread);
	VECTOR_EACH (sharer, pass->in_kernel) {
		struct handler_plan *handler = sharer->handler->plan;
		struct builder builder = { translation->arena, sharer->handler->location };
		if (handler->lock == MODULE_NONE || !plan->is_striped[handler->lock])
			continue;
		struct expression *hash =
			is_by_thread[handler->lock]
				? scatter(builder, build_intrinsic(builder, "thread_id", NULL))
				: hash_single_key(translation, sharer);
		plan->is_striped[handler->lock] = hash;
		if (hash)
			handler->stripe = build_with_number(builder, OPERATOR_SHIFT_RIGHT_LOGICAL,
							    hash, 64 - LOCK_STRIPE_BITS);
	}
	VECTOR_EACH (sharer, pass->in_kernel) {
		struct handler_plan *handler = sharer->handler->plan;
		if (handler->lock != MODULE_NONE && !plan->is_striped[handler->lock])
			handler->stripe = NULL;
	}
}
