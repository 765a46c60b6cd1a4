#include "translator/tree/build.h"

#include "translator/tree/translation.h"

#include <assert.h>

static struct expression *build_with(struct builder builder, enum expression_kind kind,
				     enum value_type type, va_list operands)
{
	struct expression *expression = ARENA_NEW(builder.arena, struct expression);
	expression->kind = kind;
	expression->type = type;
	expression->location = builder.location;
	for (struct expression *operand; (operand = va_arg(operands, struct expression *));)
		VECTOR_PUSH(builder.arena, expression->operands, operand);
	return expression;
}

struct expression *build_expression(struct builder builder, enum expression_kind kind,
				    enum value_type type, ...)
{
	va_list operands;
	va_start(operands, type);
	struct expression *expression = build_with(builder, kind, type, operands);
	va_end(operands);
	return expression;
}

struct expression *build_intrinsic(struct builder builder, const char *name, ...)
{
	const struct intrinsic *intrinsic = intrinsic_named(name);
	assert(intrinsic);
	va_list operands;
	va_start(operands, name);
	struct expression *call =
		build_with(builder, EXPRESSION_INTRINSIC, intrinsic_result(intrinsic), operands);
	va_end(operands);
	assert(call->operands.count == intrinsic_arity(intrinsic));
	call->intrinsic = intrinsic;
	return call;
}

struct expression *build_number(struct builder builder, int64_t number)
{
	struct expression *literal = build_expression(builder, EXPRESSION_NUMBER, TYPE_LONG, NULL);
	literal->number = number;
	return literal;
}

struct expression *build_string(struct builder builder, const char *text)
{
	struct expression *literal =
		build_expression(builder, EXPRESSION_STRING, TYPE_STRING, NULL);
	literal->text = text;
	return literal;
}

struct expression *build_variable(struct builder builder, struct variable *variable)
{
	struct expression *use =
		build_expression(builder, EXPRESSION_VARIABLE, variable->type, NULL);
	use->text = variable->name;
	use->variable = variable;
	return use;
}

struct expression *build_unary(struct builder builder, enum operation operation,
			       struct expression *value)
{
	struct expression *unary =
		build_expression(builder, EXPRESSION_UNARY, TYPE_LONG, value, NULL);
	unary->operation = operation;
	return unary;
}

struct expression *build_binary(struct builder builder, enum operation operation,
				struct expression *left, struct expression *right)
{
	enum value_type type = operation == OPERATOR_CONCATENATE ? TYPE_STRING : TYPE_LONG;
	struct expression *binary =
		build_expression(builder, EXPRESSION_BINARY, type, left, right, NULL);
	binary->operation = operation;
	return binary;
}

struct expression *build_with_number(struct builder builder, enum operation operation,
				     struct expression *left, int64_t right)
{
	return build_binary(builder, operation, left, build_number(builder, right));
}

struct expression *build_numbered(struct builder builder, const char *name, int64_t number)
{
	return build_intrinsic(builder, name, build_number(builder, number), NULL);
}

struct expression *build_assignment(struct builder builder, struct expression *place,
				    struct expression *value)
{
	return build_expression(builder, EXPRESSION_ASSIGN, value->type, place, value, NULL);
}

struct statement *build_statement(struct builder builder, enum statement_kind kind,
				  struct expression *expression)
{
	struct statement *statement = ARENA_NEW(builder.arena, struct statement);
	statement->kind = kind;
	statement->location = builder.location;
	statement->expression = expression;
	return statement;
}

struct statement *build_if(struct builder builder, struct expression *condition,
			   struct statement *body, struct statement *alternative)
{
	struct statement *statement = build_statement(builder, STATEMENT_IF, condition);
	statement->body = body;
	statement->alternative = alternative;
	return statement;
}

struct statement *build_block(struct builder builder, ...)
{
	struct statement *block = build_statement(builder, STATEMENT_BLOCK, NULL);
	va_list statements;
	va_start(statements, builder);
	for (struct statement *statement; (statement = va_arg(statements, struct statement *));)
		VECTOR_PUSH(builder.arena, block->statements, statement);
	va_end(statements);
	return block;
}

static struct expression_list copy_expressions(struct arena *arena, struct expression_list list)
{
	struct expression_list copy = { 0 };
	VECTOR_EACH (item, list)
		VECTOR_PUSH(arena, copy, copy_expression(arena, *item));
	return copy;
}

struct expression *copy_expression(struct arena *arena, const struct expression *expression)
{
	if (!expression)
		return NULL;
	struct expression *copy = ARENA_NEW(arena, struct expression);
	*copy = *expression;
	copy->operands = copy_expressions(arena, expression->operands);
	return copy;
}

