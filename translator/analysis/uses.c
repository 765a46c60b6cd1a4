/* uses.c - which globals a piece of the script touches, and how. */
#include "translator/analysis/uses.h"

#include "translator/analysis/calls.h"
#include "translator/analysis/values.h"

struct collection {
	struct arena *arena;
	struct use_list uses;
	struct table indexes; /* from a global to its place in `uses`, plus one */
	struct function_list pending;
	unsigned mark;
	bool repeats; /* what is being walked may run more than once */
};

static void collect(struct collection *collection, struct expression *expression, bool is_read);

static struct use *use_of(struct collection *collection, struct variable *global)
{
	void **place = table_insert_pointer(collection->arena, &collection->indexes, global);
	if (!*place) {
		VECTOR_PUSH(collection->arena, collection->uses,
			    (struct use){ .global = global, .thread_keys = ~0U });
		*place = arena_copy(collection->arena, &collection->uses.count, sizeof(size_t));
	}
	return &collection->uses.items[*(size_t *)*place - 1];
}

static void note(struct collection *collection, struct expression *place, unsigned kinds,
		 unsigned steps)
{
	struct variable *global = place->variable;
	if (!global->is_global)
		return;
	unsigned thread_keys = 0;
	for (size_t index = 0; index < place->operands.count; index++) {
		struct expression *key = place->operands.items[index];
		collect(collection, key, true);
		thread_keys |= (unsigned)is_thread_id(key) << index;
		if (key->kind == EXPRESSION_WILDCARD)
			kinds |= USE_SCAN;
	}
	if (global->key_count && !place->operands.count)
		kinds |= USE_SCAN;

	struct use *use = use_of(collection, global);
	use->kinds |= kinds;
	use->reads_value |= kinds & USE_READ && place->kind != EXPRESSION_IN;
	use->steps += collection->repeats ? 2 : steps;
	if (kinds & USE_WRITES)
		use->writes += collection->repeats || kinds & USE_SCAN ? 2 : steps;
	use->thread_keys &= thread_keys;
}

static void note_call(struct collection *collection, struct function *function)
{
	struct function_plan *plan = function->plan;
	if (plan->mark != collection->mark) {
		plan->mark = collection->mark;
		plan->visits = 0;
	}
	/* Two walks are enough to show that its accesses are more than one. */
	for (unsigned walks = collection->repeats ? 2 : 1; walks && plan->visits < 2; walks--) {
		plan->visits++;
		VECTOR_PUSH(collection->arena, collection->pending, function);
	}
}

static void note_update(struct collection *collection, struct expression *update, bool is_read)
{
	struct expression *place = update->operands.items[0];
	switch (update->operation) {
	case OPERATOR_NONE:
		note(collection, place, USE_STORE, 1);
		break;
	case OPERATOR_ACCUMULATE:
		note(collection, place, USE_ADD, 1);
		break;
	case OPERATOR_ADD:
	case OPERATOR_SUBTRACT:
		note(collection, place, USE_ADD | (is_read ? USE_READ : 0), 1);
		break;
	default:
		note(collection, place, USE_READ | USE_STORE, 2);
	}
	if (update->kind == EXPRESSION_ASSIGN)
		collect(collection, update->operands.items[1], true);
}

/* The code generator decides the same way whether an expression's value is read. */
static void collect(struct collection *collection, struct expression *expression, bool is_read)
{
	if (!expression)
		return;
	struct expression **operands = expression->operands.items;
	switch (expression->kind) {
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
	case EXPRESSION_IN:
		note(collection, expression, USE_READ, 1);
		return;
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		note_update(collection, expression, is_read);
		return;
	case EXPRESSION_CONDITIONAL:
		for (size_t index = 0; index < 3; index++)
			collect(collection, operands[index], is_read || index == 0);
		return;
	case EXPRESSION_SITE_VALUE:
		return;
	case EXPRESSION_EXTRACT:
		operands[0]->variable->plan->extractors |= 1U << expression->extractor;
		break;
	case EXPRESSION_CALL:
		note_call(collection, expression->function);
		break;
	default:
		break;
	}
	VECTOR_EACH (operand, expression->operands)
		collect(collection, *operand, true);
}

static void note_foreach(struct collection *collection, const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	VECTOR_EACH (key, loop->keys)
		note(collection, *key, USE_STORE, 2);
	if (loop->value)
		note(collection, loop->value, USE_STORE, 2);
	if (statement->expression->kind == EXPRESSION_HISTOGRAM)
		return;
	note(collection, statement->expression,
	     USE_SCAN | USE_LOOP | (loop->sort_direction ? USE_SORT : 0), 2);
	/* Even a slice goes by the order of the whole array, which is no thread's own. */
	use_of(collection, statement->expression->variable)->thread_keys = 0;
	statement->expression->variable->plan->is_iterated = true;
	statement->expression->variable->plan->extractors |= 1U << loop->sort_extractor;
}

