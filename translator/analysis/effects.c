/* effects.c - what running an expression, statement or function may do. */
#include "translator/analysis/effects.h"
#include "common/module/format.h"
#include "translator/analysis/calls.h"
#include "translator/analysis/references.h"
#include "translator/architectures/architecture.h"

static unsigned kind_of_action(unsigned flags)
{
	if (flags & ROUTINE_PURE)
		return 0;
	if (flags & ROUTINE_OUTPUT)
		return EFFECT_SENDS;
	return flags & ROUTINE_KEEPS_STATE ? EFFECT_CHANGES_KEPT : EFFECT_CHANGES_STATE;
}

static unsigned flag_effects(unsigned flags)
{
	return kind_of_action(flags) | (flags & ROUTINE_GURU ? EFFECT_NEEDS_GURU : 0) |
	       (flags & ROUTINE_READS_TASK ? EFFECT_READS_TASK : 0) |
	       (flags & ROUTINE_READS_MEMORY ? EFFECT_PERISHABLE : 0) |
	       (flags & ROUTINE_KEEPS_STATE ? EFFECT_KEEPS_STATE : 0) |
	       (flags & ROUTINE_RAISES ? EFFECT_RAISES : 0);
}

static unsigned inspecting(const struct plan *plan, const struct expression *expression,
			   enum side side)
{
	for (size_t index = 0; plan && plan->is_traced && index < expression->operands.count;
	     index++)
		if (needed_references(plan, expression, index, side) & REFERS_NAMES)
			return EFFECT_READS_NAMES;
	return 0;
}

static bool is_in_frame(const struct expression *address)
{
	while (address->kind == EXPRESSION_BINARY && address->operation == OPERATOR_ADD)
		address = address->operands.items[0];
	if (address->kind != EXPRESSION_INTRINSIC || address->intrinsic->kind != INTRINSIC_REGISTER)
		return false;
	const struct expression *number = address->operands.items[0];
	return number->kind == EXPRESSION_NUMBER && (number->number == architecture.stack_pointer ||
						     number->number == architecture.frame_pointer);
}

bool may_need_page(const struct expression *expression)
{
	if (expression->kind != EXPRESSION_INTRINSIC)
		return false;
	enum intrinsic_kind kind = expression->intrinsic->kind;
	if (kind == INTRINSIC_READ_USER || kind == INTRINSIC_PEEK_USER)
		return !is_in_frame(expression->operands.items[0]);
	return reads_user_text(expression);
}

static unsigned intrinsic_effects(const struct expression *call)
{
	unsigned flags = call->intrinsic->flags;
	unsigned effects = flag_effects(flags) | (may_need_page(call) ? EFFECT_MAY_NEED_PAGE : 0);
	if (reads_user_text(call))
		effects |= EFFECT_READS_USER_TEXT;
	switch (call->intrinsic->kind) {
	case INTRINSIC_ROUTINE:
		return effects | (flags & ROUTINE_READS_TASK ? EFFECT_PERISHABLE : 0);
	case INTRINSIC_IN_TARGET:
	case INTRINSIC_USER_REGISTER:
	case INTRINSIC_ARGUMENT:
		return effects | EFFECT_PERISHABLE;
	case INTRINSIC_KERNEL_STACK:
		return effects | EFFECT_PERISHABLE | EFFECT_NEEDS_REGISTERS;
	case INTRINSIC_HAS_REGISTERS:
	case INTRINSIC_REGISTER:
		return effects | EFFECT_NEEDS_REGISTERS;
	case INTRINSIC_MONOTONIC_TIME:
	case INTRINSIC_BOOT_TIME:
	case INTRINSIC_JIFFIES:
	case INTRINSIC_RANDOM:
		return effects | EFFECT_VARIES;
	case INTRINSIC_ERROR:
		return EFFECT_ENDS_RUN | EFFECT_RAISES;
	case INTRINSIC_EXIT:
		return EFFECT_ENDS_RUN | EFFECT_EXITS;
	case INTRINSIC_ABORT:
		return EFFECT_ENDS_RUN | EFFECT_EXITS | EFFECT_RAISES | EFFECT_ABORTS;
	default:
		return effects;
	}
}

static unsigned print_effects(const struct expression *print)
{
	unsigned effects = print->print.to_string ? 0 : EFFECT_SENDS;
	if (is_histogram_print(print))
		return effects | EFFECT_RAISES;
	FORMAT_EACH (piece, print->text)
		if (piece->conversion == 'm' || piece->conversion == 'M')
			effects |= EFFECT_PERISHABLE | EFFECT_RAISES;
	return effects;
}

static unsigned writing(const struct expression *place)
{
	if (!place)
		return 0;
	if (!place->variable->is_global)
		return EFFECT_ASSIGNS_LOCAL;
	return EFFECT_CHANGES_STATE |
	       (place->kind == EXPRESSION_ELEMENT ? EFFECT_CHANGES_ARRAY | EFFECT_RAISES : 0);
}

static unsigned dividing(const struct expression *expression)
{
	if (expression->operation != OPERATOR_DIVIDE && expression->operation != OPERATOR_MODULO)
		return 0;
	const struct expression *divisor = expression->operands.items[1];
	return divisor->kind == EXPRESSION_NUMBER && divisor->number ? 0 : EFFECT_RAISES;
}

