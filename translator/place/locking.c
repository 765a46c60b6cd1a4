/* locking.c - where a handler takes its lock: as late as it can, so that events which a filter
 * turns away never do. */
#include "translator/analysis/uses.h"
#include "translator/place/passes.h"

static bool has_locked(struct use_list uses)
{
	VECTOR_EACH (use, uses)
		if (use->global->plan->lock != MODULE_NONE)
			return true;
	return false;
}

static bool needs_lock(struct translation *translation, struct expression *expression)
{
	return has_locked(collect_expression_uses(translation, expression));
}

/* Turns `if (a && b)` into `if (a) if (b)`, until the outer test needs no lock or is simple. */
static void separate_filter(struct translation *translation, struct statement *test)
{
	struct builder builder = { translation->arena, test->location };
	while (!test->alternative && test->expression->kind == EXPRESSION_BINARY &&
	       test->expression->operation == OPERATOR_AND &&
	       needs_lock(translation, test->expression)) {
		struct expression *const *operands = test->expression->operands.items;
		test->body = build_if(builder, operands[1], test->body, NULL);
		test->expression = operands[0];
	}
}

bool insert_lock(struct translation *translation, struct statement *statement)
{
	if (!statement)
		return false;
	if (statement->kind == STATEMENT_BLOCK) {
		VECTOR_EACH (child, statement->statements)
			if (insert_lock(translation, *child))
				return true;
		return false;
	}
	if (statement->kind == STATEMENT_IF)
		separate_filter(translation, statement);
	if (statement->kind == STATEMENT_IF && !needs_lock(translation, statement->expression)) {
		bool first = insert_lock(translation, statement->body);
		return insert_lock(translation, statement->alternative) && first;
	}
	if (!has_locked(collect_uses(translation, statement)))
		return false;
	struct builder builder = { translation->arena, statement->location };
	*statement = *build_block(builder, build_statement(builder, STATEMENT_LOCK, NULL),
				  arena_copy(builder.arena, statement, sizeof(*statement)), NULL);
	return true;
}