struct statement *copy_statement(struct arena *arena, const struct statement *statement)
{
	if (!statement)
		return NULL;
	struct statement *copy = ARENA_NEW(arena, struct statement);
	*copy = *statement;
	copy->initial = copy_expression(arena, statement->initial);
	copy->expression = copy_expression(arena, statement->expression);
	copy->step = copy_expression(arena, statement->step);
	copy->body = copy_statement(arena, statement->body);
	copy->alternative = copy_statement(arena, statement->alternative);
	copy->statements = (struct statement_list){ 0 };
	VECTOR_EACH (item, statement->statements)
		VECTOR_PUSH(arena, copy->statements, copy_statement(arena, *item));
	if (statement->loop) {
		copy->loop = ARENA_NEW(arena, struct foreach_loop);
		*copy->loop = *statement->loop;
		copy->loop->keys = copy_expressions(arena, statement->loop->keys);
		copy->loop->value = copy_expression(arena, statement->loop->value);
	}
	return copy;
}

void visit_expression(struct expression *expression, const struct visitor *visitor)
{
	if (!expression || (visitor->expression && !visitor->expression(expression, visitor->data)))
		return;
	VECTOR_EACH (operand, expression->operands)
		visit_expression(*operand, visitor);
}

void visit_statement(struct statement *statement, const struct visitor *visitor)
{
	if (!statement || (visitor->statement && !visitor->statement(statement, visitor->data)))
		return;
	if (statement->loop) {
		visit_expression(statement->loop->value, visitor);
		VECTOR_EACH (key, statement->loop->keys)
			visit_expression(*key, visitor);
	}
	visit_expression(statement->initial, visitor);
	visit_expression(statement->expression, visitor);
	visit_expression(statement->step, visitor);
	visit_statement(statement->body, visitor);
	visit_statement(statement->alternative, visitor);
	VECTOR_EACH (child, statement->statements)
		visit_statement(*child, visitor);
}

/* The arithmetic is unsigned because it must wrap. */
static uint64_t apply(enum operation operation, int64_t left, int64_t right)
{
	uint64_t a = (uint64_t)left;
	uint64_t b = (uint64_t)right;
	switch (operation) {
	case OPERATOR_ADD:
		return a + b;
	case OPERATOR_SUBTRACT:
		return a - b;
	case OPERATOR_MULTIPLY:
		return a * b;
	case OPERATOR_DIVIDE:
		return right == -1 ? -a : (uint64_t)(left / right);
	case OPERATOR_MODULO:
		return right == -1 ? 0 : (uint64_t)(left % right);
	case OPERATOR_SHIFT_LEFT:
		return a << (b & 63);
	case OPERATOR_SHIFT_RIGHT:
		return (uint64_t)(left >> (b & 63));
	case OPERATOR_SHIFT_RIGHT_LOGICAL:
		return a >> (b & 63);
	case OPERATOR_BIT_AND:
		return a & b;
	case OPERATOR_BIT_OR:
		return a | b;
	case OPERATOR_BIT_XOR:
		return a ^ b;
	case OPERATOR_AND:
		return a && b;
	case OPERATOR_OR:
		return a || b;
	case OPERATOR_EQUAL:
		return a == b;
	case OPERATOR_NOT_EQUAL:
		return a != b;
	case OPERATOR_LESS:
		return left < right;
	case OPERATOR_LESS_EQUAL:
		return left <= right;
	case OPERATOR_GREATER:
		return left > right;
	default:
		assert(operation == OPERATOR_GREATER_EQUAL);
		return left >= right;
	}
}

bool fold_numbers(enum operation operation, int64_t left, int64_t right, int64_t *result)
{
	if (!right && (operation == OPERATOR_DIVIDE || operation == OPERATOR_MODULO))
		return false;
	*result = (int64_t)apply(operation, left, right);
	return true;
}

struct write_search {
	const char *name;
	bool found;
};

static bool note_write(struct expression *expression, void *data)
{
	struct write_search *search = data;
	if (expression->kind != EXPRESSION_ASSIGN && expression->kind != EXPRESSION_PRE_INCREMENT &&
	    expression->kind != EXPRESSION_POST_INCREMENT)
		return true;
	const struct expression *place = expression->operands.items[0];
	search->found |= place->kind == EXPRESSION_TARGET &&
			 (!search->name || strcmp(place->text, search->name) == 0);
	return true;
}

bool script_may_write(const struct translation *translation, const char *name)
{
	struct write_search search = { name, false };
	const struct visitor visitor = { note_write, NULL, &search };
	if (!translation->settings->guru)
		return false;
	VECTOR_EACH (script, translation->scripts) {
		VECTOR_EACH (probe, (*script)->probes)
			visit_statement((*probe)->body, &visitor);
		VECTOR_EACH (alias, (*script)->aliases) {
			visit_statement((*alias)->body, &visitor);
			visit_statement((*alias)->epilogue, &visitor);
		}
		VECTOR_EACH (function, (*script)->functions)
			visit_statement((*function)->body, &visitor);
	}
	return search.found;
}
