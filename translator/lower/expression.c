/* expression.c - expressions that give a number, and conditions. */
#include "translator/lower/expression.h"
#include "translator/analysis/effects.h"
#include "translator/lower/arrays.h"
#include "translator/lower/calls.h"
#include "translator/lower/errors.h"
#include "translator/lower/intrinsics.h"
#include "translator/lower/messages.h"
#include "translator/lower/references.h"
#include "translator/lower/statistics.h"
#include "translator/lower/strings.h"
#include "translator/lower/tables.h"
#include "translator/lower/text.h"
#include "translator/lower/variables.h"
#include "translator/regex/regex.h"

#include <assert.h>

bool assigns_locals(const struct lowering *lowering, const struct expression *expression)
{
	return expression_effects(lowering->generator->translation, expression,
				  lowering->in_kernel ? SIDE_KERNEL : SIDE_INTERPRETER) &
	       EFFECT_ASSIGNS_LOCAL;
}

struct value detach_value(struct lowering *lowering, struct value value)
{
	if (value.text.size && !value.text.literal) {
		struct text copy = new_text(lowering, value.text.longest);
		copy_text(lowering, copy, value.text);
		value.text = copy;
	} else if (value.number.kind == OPERAND_REGISTER) {
		value.number = ir_copy(lowering->ir, value.number);
	}
	return value;
}

struct value *lower_operands(struct lowering *lowering, const struct expression *expression)
{
	struct expression_list operands = expression->operands;
	size_t last_assigning = 0;
	for (size_t index = 1; index < operands.count; index++)
		if (assigns_locals(lowering, operands.items[index]))
			last_assigning = index;
	struct value *values = arena_array(lowering->ir->arena, operands.count, sizeof(*values));
	for (size_t index = 0; index < operands.count; index++) {
		values[index] = lower_value(lowering, operands.items[index]);
		if (index < last_assigning)
			values[index] = detach_value(lowering, values[index]);
	}
	return values;
}

struct operand truth_of_branches(struct ir *ir, struct ir_block *if_true, struct ir_block *if_false)
{
	struct operand truth = ir_register(ir);
	struct ir_block *after = ir_new_block(ir);
	ir_start(ir, if_true);
	ir_move(ir, truth, number_operand(1));
	ir_jump(ir, after);
	ir_start(ir, if_false);
	ir_move(ir, truth, ZERO);
	ir_start(ir, after);
	return if_true->is_reached && if_false->is_reached ? truth
							   : number_operand(if_true->is_reached);
}

struct operand clamp(struct ir *ir, struct operand value, int64_t least, int64_t most)
{
	if (value.kind == OPERAND_NUMBER)
		return number_operand(value.number < least  ? least
				      : value.number > most ? most
							    : value.number);
	struct operand result = ir_copy(ir, number_operand(least));
	struct ir_block *after = ir_new_block(ir);
	ir_jump_if(ir, BPF_JSLT, value, number_operand(least), after);
	ir_move(ir, result, number_operand(most));
	ir_jump_if(ir, BPF_JSGT, value, number_operand(most), after);
	ir_move(ir, result, value);
	ir_start(ir, after);
	return result;
}

struct operand with_sign(struct ir *ir, struct operand value, struct operand sign)
{
	return ir_arithmetic(ir, BPF_SUB, ir_arithmetic(ir, BPF_XOR, value, sign), sign);
}

/* 6.1 has only unsigned division.  This also wraps INT64_MIN / -1, as upstream does. */
static struct operand divide(struct ir *ir, uint8_t code, struct operand left, struct operand right)
{
	struct operand left_sign = ir_with(ir, BPF_ARSH, left, 63);
	struct operand right_sign = ir_with(ir, BPF_ARSH, right, 63);
	struct operand dividend = with_sign(ir, left, left_sign);
	struct operand magnitude =
		ir_arithmetic(ir, code, dividend, with_sign(ir, right, right_sign));
	return with_sign(ir, magnitude,
			 code == BPF_MOD ? left_sign
					 : ir_arithmetic(ir, BPF_XOR, left_sign, right_sign));
}

void check_divisor(struct lowering *lowering, const struct expression *expression,
		   struct operand divisor)
{
	if (expression->operation == OPERATOR_DIVIDE || expression->operation == OPERATOR_MODULO)
		raise_if(lowering, BPF_JEQ, divisor, ZERO,
			 (struct fault){ expression->location, "division by 0", NO_OPERAND });
}

