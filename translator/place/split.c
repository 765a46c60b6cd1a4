/* split.c - cuts a kernel handler where it reaches something that only the interpreter can do.
 * The kernel's part ends in a STATEMENT_SPLIT.  The rest, from that statement to the end of the
 * handler, becomes a handler of its own, and is sent the locals it needs.  A cut falls between
 * statements and outside loops. */
#include "translator/analysis/effects.h"
#include "translator/analysis/uses.h"
#include "translator/optimize/inline.h"
#include "translator/place/passes.h"

enum {
	DEEPEST_CALL = 4
};

/* The statements around the one at hand, innermost first. */
struct surrounding {
	const struct statement *statement;
	size_t next; /* in a block, the first child still to run */
	const struct surrounding *outer;
};

struct splitting {
	struct translation *translation;
	struct handler *handler;

	/* While a rest is made. */
	struct builder builder;
	struct handler *rest;
	struct statement *captures;
	struct table assigned, mentioned;
	bool is_settled;
};

static unsigned effects_of(const struct splitting *splitting, const struct statement *statement)
{
	return statement_effects(splitting->translation, statement, SIDE_KERNEL);
}

static bool needs_interpreter(const struct splitting *splitting, const struct statement *statement)
{
	return effects_of(splitting, statement) & EFFECT_NEEDS_INTERPRETER;
}

static struct statement *remainder_from(struct builder builder, const struct statement *first,
					const struct surrounding *surrounding)
{
	struct statement *rest = copy_statement(builder.arena, first);
	for (; surrounding; surrounding = surrounding->outer) {
		const struct statement *outer = surrounding->statement;
		if (outer->kind == STATEMENT_BLOCK) {
			rest = build_block(builder, rest, NULL);
			for (size_t index = surrounding->next; index < outer->statements.count;
			     index++)
				VECTOR_PUSH(builder.arena, rest->statements,
					    copy_statement(builder.arena,
							   outer->statements.items[index]));
		} else {
			struct statement shell = *outer;
			shell.body = NULL;
			struct statement *copy = copy_statement(builder.arena, &shell);
			copy->body = rest;
			rest = copy;
		}
	}
	return rest;
}

/* Opens up the calls that read what will be gone, so that those reads can be captured. */
static bool open_call(struct statement *statement, void *data)
{
	struct splitting *splitting = data;
	if (statement->kind == STATEMENT_EXPRESSION &&
	    effects_of(splitting, statement) & EFFECT_PERISHABLE)
		inline_call_statement(splitting->translation, splitting->handler, statement);
	return true;
}

static void note_assigned(const struct expression *place, void *data)
{
	struct splitting *splitting = data;
	*table_insert_pointer(splitting->builder.arena, &splitting->assigned, place->variable) =
		place->variable;
}

static bool check_settled(struct expression *expression, void *data)
{
	struct splitting *splitting = data;
	if (expression->kind == EXPRESSION_VARIABLE &&
	    table_find_pointer(&splitting->assigned, expression->variable))
		splitting->is_settled = false;
	return true;
}

static struct statement *assignment(struct builder builder, struct variable *local,
				    struct expression *value)
{
	return build_statement(builder, STATEMENT_EXPRESSION,
			       build_assignment(builder, build_variable(builder, local), value));
}

/* Has the kernel work out an expression that reads the task or memory, while they are as they were
 * at the event.  If that fails, the rest tries again, and raises the error at the proper point. */
