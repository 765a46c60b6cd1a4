/* prefetch.c - companions that fault in the user memory which a handler is about to read.
 * A handler cannot wait for a page, and a string or global that the program has not touched yet is
 * often not resident.  Where the event allows a program that sleeps, one runs first.  It is a slice
 * of the handler: the touches, and the arithmetic on locals that leads to their addresses.  It has
 * no other effect, so where it cannot follow the handler it may guess or give up. */
#include "translator/analysis/effects.h"
#include "translator/analysis/values.h"
#include "translator/optimize/inline.h"
#include "translator/place/passes.h"

enum {
	DEEPEST_CALL = 8,
	MOST_TOUCHES = 64,
	MOST_ARGUMENTS = 6,
};

struct slicing {
	struct translation *translation;
	struct handler *companion;
	struct statement *block; /* where statements are added */
	struct table locals;     /* from the handler's and its callees' to ours; NULL if unknown */
	unsigned depth, touches;
	bool is_guessing; /* under a condition that could not be followed */
	bool has_missed;  /* a string whose address could not be followed */
	bool is_followed; /* while an expression is copied */
};

static struct builder builder_of(const struct slicing *slicing)
{
	return (struct builder){ slicing->translation->arena, slicing->companion->location };
}

static bool rename_local(struct expression *expression, void *data)
{
	struct slicing *slicing = data;
	if (expression->kind == EXPRESSION_VARIABLE) {
		expression->variable = table_find_pointer(&slicing->locals, expression->variable);
		slicing->is_followed &= expression->variable != NULL;
	} else if (expression->type == TYPE_STRING && expression->kind != EXPRESSION_STRING) {
		slicing->is_followed = false;
	}
	return true;
}

/* Returns the companion's own copy of EXPRESSION, or NULL if it cannot work that out. */
static struct expression *follow(struct slicing *slicing, const struct expression *expression)
{
	unsigned allowed = EFFECT_RAISES | EFFECT_READS_TASK | EFFECT_PERISHABLE |
			   EFFECT_NEEDS_REGISTERS | EFFECT_MAY_NEED_PAGE;
	if (expression->type != TYPE_LONG ||
	    expression_effects(slicing->translation, expression, SIDE_KERNEL) & ~allowed)
		return NULL;
	struct expression *copy = copy_expression(slicing->translation->arena, expression);
	slicing->is_followed = true;
	visit_expression(copy, &(struct visitor){ rename_local, NULL, slicing });
	return slicing->is_followed ? copy : NULL;
}

static void add_attempt(struct slicing *slicing, struct statement *statement)
{
	struct builder builder = builder_of(slicing);
	struct statement *attempt = build_statement(builder, STATEMENT_TRY, NULL);
	attempt->body = statement;
	attempt->alternative = build_block(builder, NULL);
	VECTOR_PUSH(builder.arena, slicing->block->statements, attempt);
}

static void add_expression(struct slicing *slicing, struct expression *expression)
{
	add_attempt(slicing,
		    build_statement(builder_of(slicing), STATEMENT_EXPRESSION, expression));
}

/* VALUE is NULL if it is unknown. */
static void assign(struct slicing *slicing, const struct variable *variable,
		   struct expression *value)
{
	struct builder builder = builder_of(slicing);
	void **own = table_insert_pointer(builder.arena, &slicing->locals, variable);
	if (!value || variable->is_global) {
		*own = NULL;
		return;
	}
	if (!*own)
		*own = add_handler_local(slicing->translation, slicing->companion, variable->name,
					 TYPE_LONG);
	add_expression(slicing, build_assignment(builder, build_variable(builder, *own), value));
}

static void slice_statement(struct slicing *slicing, const struct statement *statement);

static void slice_call(struct slicing *slicing, const struct expression *call)
{
	const struct function *function = call->function;
	if (!(function->plan->effects[SIDE_KERNEL] & EFFECT_MAY_NEED_PAGE) ||
	    function->plan->cycle || slicing->depth == DEEPEST_CALL)
		return;
	for (size_t index = 0; index < call->operands.count; index++)
		assign(slicing, function->parameters.items[index],
		       follow(slicing, call->operands.items[index]));
	slicing->depth++;
	slice_statement(slicing, function->body);
	slicing->depth--;
}

/* Working out the address also touches whatever is read on the way to it. */
static bool touch(struct slicing *slicing, const struct expression *read)
{
	struct builder builder = builder_of(slicing);
	struct expression *address = follow(slicing, read->operands.items[0]);
	slicing->has_missed |= !address && read->type == TYPE_STRING;
	if (!address)
		return false;
	int64_t last =
		read->type == TYPE_STRING ? text_longest(slicing->translation->plan, read) + 1 : 0;
	add_expression(slicing, build_intrinsic(builder, "fault_in", address,
						build_number(builder, last), NULL));
	slicing->touches++;
	return true;
}

