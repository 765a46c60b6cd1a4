/* split.c - cuts a kernel handler where it needs the text of a stack or a name, if all that is left
 * of it is output.  User space knows more names than the kernel can, and needs no tables for them.
 * The kernel's part ends in a STATEMENT_SPLIT.  The rest becomes a handler of its own, and is sent
 * the locals it needs.  A cut falls between statements. */
#include "translator/analysis/effects.h"
#include "translator/analysis/uses.h"
#include "translator/optimize/inline.h"
#include "translator/place/passes.h"

enum {
	/* What another handler could notice, had it come later. */
	NOTICEABLE = EFFECT_CHANGES_STATE | EFFECT_USES_GLOBALS | EFFECT_ENDS_RUN | EFFECT_RAISES,
	/* What would come out otherwise. */
	FLEETING = EFFECT_PERISHABLE | EFFECT_VARIES,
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
	bool has_kept; /* the kernel's part may have begun tokens or a match */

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

static bool reads_names(const struct splitting *splitting, const struct statement *statement)
{
	return effects_of(splitting, statement) & EFFECT_READS_NAMES;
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
	if (statement->kind == STATEMENT_EXPRESSION && effects_of(splitting, statement) & FLEETING)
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

/* Has the kernel work out an expression that reads a clock, the task or memory. */
static bool capture(struct expression *expression, void *data)
{
	struct splitting *splitting = data;
	struct translation *translation = splitting->translation;
	unsigned effects = expression_effects(translation, expression, SIDE_KERNEL);
	if (!(effects & FLEETING))
		return false;
	if (effects & (NOTICEABLE | EFFECT_ACTS | EFFECT_ASSIGNS_LOCAL | EFFECT_KEEPS_STATE |
		       EFFECT_READS_NAMES) ||
	    (expression->type != TYPE_LONG && expression->type != TYPE_STRING))
		return true;
	splitting->is_settled = true;
	visit_expression(expression, &(struct visitor){ check_settled, NULL, splitting });
	if (!splitting->is_settled)
		return true;

	struct builder builder = { translation->arena, expression->location };
	struct variable *value =
		add_handler_local(translation, splitting->handler, "captured", expression->type);
	VECTOR_PUSH(builder.arena, splitting->captures->statements,
		    assignment(builder, value, copy_expression(builder.arena, expression)));
	*expression = *build_variable(builder, value);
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

/* The one rule for a split: no handler can tell when the rest runs, and neither can the rest. */
static bool is_output_alone(const struct splitting *splitting, const struct statement *rest)
{
	unsigned forbidden = NOTICEABLE | FLEETING | (splitting->has_kept ? EFFECT_KEEPS_STATE : 0);
	return !(statement_effects(splitting->translation, rest, SIDE_INTERPRETER) & forbidden);
}

/* Saves the copying, where no capture can help. */
static bool is_noticeable(const struct splitting *splitting, const struct statement *statement,
			  const struct surrounding *surrounding)
{
	const struct translation *translation = splitting->translation;
	if (statement_effects(translation, statement, SIDE_INTERPRETER) & NOTICEABLE)
		return true;
	for (; surrounding; surrounding = surrounding->outer) {
		struct statement_list later = surrounding->statement->statements;
		for (size_t index = surrounding->next; index < later.count; index++)
			if (statement_effects(translation, later.items[index], SIDE_INTERPRETER) &
			    NOTICEABLE)
				return true;
	}
	return false;
}

/* Replaces AT with a split whose rest starts there, if that is output alone. */
static bool try_to_cut(struct splitting *splitting, struct statement *at,
		       const struct surrounding *surrounding)
{
	if (is_noticeable(splitting, at, surrounding))
		return false;
	struct translation *translation = splitting->translation;
	struct builder builder = { translation->arena, at->location };
	struct statement *body = remainder_from(builder, at, surrounding);
	size_t local_count = splitting->handler->locals.count;
	splitting->builder = builder;
	splitting->captures = build_block(builder, NULL);
	splitting->assigned = splitting->mentioned = (struct table){ 0 };
	visit_statement(body, &(struct visitor){ NULL, open_call, splitting });
	visit_assignments(body, note_assigned, splitting);
	visit_statement(body, &(struct visitor){ capture, NULL, splitting });
	if (!is_output_alone(splitting, body)) {
		splitting->handler->locals.count = local_count;
		return false;
	}

	struct handler *rest = splitting->rest = ARENA_NEW(builder.arena, struct handler);
	rest->location = splitting->handler->location;
	rest->site = splitting->handler->site;
	rest->body = body;
	rest->plan = ARENA_NEW(builder.arena, struct handler_plan);
	rest->plan->side = SIDE_INTERPRETER;
	rest->plan->rows = splitting->handler->plan->rows;
	rest->plan->is_rest = true;
	VECTOR_PUSH(builder.arena, translation->plan->handlers, rest);
	visit_statement(body, &(struct visitor){ list_local, NULL, splitting });

	if (translation->settings->verbosity >= 2)
		fprintf(stderr, "probe %s is split near %s\n", rest->site->point,
			location_describe(builder.arena, at->location));
	struct statement *split = build_statement(builder, STATEMENT_SPLIT, NULL);
	split->rest = rest;
	*at = *build_block(builder, splitting->captures, split, NULL);
	return true;
}

static bool split_statement(struct splitting *splitting, struct statement *statement,
			    const struct surrounding *surrounding);

static bool split_block(struct splitting *splitting, struct statement *block,
			const struct surrounding *surrounding)
{
	struct surrounding inside = { block, 0, surrounding };
	while (inside.next < block->statements.count) {
		if (split_statement(splitting, block->statements.items[inside.next++], &inside)) {
			block->statements.count = inside.next;
			return true;
		}
	}
	return false;
}

/* Returns whether nothing after STATEMENT in its block is left to the kernel. */
static bool split_statement(struct splitting *splitting, struct statement *statement,
			    const struct surrounding *surrounding)
{
	if (!reads_names(splitting, statement)) {
		splitting->has_kept |= (effects_of(splitting, statement) & EFFECT_KEEPS_STATE) != 0;
		return false;
	}
	inline_call_statement(splitting->translation, splitting->handler, statement);
	unsigned own =
		expression_effects(splitting->translation, statement->expression, SIDE_KERNEL);
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		return split_block(splitting, statement, surrounding);
	case STATEMENT_TRY:
	case STATEMENT_SCOPE:
		split_statement(splitting, statement->body,
				&(struct surrounding){ statement, 0, surrounding });
		split_statement(splitting, statement->alternative, surrounding);
		return false;
	case STATEMENT_IF:
		if (own & EFFECT_READS_NAMES && try_to_cut(splitting, statement, surrounding))
			return true;
		splitting->has_kept |= (own & EFFECT_KEEPS_STATE) != 0;
		split_statement(splitting, statement->body, surrounding);
		split_statement(splitting, statement->alternative, surrounding);
		return false;
	default:
		if (try_to_cut(splitting, statement, surrounding))
			return true;
		splitting->has_kept |= (effects_of(splitting, statement) & EFFECT_KEEPS_STATE) != 0;
		return false;
	}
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