static bool capture(struct expression *expression, void *data)
{
	struct splitting *splitting = data;
	struct translation *translation = splitting->translation;
	unsigned effects = expression_effects(translation, expression, SIDE_KERNEL);
	if (!(effects & EFFECT_PERISHABLE))
		return false;
	if (effects & (EFFECT_ACTS | EFFECT_USES_GLOBALS | EFFECT_ASSIGNS_LOCAL | EFFECT_VARIES |
		       EFFECT_KEEPS_STATE | EFFECT_NEEDS_INTERPRETER) ||
	    (expression->type != TYPE_LONG && expression->type != TYPE_STRING))
		return true;
	splitting->is_settled = true;
	visit_expression(expression, &(struct visitor){ check_settled, NULL, splitting });
	if (!splitting->is_settled)
		return true;

	struct builder builder = { translation->arena, expression->location };
	struct variable *value =
		add_handler_local(translation, splitting->handler, "captured", expression->type);
	struct statement *taking =
		assignment(builder, value, copy_expression(builder.arena, expression));
	struct expression *replacement = build_variable(builder, value);
	if (effects & EFFECT_RAISES) {
		struct variable *done =
			add_handler_local(translation, splitting->handler, "done", TYPE_LONG);
		struct statement *attempt = build_statement(builder, STATEMENT_TRY, NULL);
		attempt->body = build_block(
			builder, taking, assignment(builder, done, build_number(builder, 1)), NULL);
		attempt->alternative = build_block(builder, NULL);
		taking = attempt;
		replacement = build_expression(builder, EXPRESSION_CONDITIONAL, expression->type,
					       build_variable(builder, done), replacement,
					       copy_expression(builder.arena, expression), NULL);
	}
	VECTOR_PUSH(builder.arena, splitting->captures->statements, taking);
	*expression = *replacement;
	return false;
}

static bool list_local(struct expression *expression, void *data)
{
	struct splitting *splitting = data;
	if (expression->kind != EXPRESSION_VARIABLE || expression->variable->is_global)
		return true;
	void **place = table_insert_pointer(splitting->builder.arena, &splitting->mentioned,
					    expression->variable);
	if (!*place && splitting->rest)
		VECTOR_PUSH(splitting->builder.arena, splitting->rest->locals,
			    expression->variable);
	*place = expression->variable;
	return true;
}

static bool surely_exits(const struct splitting *splitting, const struct statement *statement,
			 unsigned depth)
{
	if (!statement || depth > DEEPEST_CALL)
		return false;
	if (statement->kind == STATEMENT_SCOPE)
		return surely_exits(splitting, statement->body, depth);
	VECTOR_EACH (child, statement->statements) {
		if (surely_exits(splitting, *child, depth))
			return true;
		if (effects_of(splitting, *child) & EFFECT_LEAVES)
			return false;
	}
	if (statement->kind != STATEMENT_EXPRESSION)
		return false;
	const struct expression *call = statement->expression;
	if (call->kind == EXPRESSION_CALL)
		return surely_exits(splitting, call->function->body, depth + 1);
	return call->kind == EXPRESSION_INTRINSIC && (call->intrinsic->kind == INTRINSIC_EXIT ||
						      call->intrinsic->kind == INTRINSIC_ABORT);
}

/* Replaces AT with a split whose rest starts with FIRST. */
static void cut(struct splitting *splitting, struct statement *at, const struct statement *first,
		const struct surrounding *surrounding)
{
	struct translation *translation = splitting->translation;
	struct builder builder = { translation->arena, first->location };
	struct handler *rest = ARENA_NEW(builder.arena, struct handler);
	rest->location = splitting->handler->location;
	rest->site = splitting->handler->site;
	rest->body = remainder_from(builder, first, surrounding);
	rest->plan = ARENA_NEW(builder.arena, struct handler_plan);
	rest->plan->side = SIDE_INTERPRETER;
	rest->plan->rows = splitting->handler->plan->rows;
	rest->plan->is_rest = true;
	rest->plan->exits = surely_exits(splitting, rest->body, 0);
	VECTOR_PUSH(builder.arena, translation->plan->handlers, rest);

	splitting->builder = builder;
	splitting->rest = rest;
	splitting->captures = build_block(builder, NULL);
	splitting->assigned = splitting->mentioned = (struct table){ 0 };
	visit_statement(rest->body, &(struct visitor){ NULL, open_call, splitting });
	visit_assignments(rest->body, note_assigned, splitting);
	visit_statement(rest->body, &(struct visitor){ capture, NULL, splitting });
	visit_statement(rest->body, &(struct visitor){ list_local, NULL, splitting });

	struct statement *split = build_statement(builder, STATEMENT_SPLIT, NULL);
	split->rest = rest;
	*at = *build_block(builder, splitting->captures, split, NULL);
}