struct operand apply_operator(struct ir *ir, enum operation operation, struct operand left,
			      struct operand right)
{
	static const uint8_t codes[] = {
		[OPERATOR_ADD] = BPF_ADD,          [OPERATOR_SUBTRACT] = BPF_SUB,
		[OPERATOR_MULTIPLY] = BPF_MUL,     [OPERATOR_DIVIDE] = BPF_DIV,
		[OPERATOR_MODULO] = BPF_MOD,       [OPERATOR_SHIFT_LEFT] = BPF_LSH,
		[OPERATOR_SHIFT_RIGHT] = BPF_ARSH, [OPERATOR_SHIFT_RIGHT_LOGICAL] = BPF_RSH,
		[OPERATOR_BIT_AND] = BPF_AND,      [OPERATOR_BIT_OR] = BPF_OR,
		[OPERATOR_BIT_XOR] = BPF_XOR,
	};
	assert(operation < ARRAY_LENGTH(codes));
	uint8_t code = codes[operation];
	if (code == BPF_DIV || code == BPF_MOD)
		return divide(ir, code, left, right);
	if (code == BPF_LSH || code == BPF_RSH || code == BPF_ARSH)
		right = ir_with(ir, BPF_AND, right, 63);
	return ir_arithmetic(ir, code, left, right);
}

/* Returns 0 for any other operation. */
static uint8_t comparison_code(enum operation operation)
{
	static const uint8_t codes[OPERATOR_ACCUMULATE + 1] = {
		[OPERATOR_EQUAL] = BPF_JEQ,    [OPERATOR_NOT_EQUAL] = BPF_JNE,
		[OPERATOR_LESS] = BPF_JSLT,    [OPERATOR_LESS_EQUAL] = BPF_JSLE,
		[OPERATOR_GREATER] = BPF_JSGT, [OPERATOR_GREATER_EQUAL] = BPF_JSGE,
	};
	return codes[operation];
}

static struct operand lower_match(struct lowering *lowering, const struct expression *match)
{
	struct regex_program program = { "", 1 };
	const char *complaint = regex_compile(lowering->ir->arena, match->text, &program);
	if (complaint)
		diagnose_error(lowering->generator->translation->diagnostics, match->location,
			       "invalid regular expression: %s", complaint);
	struct operand subject =
		text_address(lowering, lower_spelled_operands(lowering, match)->text);
	struct operand outcome = call_library(
		lowering, intrinsic_named("match"), NULL,
		(struct routine_arguments){
			.texts = { subject, constant_bytes(lowering->generator, program.bytes,
							   program.size) } });
	raise_if(
		lowering, BPF_JSLT, outcome, ZERO,
		(struct fault){ match->location, "regular expression takes too long", NO_OPERAND });
	return outcome;
}

static bool is_test(const struct expression *expression)
{
	enum operation operation = expression->operation;
	if (expression->kind == EXPRESSION_BINARY)
		return operation == OPERATOR_AND || operation == OPERATOR_OR ||
		       comparison_code(operation);
	return expression->kind == EXPRESSION_IN || expression->kind == EXPRESSION_MATCH ||
	       (expression->kind == EXPRESSION_UNARY && operation == OPERATOR_NOT);
}

void lower_condition(struct lowering *lowering, const struct expression *expression,
		     struct ir_block *if_true, struct ir_block *if_false)
{
	struct ir *ir = lowering->ir;
	struct expression **operands = expression->operands.items;
	uint8_t code = comparison_code(expression->operation);
	uint64_t top = *ir_area_top(ir);
	if (!ir->block)
		return;
	if (!is_test(expression)) {
		ir_branch(ir, BPF_JNE, lower_number(lowering, expression), ZERO, if_true, if_false);
	} else if (expression->kind == EXPRESSION_IN) {
		struct place place = prepare_place(lowering, expression);
		ir_branch(ir, BPF_JNE, has_element(lowering, &place), ZERO, if_true, if_false);
	} else if (expression->kind == EXPRESSION_MATCH) {
		ir_branch(ir, code, lower_match(lowering, expression), number_operand(1), if_true,
			  if_false);
	} else if (expression->kind == EXPRESSION_UNARY) {
		lower_condition(lowering, operands[0], if_false, if_true);
	} else if (!code) {
		struct ir_block *second = ir_new_block(ir);
		bool needs_both = expression->operation == OPERATOR_AND;
		lower_condition(lowering, operands[0], needs_both ? second : if_true,
				needs_both ? if_false : second);
		ir_start(ir, second);
		lower_condition(lowering, operands[1], if_true, if_false);
	} else if (operands[0]->type == TYPE_STRING) {
		ir_branch(ir, code, compare_texts(lowering, expression), ZERO, if_true, if_false);
	} else {
		struct value *values = lower_operands(lowering, expression);
		ir_branch(ir, code, values[0].number, values[1].number, if_true, if_false);
	}
	*ir_area_top(ir) = top;
}

