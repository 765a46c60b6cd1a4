/* fold.c - as much constant folding as it takes to tell which code is dead. */
#include "translator/elaborate/fold.h"
#include "translator/elaborate/expand.h"

void make_number(struct expression *expression, int64_t number)
{
	*expression = (struct expression){ .kind = EXPRESSION_NUMBER,
					   .type = TYPE_LONG,
					   .location = expression->location,
					   .number = number };
}

static bool is_logical(const struct expression *expression)
{
	return expression->kind == EXPRESSION_BINARY &&
	       (expression->operation == OPERATOR_AND || expression->operation == OPERATOR_OR);
}

/* The value of one operand that settles `&&` or `||`. */
static enum truth decisive_for(const struct expression *logical)
{
	return logical->operation == OPERATOR_OR ? ALWAYS_TRUE : ALWAYS_FALSE;
}

enum truth truth_of(const struct expression *condition)
{
	if (condition->kind == EXPRESSION_NUMBER)
		return condition->number ? ALWAYS_TRUE : ALWAYS_FALSE;
	if (condition->kind == EXPRESSION_UNARY && condition->operation == OPERATOR_NOT) {
		enum truth inner = truth_of(operand(condition, 0));
		if (inner == TRUTH_UNKNOWN)
			return inner;
		return inner == ALWAYS_TRUE ? ALWAYS_FALSE : ALWAYS_TRUE;
	}
	if (!is_logical(condition))
		return TRUTH_UNKNOWN;
	enum truth left = truth_of(operand(condition, 0));
	enum truth right = truth_of(operand(condition, 1));
	if (left == decisive_for(condition) || right == decisive_for(condition))
		return decisive_for(condition);
	return left == right ? left : TRUTH_UNKNOWN;
}

static void fold_unary(struct expression *unary)
{
	if (operand(unary, 0)->kind != EXPRESSION_NUMBER)
		return;
	uint64_t value = (uint64_t)operand(unary, 0)->number;
	if (unary->operation == OPERATOR_SUBTRACT)
		value = -value;
	else if (unary->operation == OPERATOR_NOT)
		value = !value;
	else if (unary->operation == OPERATOR_COMPLEMENT)
		value = ~value;
	make_number(unary, (int64_t)value);
}

static void fold_strings(const struct elaborator *elaborator, struct expression *binary)
{
	const char *left = operand(binary, 0)->text;
	const char *right = operand(binary, 1)->text;
	/* Longer strings are cut, with a warning, before they are compared. */
	size_t size = (size_t)elaborator->settings->limits.text_size;
	int64_t result;
	if (is_comparison(binary->operation) && strlen(left) < size && strlen(right) < size &&
	    fold_numbers(binary->operation, strcmp(left, right), 0, &result))
		make_number(binary, result);
}

static void fold_binary(const struct elaborator *elaborator, struct expression *binary)
{
	const struct expression *left = operand(binary, 0);
	const struct expression *right = operand(binary, 1);
	int64_t result;
	if (left->kind == EXPRESSION_STRING && right->kind == EXPRESSION_STRING)
		fold_strings(elaborator, binary);
	else if (left->kind != EXPRESSION_NUMBER || binary->operation == OPERATOR_CONCATENATE)
		return;
	else if (is_logical(binary) && truth_of(left) == decisive_for(binary))
		make_number(binary, left->number != 0);
	else if (right->kind == EXPRESSION_NUMBER &&
		 fold_numbers(binary->operation, left->number, right->number, &result))
		make_number(binary, result);
}

/* SystemTap takes `x << -2` for x, although it masks a count that is not a literal. */
void fold_literal_shift(struct expression *binary)
{
	struct expression *count = operand(binary, 1);
	if ((binary->operation == OPERATOR_SHIFT_LEFT ||
	     binary->operation == OPERATOR_SHIFT_RIGHT) &&
	    count->kind == EXPRESSION_NUMBER && count->number < 0)
		count->number = 0;
}

void fold_operator(const struct elaborator *elaborator, struct expression *expression)
{
	if (expression->kind == EXPRESSION_UNARY)
		fold_unary(expression);
	else if (expression->kind == EXPRESSION_BINARY)
		fold_binary(elaborator, expression);
}

void fold_site_properties(const struct walk *walk, struct expression *expression)
{
	const struct site *site = site_of(walk);
	/* Which of two sites will serve is not known before placement. */
	if (!site || site->in_kernel)
		return;
	if (expression->kind == EXPRESSION_UNARY || expression->kind == EXPRESSION_BINARY) {
		VECTOR_EACH (each, expression->operands)
			fold_site_properties(walk, *each);
		fold_operator(walk->elaborator, expression);
	}
	if (expression->kind != EXPRESSION_INTRINSIC)
		return;
	enum intrinsic_kind kind = expression->intrinsic->kind;
	if ((kind != INTRINSIC_SITE_TEXT && kind != INTRINSIC_SITE_NUMBER) ||
	    operand(expression, 0)->kind != EXPRESSION_STRING)
		return;
	const struct site_property *property =
		site_property_named(site, operand(expression, 0)->text);
	if (kind == INTRINSIC_SITE_NUMBER)
		make_number(expression, property ? property->number : 0);
	else
		*expression = *build_string(builder_at(walk->elaborator, expression->location),
					    property ? property->text : "");
}