/* Returns the part of BRANCH from the statement where it is sure to be cut, or NULL. */
static struct statement *sure_remainder(const struct splitting *splitting, struct statement *branch)
{
	if (!needs_interpreter(splitting, branch) || branch->kind == STATEMENT_IF)
		return NULL;
	for (size_t index = 0; index < branch->statements.count; index++) {
		struct statement *child = branch->statements.items[index];
		if (!needs_interpreter(splitting, child))
			continue;
		struct statement *inner = sure_remainder(splitting, child);
		struct surrounding surrounding = { branch, index + 1, NULL };
		struct builder builder = { splitting->translation->arena, child->location };
		return inner ? remainder_from(builder, inner, &surrounding) : NULL;
	}
	return branch;
}

/* Returns the global that STATEMENT deletes or sets to a literal, or NULL. */
static const struct variable *reset_by(const struct statement *statement)
{
	const struct expression *place = statement->expression;
	if (statement->kind == STATEMENT_EXPRESSION && place->kind == EXPRESSION_ASSIGN &&
	    place->operation == OPERATOR_NONE &&
	    place->operands.items[1]->kind == EXPRESSION_NUMBER)
		place = place->operands.items[0];
	else if (statement->kind != STATEMENT_DELETE)
		return NULL;
	return place->kind == EXPRESSION_VARIABLE && place->variable->is_global &&
			       !place->variable->key_count
		       ? place->variable
		       : NULL;
}

/* In `if (due) { report(); due = 0 }`, more events could pass the test before the interpreter has
 * cleared the flag.  So the kernel clears it, where that makes no difference to the report. */
static void reset_early(const struct splitting *splitting, struct use_list tested,
			struct statement *branch)
{
	struct statement **children = branch->statements.items;
	size_t first = 0;
	while (first < branch->statements.count && !needs_interpreter(splitting, children[first]))
		first++;
	for (size_t index = first; index < branch->statements.count; index++) {
		struct statement *child = children[index];
		if (effects_of(splitting, child) & EFFECT_LEAVES)
			return;
		const struct variable *flag = reset_by(child);
		struct statement passed = { STATEMENT_BLOCK,
					    .statements = { children + first, index - first, 0 } };
		if (!flag || !find_use(tested, flag) ||
		    find_use(collect_uses(splitting->translation, &passed), flag))
			continue;
		memmove(children + first + 1, children + first, (index - first) * sizeof(child));
		children[first++] = child;
	}
}

/* Where the rest still changes what was tested, it must start at the test, so that of the events
 * which pass meanwhile only the first goes on to report. */
static bool must_test_again(const struct splitting *splitting, struct expression *condition,
			    struct statement *branch)
{
	struct translation *translation = splitting->translation;
	struct statement *remainder = sure_remainder(splitting, branch);
	if (!remainder || surely_exits(splitting, remainder, 0))
		return false;
	struct use_list tested = collect_expression_uses(translation, condition);
	reset_early(splitting, tested, branch);
	if (expression_effects(translation, condition, SIDE_KERNEL) &
	    (EFFECT_ACTS | EFFECT_ASSIGNS_LOCAL))
		return false;
	struct use_list later = collect_uses(translation, sure_remainder(splitting, branch));
	VECTOR_EACH (use, tested) {
		const struct use *change = find_use(later, use->global);
		if (change && change->kinds & USE_WRITES)
			return true;
	}
	return false;
}

static bool split_statement(struct splitting *splitting, struct statement *statement,
			    const struct surrounding *surrounding);

static void split_choice(struct splitting *splitting, struct statement *choice,
			 const struct surrounding *surrounding)
{
	const struct statement *whole = copy_statement(splitting->translation->arena, choice);
	struct statement *branches[] = { choice->body, choice->alternative };
	for (size_t index = 0; index < 2 && branches[index]; index++) {
		if (must_test_again(splitting, choice->expression, branches[index]))
			cut(splitting, branches[index], whole, surrounding);
		else
			split_statement(splitting, branches[index], surrounding);
	}
}

