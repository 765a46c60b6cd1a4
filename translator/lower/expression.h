/* expression.h - expressions that give a number, and conditions. */
#ifndef BPFTAP_LOWER_EXPRESSION_H
#define BPFTAP_LOWER_EXPRESSION_H
#include "translator/lower/lowering.h"

struct operand lower_number(struct lowering *lowering, const struct expression *expression);
struct value lower_value(struct lowering *lowering, const struct expression *expression);
void lower_effect(struct lowering *lowering, const struct expression *expression);
void lower_condition(struct lowering *lowering, const struct expression *expression,
		     struct ir_block *if_true, struct ir_block *if_false);
/* Evaluates the operands from left to right; a later one cannot change an earlier one's value. */
struct value *lower_operands(struct lowering *lowering, const struct expression *expression);
struct value detach_value(struct lowering *lowering, struct value value);
bool assigns_locals(const struct lowering *lowering, const struct expression *expression);
/* For a division, check_divisor() comes first. */
void check_divisor(struct lowering *lowering, const struct expression *expression,
		   struct operand divisor);
struct operand apply_operator(struct ir *ir, enum operation operation, struct operand left,
			      struct operand right);
/* Negates VALUE if SIGN is all ones, and not if it is 0. */
struct operand with_sign(struct ir *ir, struct operand value, struct operand sign);
/* 1 if IF_TRUE is reached, and 0 if IF_FALSE is.  Starts both. */
struct operand truth_of_branches(struct ir *ir, struct ir_block *if_true,
				 struct ir_block *if_false);
struct operand clamp(struct ir *ir, struct operand value, int64_t least, int64_t most);
#endif