static struct operand lower_conditional(struct lowering *lowering,
					const struct expression *conditional, bool is_read)
{
	struct ir *ir = lowering->ir;
	struct ir_block *arms[] = { ir_new_block(ir), ir_new_block(ir) }, *after = ir_new_block(ir);
	struct operand result = ir_register(ir), value = ZERO;
	lower_condition(lowering, conditional->operands.items[0], arms[0], arms[1]);
	for (size_t index = 0; index < 2; index++) {
		const struct expression *arm = conditional->operands.items[index + 1];
		ir_start(ir, arms[index]);
		if (!is_read)
			lower_effect(lowering, arm);
		else if (ir->block)
			ir_move(ir, result, value = lower_number(lowering, arm));
		ir_jump(ir, after);
	}
	ir_start(ir, after);
	return arms[0]->is_reached && arms[1]->is_reached ? result : value;
}

static struct operand lower_operation(struct lowering *lowering,
				      const struct expression *expression)
{
	struct ir *ir = lowering->ir;
	struct value *values = lower_operands(lowering, expression);
	if (expression->kind == EXPRESSION_BINARY) {
		check_divisor(lowering, expression, values[1].number);
		return apply_operator(ir, expression->operation, values[0].number,
				      values[1].number);
	}
	if (expression->operation == OPERATOR_COMPLEMENT)
		return ir_with(ir, BPF_XOR, values[0].number, -1);
	return apply_operator(ir, expression->operation, ZERO, values[0].number);
}

static struct operand lower_other_number(struct lowering *lowering,
					 const struct expression *expression)
{
	struct place place;
	switch (expression->kind) {
	case EXPRESSION_NUMBER:
		return number_operand(expression->number);
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
		place = prepare_place(lowering, expression);
		return read_place(lowering, &place).number;
	case EXPRESSION_UNARY:
	case EXPRESSION_BINARY:
		return lower_operation(lowering, expression);
	case EXPRESSION_CONDITIONAL:
		return lower_conditional(lowering, expression, true);
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		return lower_update(lowering, expression, true).number;
	case EXPRESSION_CALL:
		return lower_call(lowering, expression, NULL).number;
	case EXPRESSION_PRINT:
		lower_print(lowering, expression);
		return ZERO;
	case EXPRESSION_EXTRACT:
		return lower_extraction(lowering, expression);
	case EXPRESSION_BUCKET:
		place = prepare_place(lowering, expression->operands.items[0]->operands.items[0]);
		return read_bucket(lowering, &place,
				   lower_number(lowering, expression->operands.items[1]),
				   expression->location);
	case EXPRESSION_SITE_VALUE:
		return lower_site_value(lowering, expression).number;
	default:
		assert(expression->kind == EXPRESSION_INTRINSIC);
		return lower_number_intrinsic(lowering, expression);
	}
}

struct operand lower_number(struct lowering *lowering, const struct expression *expression)
{
	struct ir *ir = lowering->ir;
	if (!ir->block)
		return ZERO;
	if (is_test(expression)) {
		struct ir_block *if_true = ir_new_block(ir), *if_false = ir_new_block(ir);
		lower_condition(lowering, expression, if_true, if_false);
		return truth_of_branches(ir, if_true, if_false);
	}
	uint64_t top = *ir_area_top(ir);
	struct operand number = lower_other_number(lowering, expression);
	*ir_area_top(ir) = top;
	return number.kind ? number : ZERO;
}

struct value lower_value(struct lowering *lowering, const struct expression *expression)
{
	if (expression->type == TYPE_STRING)
		return (struct value){ .text = lower_text(lowering, expression) };
	return (struct value){ .number = lower_number(lowering, expression) };
}

void lower_effect(struct lowering *lowering, const struct expression *expression)
{
	if (!expression || !lowering->ir->block)
		return;
	switch (expression->kind) {
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		lower_update(lowering, expression, false);
		break;
	case EXPRESSION_CONDITIONAL:
		lower_conditional(lowering, expression, false);
		break;
	default:
		lower_value(lowering, expression);
	}
}