/* Returns whether nothing after STATEMENT in its block is left to the kernel. */
static bool split_statement(struct splitting *splitting, struct statement *statement,
			    const struct surrounding *surrounding)
{
	if (!needs_interpreter(splitting, statement))
		return false;
	inline_call_statement(splitting->translation, splitting->handler, statement);
	struct surrounding inside = { statement, 0, surrounding };
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		while (inside.next < statement->statements.count) {
			if (split_statement(splitting, statement->statements.items[inside.next++],
					    &inside)) {
				statement->statements.count = inside.next;
				return true;
			}
		}
		return false;
	case STATEMENT_TRY:
	case STATEMENT_SCOPE:
		split_statement(splitting, statement->body, &inside);
		split_statement(splitting, statement->alternative, surrounding);
		return false;
	case STATEMENT_IF:
		if (expression_effects(splitting->translation, statement->expression, SIDE_KERNEL) &
		    EFFECT_NEEDS_INTERPRETER)
			break;
		split_choice(splitting, statement, surrounding);
		return false;
	default:
		break;
	}
	cut(splitting, statement, statement, surrounding);
	return true;
}

/* Lets a rest go on with the tokens and the match that the kernel's part has begun. */
static bool hand_over_kept(struct statement *split, void *data)
{
	struct splitting *splitting = data;
	struct handler *rest = split->rest;
	if (split->kind != STATEMENT_SPLIT ||
	    !(statement_effects(splitting->translation, rest->body, SIDE_INTERPRETER) &
	      EFFECT_KEEPS_STATE))
		return true;
	struct builder builder = { splitting->translation->arena, split->location };
	struct statement *sending = build_block(builder, NULL);
	struct expression *parts[KEPT_PART_COUNT];
	for (int part = 0; part < KEPT_PART_COUNT; part++) {
		struct variable *local = add_handler_local(splitting->translation,
							   splitting->handler, "kept", TYPE_STRING);
		struct expression *value =
			build_intrinsic(builder, "kept_part", build_number(builder, part), NULL);
		VECTOR_PUSH(builder.arena, sending->statements, assignment(builder, local, value));
		VECTOR_PUSH(builder.arena, rest->locals, local);
		parts[part] = build_variable(builder, local);
	}
	VECTOR_PUSH(builder.arena, sending->statements,
		    arena_copy(builder.arena, split, sizeof(*split)));
	*split = *sending;
	struct expression *restoring =
		build_intrinsic(builder, "restore_kept", parts[0], parts[1], parts[2], NULL);
	rest->body = build_block(builder, build_statement(builder, STATEMENT_EXPRESSION, restoring),
				 rest->body, NULL);
	return false;
}

void split_handlers(struct translation *translation)
{
	struct handler_list *handlers = &translation->plan->handlers;
	for (size_t index = 0, count = handlers->count; index < count; index++) {
		struct handler *handler = handlers->items[index];
		if (handler->plan->side != SIDE_KERNEL)
			continue;
		size_t first_rest = handlers->count;
		struct splitting splitting = { .translation = translation, .handler = handler };
		split_statement(&splitting, handler->body, NULL);
		if (first_rest == handlers->count)
			continue;

		if (effects_of(&splitting, handler->body) & EFFECT_KEEPS_STATE)
			visit_statement(handler->body,
					&(struct visitor){ NULL, hand_over_kept, &splitting });

		/* A rest is sent the locals that the kernel's part also mentions. */
		splitting.rest = NULL;
		splitting.mentioned = (struct table){ 0 };
		visit_statement(handler->body, &(struct visitor){ list_local, NULL, &splitting });
		for (; first_rest < handlers->count; first_rest++) {
			struct handler *rest = handlers->items[first_rest];
			VECTOR_EACH (local, rest->locals)
				if (table_find_pointer(&splitting.mentioned, *local))
					VECTOR_PUSH(translation->arena, rest->plan->arguments,
						    *local);
		}
	}
}
