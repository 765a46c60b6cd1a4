/* statement.c - control flow. */
#include "translator/lower/statement.h"
#include "translator/analysis/effects.h"
#include "translator/lower/calls.h"
#include "translator/lower/commits.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/foreach.h"
#include "translator/lower/locks.h"
#include "translator/lower/splits.h"
#include "translator/lower/variables.h"

void leave_enclosures(struct lowering *lowering, const struct enclosure *kept)
{
	struct operand outermost = NO_OPERAND;
	for (const struct enclosure *left = lowering->activation->enclosure; left != kept;
	     left = left->outer)
		if (left->iteration.kind)
			outermost = left->iteration;
	if (outermost.kind)
		HOST_CALL(lowering, LOOP_END, outermost);
}

void lower_enclosed(struct lowering *lowering, const struct statement *body,
		    struct enclosure enclosure)
{
	enclosure.outer = lowering->activation->enclosure;
	lowering->activation->enclosure = &enclosure;
	lowering->loop_depth += enclosure.again != NULL;
	lower_statement(lowering, body);
	lowering->loop_depth -= enclosure.again != NULL;
	lowering->activation->enclosure = enclosure.outer;
}

static void lower_escape(struct lowering *lowering, const struct statement *statement)
{
	const struct enclosure *target = lowering->activation->enclosure;
	while (statement->kind == STATEMENT_LEAVE ? target->label != statement->label
						  : !target->again)
		target = target->outer;
	leave_enclosures(lowering, target);
	ir_jump(lowering->ir, statement->kind == STATEMENT_CONTINUE ? target->again : target->exit);
}

static void lower_choice(struct lowering *lowering, const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	struct ir_block *first = ir_new_block(ir), *second = ir_new_block(ir),
			*after = ir_new_block(ir);
	uint64_t top = *ir_area_top(ir);
	lower_condition(lowering, statement->expression, first, second);
	*ir_area_top(ir) = top;
	ir_start(ir, first);
	lower_statement(lowering, statement->body);
	ir_jump(ir, after);
	ir_start(ir, second);
	lower_statement(lowering, statement->alternative);
	ir_start(ir, after);
}

/* A round counts as the statements that it is sure to reach, which is never more than upstream
 * would count. */
static int64_t actions_per_round(const struct statement *body)
{
	int64_t count = 0;
	VECTOR_EACH (child, body->statements) {
		count++;
		if ((*child)->kind != STATEMENT_EXPRESSION)
			break;
	}
	return count ? count : 1;
}

static void lower_loop(struct lowering *lowering, const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	struct ir_block *head = ir_new_block(ir), *body = ir_new_block(ir);
	struct enclosure loop = { .exit = ir_new_block(ir), .again = ir_new_block(ir) };
	lower_effect(lowering, statement->initial);
	ir_start(ir, head);
	if (statement->expression)
		lower_condition(lowering, statement->expression, body, loop.exit);
	ir_start(ir, body);
	count_actions(lowering, statement->location, actions_per_round(statement->body));
	lower_enclosed(lowering, statement->body, loop);
	ir_start(ir, loop.again);
	lower_effect(lowering, statement->step);
	ir_jump(ir, head);
	ir_start(ir, loop.exit);
}

static bool is_empty(const struct statement *statement)
{
	return !statement || (statement->kind == STATEMENT_BLOCK && !statement->statements.count);
}

static void lower_try(struct lowering *lowering, const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	struct ir_block *caught = ir_new_block(ir), *after = ir_new_block(ir);
	struct catcher outer = lowering->catcher;
	lowering->catcher =
		(struct catcher){ caught, .wants_text = statement->expression, .is_try = true };
	lower_statement(lowering, statement->body);
	lowering->catcher = outer;
	ir_jump(ir, after);
	ir_start(ir, caught);
	/* A spent budget is spent in the catch too, as in SystemTap if that has any statement. */
	if (ir->block && (statement->expression || !is_empty(statement->alternative)) &&
	    statement_effects(lowering->generator->translation, statement->body,
			      lowering->in_kernel ? SIDE_KERNEL : SIDE_INTERPRETER) &
		    EFFECT_LOOPS)
		count_actions(lowering, statement->location, 0);
	if (ir->block && statement->expression) {
		struct place place = prepare_place(lowering, statement->expression);
		write_place(lowering, &place, (struct value){ .text = caught_text(lowering) });
	}
	lower_statement(lowering, statement->alternative);
	ir_start(ir, after);
}

static void lower_scope(struct lowering *lowering, const struct statement *statement)
{
	struct enclosure scope = { .exit = ir_new_block(lowering->ir), .label = statement->label };
	lower_enclosed(lowering, statement->body, scope);
	ir_start(lowering->ir, scope.exit);
}

void lower_statement(struct lowering *lowering, const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	if (!statement || !ir->block)
		return;
	const struct location *outer = ir->location;
	ir->location = statement->location;
	uint64_t top = *ir_area_top(ir);
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		VECTOR_EACH (child, statement->statements)
			lower_statement(lowering, *child);
		break;
	case STATEMENT_EXPRESSION:
		lower_effect(lowering, statement->expression);
		break;
	case STATEMENT_IF:
		lower_choice(lowering, statement);
		break;
	case STATEMENT_LOOP:
		lower_loop(lowering, statement);
		break;
	case STATEMENT_FOREACH:
		lower_foreach(lowering, statement);
		break;
	case STATEMENT_TRY:
		lower_try(lowering, statement);
		break;
	case STATEMENT_RETURN:
		lower_return(lowering, statement->expression);
		break;
	case STATEMENT_DELETE:
		lower_delete(lowering, statement->expression);
		break;
	case STATEMENT_BREAK:
	case STATEMENT_CONTINUE:
	case STATEMENT_LEAVE:
		lower_escape(lowering, statement);
		break;
	case STATEMENT_NEXT:
		leave_enclosures(lowering, NULL);
		ir_jump(ir, lowering->activation->next);
		break;
	case STATEMENT_SCOPE:
		lower_scope(lowering, statement);
		break;
	case STATEMENT_SPLIT:
		lower_split(lowering, statement->rest);
		break;
	case STATEMENT_LOCK:
		lower_lock(lowering);
		break;
	case STATEMENT_COMMIT:
		lower_commit(lowering, statement->rest);
		break;
	}
	ir->location = outer;
	*ir_area_top(ir) = top;
}