/* A decoder such as that of `argstr` finds its strings in a loop, but the site knows them too. */
static void touch_text_arguments(struct slicing *slicing)
{
	struct builder builder = builder_of(slicing);
	slicing->has_missed = false;
	for (int position = 1; position <= MOST_ARGUMENTS; position++) {
		struct expression *is_text = build_with_number(
			builder, OPERATOR_BIT_AND,
			build_intrinsic(builder, "site_number",
					build_string(builder, "text_arguments"), NULL),
			1 << position);
		struct expression *touching = build_intrinsic(
			builder, "fault_in", build_numbered(builder, "argument", position),
			build_number(builder, slicing->translation->plan->text_size), NULL);
		add_attempt(slicing,
			    build_if(builder, is_text,
				     build_statement(builder, STATEMENT_EXPRESSION, touching),
				     NULL));
	}
	slicing->touches++;
}

static void slice_expression(struct slicing *slicing, const struct expression *expression)
{
	if (!expression || slicing->touches >= MOST_TOUCHES)
		return;
	if (may_need_page(expression) && touch(slicing, expression))
		return;
	struct expression **operands = expression->operands.items;
	VECTOR_EACH (operand, expression->operands)
		slice_expression(slicing, *operand);
	if (expression->kind == EXPRESSION_CALL) {
		slice_call(slicing, expression);
		if (slicing->has_missed && !slicing->depth &&
		    site_property_named(slicing->companion->site, "text_arguments"))
			touch_text_arguments(slicing);
	} else if (expression->kind == EXPRESSION_ASSIGN &&
		   expression->operation == OPERATOR_NONE) {
		assign(slicing, operands[0]->variable, follow(slicing, operands[1]));
	}
}

static struct statement *slice_branch(struct slicing *slicing, const struct statement *branch)
{
	struct statement *outer = slicing->block;
	struct statement *block = slicing->block = build_block(builder_of(slicing), NULL);
	slice_statement(slicing, branch);
	slicing->block = outer;
	return block;
}

static void slice_statement(struct slicing *slicing, const struct statement *statement)
{
	if (!statement)
		return;
	struct builder builder = builder_of(slicing);
	if (statement->kind == STATEMENT_NEXT && !slicing->depth && !slicing->is_guessing)
		add_attempt(slicing, build_statement(builder, STATEMENT_NEXT, NULL));
	slice_expression(slicing, statement->initial);
	slice_expression(slicing, statement->expression);
	VECTOR_EACH (child, statement->statements)
		slice_statement(slicing, *child);

	struct expression *condition =
		statement->kind == STATEMENT_IF ? follow(slicing, statement->expression) : NULL;
	if (condition) {
		struct statement *body = slice_branch(slicing, statement->body);
		add_attempt(slicing, build_if(builder, condition, body,
					      slice_branch(slicing, statement->alternative)));
		return;
	}
	bool was_guessing = slicing->is_guessing;
	slicing->is_guessing = true;
	slice_statement(slicing, statement->body);
	slice_statement(slicing, statement->alternative);
	slicing->is_guessing = was_guessing;
}

/* Returns NULL if there is nothing to touch. */
static struct handler *slice_handler(struct translation *translation, const struct handler *handler)
{
	if (!(statement_effects(translation, handler->body, SIDE_KERNEL) & EFFECT_MAY_NEED_PAGE))
		return NULL;
	struct handler *companion = ARENA_NEW(translation->arena, struct handler);
	companion->location = handler->location;
	companion->site = handler->site;
	companion->plan = ARENA_NEW(translation->arena, struct handler_plan);
	companion->plan->rows = handler->plan->rows;
	companion->plan->lock = MODULE_NONE;
	struct slicing slicing = { .translation = translation, .companion = companion };
	companion->body = slice_branch(&slicing, handler->body);
	return slicing.touches ? companion : NULL;
}

void add_prefetchers(struct translation *translation)
{
	struct arena *arena = translation->arena;
	VECTOR_EACH (item, translation->plan->programs) {
		struct program_plan *program = *item;
		const struct probe_context *context = program->events.items[0]->context;
		/* What is only printed can come late, which costs other events nothing. */
		if (!context->can_sleep ||
		    (precedes_faults(context) && !translation->plan->decides_on_late_texts))
			continue;
		struct program_plan companion = { .events = program->events,
						  .selector = program->selector,
						  .sleeps = true };
		VECTOR_EACH (round, program->rounds) {
			struct handler_list slices = { 0 };
			VECTOR_EACH (handler, *round) {
				struct handler *slice = slice_handler(translation, *handler);
				if (slice)
					VECTOR_PUSH(arena, slices, slice);
			}
			if (slices.count)
				VECTOR_PUSH(arena, companion.rounds, slices);
		}
		if (companion.rounds.count)
			program->companion = arena_copy(arena, &companion, sizeof(companion));
	}
}
