/* c_steps.c - the expressions and steps that embedded C is made of. */
#include "translator/foreign/conversion.h"

struct expression *c_literal(struct conversion *conversion, int64_t number)
{
	return build_number(conversion->builder, number);
}

struct expression *c_combine(struct conversion *conversion, enum operation operation,
			     struct expression *left, struct expression *right)
{
	int64_t result;
	if (right->kind != EXPRESSION_NUMBER)
		return build_binary(conversion->builder, operation, left, right);
	if (left->kind == EXPRESSION_NUMBER &&
	    fold_numbers(operation, left->number, right->number, &result))
		return c_literal(conversion, result);
	bool scales = operation == OPERATOR_MULTIPLY || operation == OPERATOR_DIVIDE;
	bool moves = operation == OPERATOR_ADD || (operation >= OPERATOR_SHIFT_LEFT &&
						   operation <= OPERATOR_SHIFT_RIGHT_LOGICAL);
	if ((scales || moves) && right->number == scales)
		return left;
	return build_binary(conversion->builder, operation, left, right);
}

struct expression *c_combine_with(struct conversion *conversion, enum operation operation,
				  struct expression *left, int64_t right)
{
	return c_combine(conversion, operation, left, c_literal(conversion, right));
}

struct expression *c_narrow(struct conversion *conversion, struct expression *value, unsigned bits,
			    bool is_signed)
{
	if (!is_signed && bits < 32)
		return c_combine_with(conversion, OPERATOR_BIT_AND, value,
				      (INT64_C(1) << bits) - 1);
	return c_combine_with(
		conversion, is_signed ? OPERATOR_SHIFT_RIGHT : OPERATOR_SHIFT_RIGHT_LOGICAL,
		c_combine_with(conversion, OPERATOR_SHIFT_LEFT, value, 64 - bits), 64 - bits);
}

struct variable *c_new_variable(struct conversion *conversion, const char *name,
				enum value_type type)
{
	struct variable *variable = ARENA_NEW(conversion->builder.arena, struct variable);
	variable->name = arena_printf(conversion->builder.arena, "%s_%u", name ? name : "value",
				      ++conversion->variable_count);
	variable->location = conversion->builder.location;
	variable->type = type;
	return variable;
}

struct expression *c_read(struct conversion *conversion, struct variable *variable)
{
	return build_variable(conversion->builder, variable);
}

void c_add_step(struct conversion *conversion, struct flow_step step)
{
	VECTOR_PUSH(conversion->builder.arena, *conversion->flow, step);
}

static struct flow_step evaluating(struct conversion *conversion, struct expression *expression)
{
	return (struct flow_step){ FLOW_STATEMENT,
				   .statement = build_statement(conversion->builder,
								STATEMENT_EXPRESSION, expression) };
}

void c_evaluate(struct conversion *conversion, struct expression *expression)
{
	c_add_step(conversion, evaluating(conversion, expression));
}

struct flow_step c_setting(struct conversion *conversion, struct variable *variable,
			   struct expression *value)
{
	return evaluating(conversion, build_assignment(conversion->builder,
						       c_read(conversion, variable), value));
}

void c_set(struct conversion *conversion, struct variable *variable, struct expression *value)
{
	c_add_step(conversion, c_setting(conversion, variable, value));
}

struct expression *c_settle(struct conversion *conversion, struct expression *value)
{
	if (value->kind == EXPRESSION_NUMBER)
		return value;
	struct variable *variable = c_new_variable(conversion, NULL, value->type);
	c_set(conversion, variable, value);
	return c_read(conversion, variable);
}

struct expression *c_again(struct conversion *conversion, const struct expression *settled)
{
	return copy_expression(conversion->builder.arena, settled);
}

void c_put_label(struct conversion *conversion, struct flow_label *label)
{
	c_add_step(conversion, (struct flow_step){ FLOW_LABEL, .label = label });
}

struct flow_step c_jumping(struct conversion *conversion, struct flow_label *label,
			   struct expression *condition, bool if_holds)
{
	struct flow_step jump = { FLOW_JUMP, conversion->builder.location, .label = label };
	if (condition && condition->kind == EXPRESSION_NUMBER)
		jump.kind = (condition->number != 0) == if_holds ? FLOW_JUMP : FLOW_NOTHING;
	else if (condition)
		jump.condition =
			if_holds ? condition
				 : build_unary(conversion->builder, OPERATOR_NOT, condition);
	return jump;
}

struct expression *c_plain_text(struct conversion *conversion, struct expression *text)
{
	if (text->kind == EXPRESSION_STRING)
		return text;
	return build_intrinsic(
		conversion->builder, "slice", text, c_literal(conversion, 0),
		c_literal(conversion,
			  conversion->unit->translation->settings->limits.text_size - 1),
		NULL);
}
