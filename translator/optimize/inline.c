/* inline.c - inlining in the tree, where an analysis has to see through a call.
 * Inlining for speed is the code generator's business. */
#include "translator/optimize/inline.h"

#include "translator/analysis/calls.h"
#include "translator/analysis/effects.h"

enum {
	LARGEST_WRAPPER = 32
}; /* in nodes */

struct substitution {
	struct arena *arena;
	const struct function *function;
	const struct expression *call;
	struct table locals; /* the function's variables, to the handler's */
	unsigned label;
};

/* An error inside a tapset function is reported at the call. */
static void blame_call(const struct substitution *substitution, const struct location **location)
{
	if (!is_users(*location))
		*location = substitution->call->location;
}

/* Returns the one expression that is FUNCTION's whole body, or NULL. */
static struct expression *wrapped_expression(const struct translation *translation,
					     const struct function *function)
{
	struct statement *body = function->body;
	if (function->locals.count || function->plan->cycle ||
	    function->plan->size > LARGEST_WRAPPER)
		return NULL;
	while (body->kind == STATEMENT_BLOCK && body->statements.count == 1)
		body = body->statements.items[0];
	bool gives_value = function->type == TYPE_LONG || function->type == TYPE_STRING;
	if (body->kind != (gives_value ? STATEMENT_RETURN : STATEMENT_EXPRESSION) ||
	    expression_effects(translation, body->expression, SIDE_KERNEL) & EFFECT_ASSIGNS_LOCAL)
		return NULL;
	return body->expression;
}

static bool has_only_atoms(const struct expression *call)
{
	VECTOR_EACH (item, call->operands) {
		const struct expression *argument = *item;
		if (!is_literal(argument) &&
		    (argument->kind != EXPRESSION_VARIABLE || argument->variable->is_global))
			return false;
	}
	return true;
}

/* Whether BODY hands each parameter on once and in order, so that any argument can take its place.
 */
static bool forwards(const struct function *function, const struct expression *body)
{
	if (body->kind != EXPRESSION_INTRINSIC && body->kind != EXPRESSION_CALL &&
	    body->kind != EXPRESSION_PRINT)
		return false;
	size_t count = 0;
	VECTOR_EACH (operand, body->operands) {
		if (is_literal(*operand))
			continue;
		if ((*operand)->kind != EXPRESSION_VARIABLE ||
		    count == function->parameters.count ||
		    (*operand)->variable != function->parameters.items[count++])
			return false;
	}
	return count == function->parameters.count;
}

static bool substitute_argument(struct expression *expression, void *data)
{
	const struct substitution *substitution = data;
	blame_call(substitution, &expression->location);
	if (expression->kind != EXPRESSION_VARIABLE)
		return true;
	struct variable_list parameters = substitution->function->parameters;
	for (size_t index = 0; index < parameters.count; index++) {
		if (expression->variable == parameters.items[index]) {
			*expression = *substitution->call->operands.items[index];
			break;
		}
	}
	return false;
}

static bool inline_wrapper(struct expression *call, void *data)
{
	struct translation *translation = data;
	if (call->kind != EXPRESSION_CALL)
		return call->kind != EXPRESSION_SITE_VALUE;
	VECTOR_EACH (argument, call->operands)
		visit_expression(*argument, &(struct visitor){ inline_wrapper, NULL, data });

	struct expression *body = wrapped_expression(translation, call->function);
	if (!body || (!has_only_atoms(call) && !forwards(call->function, body)))
		return false;
	body = copy_expression(translation->arena, body);
	struct substitution substitution = { .function = call->function, .call = call };
	visit_expression(body, &(struct visitor){ substitute_argument, NULL, &substitution });
	*call = *body;
	return false;
}

void inline_wrappers(struct translation *translation)
{
	const struct visitor visitor = { inline_wrapper, NULL, translation };
	VECTOR_EACH (function, translation->plan->functions)
		visit_statement((*function)->body, &visitor);
	VECTOR_EACH (handler, translation->plan->handlers)
		visit_statement((*handler)->body, &visitor);
}

static bool rename_local(struct expression *expression, void *data)
{
	const struct substitution *substitution = data;
	blame_call(substitution, &expression->location);
	if (expression->kind == EXPRESSION_VARIABLE && !expression->variable->is_global)
		expression->variable =
			table_find_pointer(&substitution->locals, expression->variable);
	return true;
}

static bool replace_return(struct statement *statement, void *data)
{
	const struct substitution *substitution = data;
	blame_call(substitution, &statement->location);
	if (statement->kind != STATEMENT_RETURN)
		return true;
	struct builder builder = { substitution->arena, statement->location };
	struct statement *leave = build_statement(builder, STATEMENT_LEAVE, NULL);
	leave->label = substitution->label;
	if (statement->expression)
		leave = build_block(
			builder,
			build_statement(builder, STATEMENT_EXPRESSION, statement->expression),
			leave, NULL);
	*statement = *leave;
	return true;
}

static struct variable *adopt(struct translation *translation, struct handler *handler,
			      struct substitution *substitution, const struct variable *variable)
{
	struct variable *local =
		add_handler_local(translation, handler, variable->name, variable->type);
	local->plan->value = variable->plan->value;
	*table_insert_pointer(translation->arena, &substitution->locals, variable) = local;
	return local;
}

bool inline_call_statement(struct translation *translation, struct handler *handler,
			   struct statement *statement)
{
	if (statement->kind != STATEMENT_EXPRESSION ||
	    statement->expression->kind != EXPRESSION_CALL)
		return false;
	const struct expression *call = statement->expression;
	const struct function *function = call->function;
	if (function->embedded || function->plan->cycle || function->plan->height > 8 ||
	    function->plan->size > 4096 || goes_to_next_overload(function))
		return false;

	struct builder builder = { translation->arena, call->location };
	struct substitution substitution = { .arena = translation->arena,
					     .call = call,
					     .label = ++translation->plan->marks };
	struct statement *block = build_block(builder, NULL);
	for (size_t index = 0; index < function->parameters.count; index++) {
		struct variable *local = adopt(translation, handler, &substitution,
					       function->parameters.items[index]);
		struct expression *passing = build_assignment(
			builder, build_variable(builder, local), call->operands.items[index]);
		VECTOR_PUSH(builder.arena, block->statements,
			    build_statement(builder, STATEMENT_EXPRESSION, passing));
	}
	/* The call may be in a loop, so the locals are cleared. */
	VECTOR_EACH (variable, function->locals) {
		struct variable *local = adopt(translation, handler, &substitution, *variable);
		VECTOR_PUSH(
			builder.arena, block->statements,
			build_statement(builder, STATEMENT_DELETE, build_variable(builder, local)));
	}

	struct statement *scope = build_statement(builder, STATEMENT_SCOPE, NULL);
	scope->label = substitution.label;
	scope->body = copy_statement(builder.arena, function->body);
	visit_statement(scope->body,
			&(struct visitor){ rename_local, replace_return, &substitution });
	VECTOR_PUSH(builder.arena, block->statements, scope);
	*statement = *block;
	return true;
}