static void collect_statement(struct collection *collection, struct statement *statement);

static struct use *copy_uses(const struct collection *collection, size_t *count)
{
	*count = collection->uses.count;
	return *count ? arena_copy(collection->arena, collection->uses.items,
				   *count * sizeof(struct use))
		      : NULL;
}

/* Only one of the two runs, so their accesses do not add up. */
static void collect_branches(struct collection *collection, struct statement *choice)
{
	size_t before_count, first_count;
	const struct use *before = copy_uses(collection, &before_count);
	collect_statement(collection, choice->body);
	const struct use *first = copy_uses(collection, &first_count);
	for (size_t index = 0; index < first_count; index++) {
		struct use *use = &collection->uses.items[index];
		use->steps = index < before_count ? before[index].steps : 0;
		use->writes = index < before_count ? before[index].writes : 0;
	}
	collect_statement(collection, choice->alternative);
	for (size_t index = 0; index < first_count; index++) {
		struct use *use = &collection->uses.items[index];
		use->steps = MAX(first[index].steps, use->steps);
		use->writes = MAX(first[index].writes, use->writes);
	}
}

static void collect_statement(struct collection *collection, struct statement *statement)
{
	if (!statement)
		return;
	bool repeated = collection->repeats;
	collect(collection, statement->initial, false);
	collection->repeats |= statement->kind == STATEMENT_LOOP || statement->loop;
	if (statement->loop)
		note_foreach(collection, statement);

	struct expression *expression = statement->expression;
	if (statement->kind == STATEMENT_DELETE) {
		const struct variable *variable = expression->variable;
		bool is_plain = !variable->key_count && variable->type != TYPE_STATISTIC;
		note(collection, expression, is_plain ? USE_STORE : USE_DELETE, 1);
	} else if (statement->kind == STATEMENT_TRY && expression) {
		note(collection, expression, USE_STORE, 1);
	} else {
		collect(collection, expression, statement->kind != STATEMENT_EXPRESSION);
	}
	collect(collection, statement->step, statement->kind == STATEMENT_FOREACH);
	if (statement->kind == STATEMENT_IF && statement->alternative) {
		collect_branches(collection, statement);
	} else {
		collect_statement(collection, statement->body);
		collect_statement(collection, statement->alternative);
	}
	VECTOR_EACH (child, statement->statements)
		collect_statement(collection, *child);
	collection->repeats = repeated;
}

struct use_list collect_uses(struct translation *translation, struct statement *statement)
{
	struct collection collection = { .arena = translation->arena,
					 .mark = ++translation->plan->marks };
	collect_statement(&collection, statement);
	while (collection.pending.count) {
		struct function *function = collection.pending.items[--collection.pending.count];
		if (!((function->plan->effects[SIDE_KERNEL] |
		       function->plan->effects[SIDE_INTERPRETER]) &
		      EFFECT_USES_GLOBALS))
			continue;
		collect_statement(&collection, function->body);
		if (function->next_overload && goes_to_next_overload(function))
			note_call(&collection, function->next_overload);
	}
	return collection.uses;
}

struct use_list collect_expression_uses(struct translation *translation,
					struct expression *expression)
{
	return collect_uses(translation,
			    &(struct statement){ .kind = STATEMENT_IF, .expression = expression });
}

const struct use *find_use(struct use_list uses, const struct variable *global)
{
	return VECTOR_FIND(use, uses, use->global == global);
}

struct assignment_visitor {
	void (*visit)(const struct expression *place, void *data);
	void *data;
};

static bool find_assignment(struct expression *expression, void *data)
{
	const struct assignment_visitor *visitor = data;
	if (expression->kind == EXPRESSION_ASSIGN || expression->kind == EXPRESSION_PRE_INCREMENT ||
	    expression->kind == EXPRESSION_POST_INCREMENT)
		visitor->visit(expression->operands.items[0], visitor->data);
	return true;
}

static bool find_binding(struct statement *statement, void *data)
{
	const struct assignment_visitor *visitor = data;
	if (statement->expression &&
	    (statement->kind == STATEMENT_TRY || statement->kind == STATEMENT_DELETE))
		visitor->visit(statement->expression, visitor->data);
	if (!statement->loop)
		return true;
	if (statement->loop->value)
		visitor->visit(statement->loop->value, visitor->data);
	VECTOR_EACH (key, statement->loop->keys)
		visitor->visit(*key, visitor->data);
	return true;
}

void visit_assignments(struct statement *statement,
		       void (*visit)(const struct expression *place, void *data), void *data)
{
	visit_statement(statement,
			&(struct visitor){ find_assignment, find_binding,
					   &(struct assignment_visitor){ visit, data } });
}
