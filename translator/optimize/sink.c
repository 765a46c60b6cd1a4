/* sink.c - moves an alias's assignments past the filter that a handler starts with.
 * In `probe syscall.* { if (pid() == target()) println(argstr) }` the prologue would otherwise
 * spell out every call on the machine.  Only what a tapset wrote is moved, and only past statements
 * that change nothing, so the script cannot tell. */
#include "translator/optimize/sink.h"

#include "translator/analysis/effects.h"

enum {
	/* What an assignment must not do, and what it may not be moved past. */
	PINNING = EFFECT_ACTS | EFFECT_USES_GLOBALS | EFFECT_VARIES | EFFECT_READS_NAMES |
		  EFFECT_KEEPS_STATE | EFFECT_ASSIGNS_LOCAL,
	BLOCKING = EFFECT_ACTS | EFFECT_READS_NAMES,
};

/* Whether other code depends on its order with one assignment. */
struct clash {
	const struct variable *assigned;
	struct variable_list inputs;
	struct arena *arena;
	bool found;
};

static bool note_input(struct expression *expression, void *data)
{
	struct clash *clash = data;
	if (expression->kind == EXPRESSION_VARIABLE)
		VECTOR_PUSH(clash->arena, clash->inputs, expression->variable);
	return true;
}

/* Reading an input would be harmless, but few filters read one. */
static bool note_clash(struct expression *expression, void *data)
{
	struct clash *clash = data;
	if (expression->kind != EXPRESSION_VARIABLE)
		return !clash->found;
	clash->found |= expression->variable == clash->assigned;
	VECTOR_EACH (input, clash->inputs)
		clash->found |= expression->variable == *input;
	return false;
}

static bool statement_clashes(struct clash clash, struct statement *statement)
{
	visit_statement(statement, &(struct visitor){ note_clash, NULL, &clash });
	return clash.found;
}

static bool expression_clashes(struct clash clash, struct expression *expression)
{
	visit_expression(expression, &(struct visitor){ note_clash, NULL, &clash });
	return clash.found;
}

static bool can_move(const struct translation *translation, const struct statement *statement)
{
	const struct expression *assignment = statement->expression;
	if (statement->kind != STATEMENT_EXPRESSION || assignment->kind != EXPRESSION_ASSIGN ||
	    assignment->operation != OPERATOR_NONE || !statement->location ||
	    !statement->location->source || !statement->location->source->is_library)
		return false;
	const struct expression *place = assignment->operands.items[0];
	return place->kind == EXPRESSION_VARIABLE && !place->variable->is_global &&
	       !(expression_effects(translation, assignment->operands.items[1], SIDE_KERNEL) &
		 PINNING);
}

/* Whether only the body of the `if` at INDEX has a use for the assignment. */
static bool belongs_inside(const struct translation *translation, struct clash clash,
			   struct statement_list list, size_t index)
{
	struct statement *test = list.items[index];
	if (test->kind != STATEMENT_IF || expression_clashes(clash, test->expression) ||
	    expression_effects(translation, test->expression, SIDE_KERNEL) & BLOCKING ||
	    statement_effects(translation, test, SIDE_KERNEL) & EFFECT_READS_NAMES)
		return false;
	clash.inputs.count = 0;
	if (statement_clashes(clash, test->alternative))
		return false;
	while (++index < list.count)
		if (statement_clashes(clash, list.items[index]))
			return false;
	return true;
}

static void flatten(struct arena *arena, struct statement *statement, struct statement_list *list)
{
	if (statement->kind != STATEMENT_BLOCK)
		VECTOR_PUSH(arena, *list, statement);
	else
		VECTOR_EACH (child, statement->statements)
			flatten(arena, *child, list);
}

/* Returns a block of FIRST, which may be NULL, and then STATEMENT, with no block directly in it. */
static struct statement *flat_block(struct arena *arena, struct statement *first,
				    struct statement *statement)
{
	struct statement *block =
		build_block((struct builder){ arena, statement->location }, first, NULL);
	flatten(arena, statement, &block->statements);
	return block;
}

static bool is_filter(const struct translation *translation, const struct statement *statement)
{
	return statement->kind == STATEMENT_IF &&
	       statement_effects(translation, statement, SIDE_KERNEL) & EFFECT_LEAVES;
}

/* Moves the assignment at FROM, a statement of BLOCK, to just after the last filter that it can
 * pass, or into an `if`.  A value that is still needed afterwards keeps it out of one. */
static void sink(const struct translation *translation, struct statement *block, size_t from)
{
	struct statement_list *list = &block->statements;
	struct statement *moved = list->items[from];
	struct clash clash = { .assigned = moved->expression->operands.items[0]->variable,
			       .arena = translation->arena };
	visit_expression(moved->expression->operands.items[1],
			 &(struct visitor){ note_input, NULL, &clash });

	size_t next = from + 1, last_filter = from;
	for (; next < list->count && !statement_clashes(clash, list->items[next]) &&
	       !(statement_effects(translation, list->items[next], SIDE_KERNEL) & BLOCKING);
	     next++)
		if (is_filter(translation, list->items[next]))
			last_filter = next;

	if (next == list->count || !belongs_inside(translation, clash, *list, next)) {
		memmove(list->items + from, list->items + from + 1,
			(last_filter - from) * sizeof(moved));
		list->items[last_filter] = moved;
		return;
	}
	struct statement *test = list->items[next];
	memmove(list->items + from, list->items + from + 1, (--list->count - from) * sizeof(moved));
	test->body = flat_block(translation->arena, moved, test->body);
	sink(translation, test->body, 0);
}

void sink_prologues(struct translation *translation)
{
	VECTOR_EACH (item, translation->plan->handlers) {
		struct handler *handler = *item;
		if (handler->plan->side != SIDE_KERNEL)
			continue;
		handler->body = flat_block(translation->arena, NULL, handler->body);
		for (size_t index = handler->body->statements.count; index--;)
			if (can_move(translation, handler->body->statements.items[index]))
				sink(translation, handler->body, index);
	}
}