unsigned node_effects(const struct expression *expression, enum side side)
{
	struct expression *const *operands = expression->operands.items;
	switch (expression->kind) {
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
	case EXPRESSION_IN:
		return expression->variable->is_global ? EFFECT_USES_GLOBALS : 0;
	case EXPRESSION_BINARY:
		return dividing(expression);
	case EXPRESSION_ASSIGN:
		return writing(operands[0]) | dividing(expression);
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		return writing(operands[0]);
	case EXPRESSION_MATCH:
		/* Only the kernel gives up on one that takes too long. */
		return EFFECT_CHANGES_KEPT | EFFECT_KEEPS_STATE |
		       (side == SIDE_KERNEL ? EFFECT_RAISES : 0);
	case EXPRESSION_UNRESOLVED:
		return expression->number & UNRESOLVED_ACTS ? EFFECT_CHANGES_STATE : 0;
	case EXPRESSION_PRINT:
		return print_effects(expression);
	case EXPRESSION_EXTRACT:
	case EXPRESSION_BUCKET:
		return EFFECT_RAISES;
	case EXPRESSION_INTRINSIC:
		return intrinsic_effects(expression);
	default:
		return 0;
	}
}

/* Whether CONDITION is known to come out as VALUE on that side. */
static bool is_decided(const struct expression *condition, enum side side, bool value)
{
	if (condition->kind == EXPRESSION_UNARY && condition->operation == OPERATOR_NOT)
		return is_decided(condition->operands.items[0], side, !value);
	return condition->kind == EXPRESSION_INTRINSIC &&
	       condition->intrinsic->kind == INTRINSIC_IN_KERNEL && (side == SIDE_KERNEL) == value;
}

unsigned expression_effects(const struct translation *translation,
			    const struct expression *expression, enum side side)
{
	if (!expression || expression->kind == EXPRESSION_SITE_VALUE)
		return 0;
	unsigned effects =
		node_effects(expression, side) | inspecting(translation->plan, expression, side);
	if (expression->kind == EXPRESSION_CALL)
		effects |= expression->function->plan->effects[side];
	for (size_t index = 0; index < expression->operands.count; index++) {
		struct expression *const *operands = expression->operands.items;
		if (expression->kind != EXPRESSION_CONDITIONAL || index == 0 ||
		    !is_decided(operands[0], side, index == 2))
			effects |= expression_effects(translation, operands[index], side);
	}
	return effects;
}

static bool always_returns(const struct statement *statement, enum side side)
{
	if (statement->kind == STATEMENT_BLOCK)
		return statement->statements.count &&
		       always_returns(VECTOR_LAST(statement->statements), side);
	if (statement->kind == STATEMENT_IF)
		return is_decided(statement->expression, side, true) &&
		       always_returns(statement->body, side);
	return statement->kind == STATEMENT_RETURN;
}

static unsigned foreach_effects(const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	unsigned effects = EFFECT_LOOPS | EFFECT_RAISES | writing(loop->value);
	VECTOR_EACH (key, loop->keys)
		effects |= writing(*key);
	return effects;
}

static unsigned own_statement_effects(const struct statement *statement)
{
	switch (statement->kind) {
	case STATEMENT_LOOP:
		return EFFECT_LOOPS | EFFECT_RAISES;
	case STATEMENT_FOREACH:
		return foreach_effects(statement);
	case STATEMENT_TRY:
		return statement->expression ? EFFECT_CATCHES_TEXT | writing(statement->expression)
					     : 0;
	case STATEMENT_DELETE:
		return (writing(statement->expression) & ~EFFECT_RAISES) |
		       (statement->expression->variable->is_global ? EFFECT_CHANGES_ARRAY : 0);
	case STATEMENT_RETURN:
	case STATEMENT_NEXT:
	case STATEMENT_LEAVE:
		return EFFECT_LEAVES;
	case STATEMENT_SPLIT:
		return EFFECT_SENDS | EFFECT_LEAVES;
	case STATEMENT_COMMIT:
		return EFFECT_CHANGES_STATE | EFFECT_LOOPS;
	default:
		return 0;
	}
}

unsigned statement_effects(const struct translation *translation, const struct statement *statement,
			   enum side side)
{
	if (!statement)
		return 0;
	unsigned effects = own_statement_effects(statement) |
			   expression_effects(translation, statement->initial, side) |
			   expression_effects(translation, statement->expression, side) |
			   expression_effects(translation, statement->step, side);
	bool is_choice = statement->kind == STATEMENT_IF;
	if (!is_choice || !is_decided(statement->expression, side, false))
		effects |= statement_effects(translation, statement->body, side);
	if (!is_choice || !is_decided(statement->expression, side, true))
		effects |= statement_effects(translation, statement->alternative, side);
	VECTOR_EACH (child, statement->statements) {
		effects |= statement_effects(translation, *child, side);
		if (always_returns(*child, side))
			break;
	}
	return effects;
}

static unsigned function_effects(const struct translation *translation,
				 const struct function *function, enum side side)
{
	unsigned effects = statement_effects(translation, function->body, side);
	if (function->plan->cycle)
		effects |= EFFECT_LOOPS | EFFECT_RAISES;
	if (goes_to_next_overload(function))
		effects |= function->next_overload ? function->next_overload->plan->effects[side]
						   : EFFECT_RAISES;
	return effects & ~(EFFECT_ASSIGNS_LOCAL | EFFECT_LEAVES);
}

void summarize_effects(struct translation *translation, struct function_list functions)
{
	for (size_t first = 0, end; first < functions.count; first = end) {
		/* The members of a cycle stand together, and each can do what any does. */
		unsigned cycle = functions.items[first]->plan->cycle;
		for (end = first + 1; cycle && end < functions.count; end++)
			if (functions.items[end]->plan->cycle != cycle)
				break;
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			unsigned effects = 0;
			for (size_t index = first; index < end; index++)
				effects |=
					function_effects(translation, functions.items[index], side);
			for (size_t index = first; index < end; index++)
				functions.items[index]->plan->effects[side] = effects;
		}
	}
}
