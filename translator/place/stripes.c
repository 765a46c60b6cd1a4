/* stripes.c - locks for one key instead of for whole arrays.
 * Handlers such as those that time a request, `started[$request]`, each touch one key only.  Those
 * with different keys need not wait for each other, and above all an interrupt need not be skipped
 * because the handler that it interrupted holds the lock.  So the lock becomes many words, and a
 * hash of the key picks one. */
#include "translator/analysis/effects.h"
#include "translator/analysis/uses.h"
#include "translator/place/passes.h"

struct key_search {
	struct translation *translation;
	int lock;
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
			search->is_single &= use->global->plan->lock != search->lock;
	} else if ((expression->kind == EXPRESSION_ELEMENT || expression->kind == EXPRESSION_IN) &&
		   expression->variable->plan->lock == search->lock) {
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

struct expression *hash_single_key(struct translation *translation, const struct handler *handler)
{
	struct key_search search = { translation, handler->plan->lock, .is_single = true };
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
		hash = build_binary(builder, OPERATOR_MULTIPLY,
				    hash ? build_binary(builder, OPERATOR_ADD, hash, term) : term,
				    build_number(builder, (int64_t)UINT64_C(0x9e3779b97f4a7c15)));
	}
	check_settled(&search, handler->body, &(bool){ false });
	if (!hash || !search.is_single || search.assignments)
		return NULL;
	return build_binary(builder, OPERATOR_SHIFT_RIGHT_LOGICAL, hash,
			    build_number(builder, 64 - LOCK_STRIPE_BITS));
}
