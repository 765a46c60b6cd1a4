#include "translator/elaborate/expand.h"

#include "translator/elaborate/constants.h"
#include "translator/elaborate/entry.h"
#include "translator/elaborate/fold.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/pointee.h"
#include "translator/elaborate/target.h"

/* Each round may go through the whole script, so their number is bounded. */
enum {
	CAREFUL_ROUNDS = 8,
	MOST_ROUNDS = 100
};

enum access {
	READS = 1,
	WRITES = 2
};

void make_unresolved(struct elaborator *elaborator, struct expression *expression, unsigned flags,
		     const char *format, ...)
{
	const char *message = ARENA_FORMAT(elaborator->arena, format);
	*expression = (struct expression){ .kind = EXPRESSION_UNRESOLVED,
					   .location = expression->location,
					   .number = flags,
					   .text = message };
}

struct expression *find_unresolved(struct expression *expression)
{
	if (expression->kind == EXPRESSION_UNRESOLVED && expression->number != UNRESOLVED_UNREACHED)
		return expression;
	VECTOR_EACH (each, expression->operands) {
		struct expression *found = find_unresolved(*each);
		if (found)
			return found;
	}
	return NULL;
}

static void expand_operands(struct walk *walk, struct expression *expression)
{
	VECTOR_EACH (each, expression->operands)
		expand_expression(walk, *each);
}

static void refuse_array(struct walk *walk, struct expression *use, unsigned access, size_t arity)
{
	struct elaborator *elaborator = walk->elaborator;
	const char *similar = "";
	if (!walk->is_testing && may_suggest(elaborator)) {
		struct string_list names = global_names(elaborator);
		similar = similar_names(elaborator->arena, use->text, &names);
	}
	bool acts = access & WRITES || is_in_script(use->location);
	make_unresolved(elaborator, use, acts ? UNRESOLVED_ACTS : 0,
			"unresolved arity-%zu global array %s, missing global declaration?%s",
			arity, use->text, similar);
}

/* ARITY is the number of keys that USE is given, or that a loop takes from it. */
static struct pointee *bind_variable(struct walk *walk, struct expression *use, unsigned access,
				     size_t arity)
{
	expand_operands(walk, use);
	if (!use->variable)
		use->variable = find_variable(walk->elaborator, walk->unit, use, arity > 0);
	if (!use->variable && arity) {
		refuse_array(walk, use, access, arity);
		return NULL;
	}
	if (!use->variable)
		use->variable = add_local(walk->elaborator, walk->unit, use->text, use->location);
	struct variable_facts *facts = use->variable->facts;
	facts->is_read |= (access & READS) != 0;
	facts->is_written |= (access & WRITES) != 0;
	return &facts->pointee;
}

/* `p[1]`, where p is no array but a local that holds a typed pointer, indexes target memory. */
static struct pointee *expand_element(struct walk *walk, struct expression *element)
{
	struct variable *local = table_find_name(&walk->unit->names, element->text);
	if (element->variable || !local || !local->facts->pointee.type ||
	    element->operands.count != 1 ||
	    find_variable(walk->elaborator, walk->unit, element, true))
		return bind_variable(walk, element, READS, element->operands.count);
	struct builder builder = builder_at(walk->elaborator, element->location);
	*element = *build_expression(builder, EXPRESSION_INDEX, TYPE_UNKNOWN,
				     build_variable(builder, local), operand(element, 0), NULL);
	return expand_target(walk, element);
}

static bool is_place(const struct expression *expression)
{
	return expression->kind == EXPRESSION_VARIABLE || expression->kind == EXPRESSION_ELEMENT;
}

static struct pointee *expand_update(struct walk *walk, struct expression *update, unsigned access)
{
	struct expression *place = operand(update, 0);
	if (!is_place(place)) {
		expand_target_update(walk, update);
		return NULL;
	}
	struct pointee *value = NULL;
	struct pointee *stored = bind_variable(walk, place, access, place->operands.count);
	if (update->kind == EXPRESSION_ASSIGN)
		value = expand_expression(walk, operand(update, 1));
	if (!stored) {
		*update = *place;
		return NULL;
	}
	if (update->operation != OPERATOR_NONE)
		return NULL;
	pointee_flow(walk->elaborator, value, stored);
	return value;
}

static void expand_unused(struct walk *walk, struct expression *expression)
{
	if (expression && is_update(expression))
		expand_update(walk, expression, WRITES);
	else if (expression)
		expand_expression(walk, expression);
}

enum truth expand_condition(struct walk *walk, struct expression *condition)
{
	if (is_literal(condition) && walk->elaborator->settings->unoptimized &&
	    is_in_script(condition->location))
		return TRUTH_UNKNOWN;
	unsigned undecided = walk->undecided;
	expand_expression(walk, condition);
	fold_site_properties(walk, condition);
	return walk->undecided == undecided ? truth_of(condition) : TRUTH_AWAITED;
}

static struct pointee *expand_conditional(struct walk *walk, struct expression *conditional)
{
	struct expression *condition = operand(conditional, 0);
	enum truth truth = expand_condition(walk, condition);
	if (truth == TRUTH_AWAITED)
		return NULL;
	if (truth != TRUTH_UNKNOWN && is_literal(condition)) {
		*conditional = *operand(conditional, truth == ALWAYS_TRUE ? 1 : 2);
		return expand_expression(walk, conditional);
	}
	struct pointee *arms[2] = { NULL, NULL };
	for (size_t arm = 0; arm < 2; arm++)
		if (truth != (arm ? ALWAYS_TRUE : ALWAYS_FALSE))
			arms[arm] = expand_expression(walk, operand(conditional, arm + 1));
	/* The condition may have effects, so it stays. */
	if (truth != TRUTH_UNKNOWN)
		make_unresolved(walk->elaborator,
				operand(conditional, truth == ALWAYS_TRUE ? 2 : 1),
				UNRESOLVED_UNREACHED, "never evaluated");
	if (!arms[0] || !arms[1])
		return arms[0] ? arms[0] : arms[1];
	struct pointee *either = pointee_create(walk->elaborator->arena, NULL, SPACE_KERNEL);
	pointee_flow(walk->elaborator, arms[0], either);
	pointee_flow(walk->elaborator, arms[1], either);
	return either;
}

static void expand_binary(struct walk *walk, struct expression *binary)
{
	struct expression *left = operand(binary, 0);
	fold_literal_shift(binary);
	if (binary->operation == OPERATOR_AND || binary->operation == OPERATOR_OR) {
		unsigned undecided = walk->undecided;
		expand_expression(walk, left);
		if (walk->undecided != undecided)
			return;
		/* In `x && @defined($a) && $a`, the left side is no constant, yet it decides. */
		bool decides =
			left->kind == EXPRESSION_BINARY && left->operation == binary->operation
				? operand(left, 1)->kind == EXPRESSION_NUMBER
				: true;
		if (decides && truth_of(left) == (binary->operation == OPERATOR_OR ? ALWAYS_TRUE
										   : ALWAYS_FALSE))
			make_number(operand(binary, 1), binary->operation == OPERATOR_OR);
	} else {
		expand_expression(walk, left);
	}
	expand_expression(walk, operand(binary, 1));
	fold_operator(walk->elaborator, binary);
}

static struct pointee *expand_call(struct walk *walk, struct expression *call)
{
	expand_operands(walk, call);
	if (call->kind == EXPRESSION_CALL && !call->function)
		bind_call(walk->elaborator, walk->unit, call);
	if (call->kind == EXPRESSION_CALL)
		return &call->function->facts->pointee;
	for (size_t index = 0; index < call->operands.count; index++)
		if (intrinsic_needs_literal(call->intrinsic, index))
			fold_site_properties(walk, operand(call, index));
	return NULL;
}

static void expand_defined(struct walk *walk, struct expression *defined)
{
	struct expression *subject = operand(defined, 0);
	if (subject->kind == EXPRESSION_VARIABLE) {
		const struct variable *variable =
			find_variable(walk->elaborator, walk->unit, subject, false);
		make_number(defined,
			    variable && (variable->is_global || variable->facts->is_written));
		return;
	}
	struct walk test = { walk->elaborator, walk->unit, .is_testing = true };
	if (walk->patience != WAIT_FOR_ALL)
		test.patience = SETTLE_ALL;
	expand_expression(&test, subject);
	if (test.waiting || test.undecided)
		walk->undecided++;
	else
		make_number(defined, !find_unresolved(subject));
}

struct pointee *expand_expression(struct walk *walk, struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_NUMBER:
	case EXPRESSION_STRING:
	case EXPRESSION_WILDCARD:
	case EXPRESSION_UNRESOLVED:
		return NULL;
	case EXPRESSION_VARIABLE:
		return bind_variable(walk, expression, READS, 0);
	case EXPRESSION_ELEMENT:
		return expand_element(walk, expression);
	case EXPRESSION_IN:
		bind_variable(walk, expression, READS, expression->operands.count);
		return NULL;
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		return expand_update(walk, expression,
				     expression->operation == OPERATOR_NONE ? WRITES
									    : READS | WRITES);
	case EXPRESSION_CONDITIONAL:
		return expand_conditional(walk, expression);
	case EXPRESSION_BINARY:
		expand_binary(walk, expression);
		return NULL;
	case EXPRESSION_CALL:
	case EXPRESSION_INTRINSIC:
		return expand_call(walk, expression);
	case EXPRESSION_DEFINED:
		expand_defined(walk, expression);
		return NULL;
	case EXPRESSION_ENTRY:
		return expand_entry(walk, expression);
	case EXPRESSION_CONSTANT:
	case EXPRESSION_EMBEDDED:
		expand_constant(walk, expression);
		return NULL;
	case EXPRESSION_UNARY:
	case EXPRESSION_MATCH:
	case EXPRESSION_PRINT:
	case EXPRESSION_EXTRACT:
	case EXPRESSION_HISTOGRAM:
	case EXPRESSION_BUCKET:
		expand_operands(walk, expression);
		fold_operator(walk->elaborator, expression);
		return NULL;
	default:
		return expand_target(walk, expression);
	}
}

/* Each of these returns whether control never reaches the statement's end. */
static bool expand_statement(struct walk *walk, struct statement *statement);

static void set_aside(struct walk *walk, struct statement *statement)
{
	if (statement && is_in_script(statement->location))
		VECTOR_PUSH(walk->elaborator->arena, walk->unit->unreached, statement);
}

static bool expand_block(struct walk *walk, struct statement *block)
{
	for (size_t index = 0; index < block->statements.count; index++)
		if (expand_statement(walk, block->statements.items[index])) {
			for (size_t later = index + 1; later < block->statements.count; later++)
				set_aside(walk, block->statements.items[later]);
			block->statements.count = index + 1;
			return true;
		}
	return false;
}

static bool expand_if(struct walk *walk, struct statement *statement)
{
	struct expression *condition = statement->expression;
	enum truth truth = expand_condition(walk, condition);
	if (truth == TRUTH_AWAITED)
		return false;
	if (truth == TRUTH_UNKNOWN) {
		bool leaves = expand_statement(walk, statement->body);
		return statement->alternative && expand_statement(walk, statement->alternative) &&
		       leaves;
	}
	struct builder builder = builder_at(walk->elaborator, statement->location);
	struct statement *taken = truth == ALWAYS_TRUE ? statement->body : statement->alternative;
	set_aside(walk, truth == ALWAYS_TRUE ? statement->alternative : statement->body);
	struct statement *block = build_block(builder, NULL);
	if (condition->kind != EXPRESSION_NUMBER)
		VECTOR_PUSH(builder.arena, block->statements,
			    build_statement(builder, STATEMENT_EXPRESSION, condition));
	if (taken)
		VECTOR_PUSH(builder.arena, block->statements, taken);
	*statement = *block;
	return taken && expand_statement(walk, taken);
}

static void expand_loop_body(struct walk *walk, struct statement *loop)
{
	walk->loops++;
	expand_statement(walk, loop->body);
	walk->loops--;
}

static void expand_loop(struct walk *walk, struct statement *loop)
{
	expand_unused(walk, loop->initial);
	enum truth truth =
		loop->expression ? expand_condition(walk, loop->expression) : ALWAYS_TRUE;
	if (truth == TRUTH_AWAITED)
		return;
	if (truth == ALWAYS_FALSE) {
		set_aside(walk, loop->body);
		loop->body = build_block(builder_at(walk->elaborator, loop->location), NULL);
		loop->step = NULL;
	}
	expand_loop_body(walk, loop);
	expand_unused(walk, loop->step);
}

static void expand_foreach(struct walk *walk, struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	struct pointee *values = NULL;
	if (is_place(statement->expression))
		values = bind_variable(walk, statement->expression, READS, loop->keys.count);
	else
		expand_expression(walk, statement->expression);
	VECTOR_EACH (key, loop->keys)
		bind_variable(walk, *key, READS | WRITES, 0);
	if (loop->value)
		pointee_flow(walk->elaborator, values,
			     bind_variable(walk, loop->value, READS | WRITES, 0));
	if (statement->step)
		expand_expression(walk, statement->step);
	expand_loop_body(walk, statement);
}

static void expand_delete(struct walk *walk, struct statement *statement)
{
	struct expression *place = statement->expression;
	if (is_place(place))
		bind_variable(walk, place, READS | WRITES, place->operands.count);
	else
		make_unresolved(walk->elaborator, place, UNRESOLVED_ACTS,
				"only a variable or an array element can be deleted");
	if (!is_place(place))
		statement->kind = STATEMENT_EXPRESSION;
}

static void refuse_jump(struct walk *walk, struct statement *jump)
{
	struct builder builder = builder_at(walk->elaborator, jump->location);
	*jump = *build_statement(builder, STATEMENT_EXPRESSION, build_number(builder, 0));
	make_unresolved(walk->elaborator, jump->expression, UNRESOLVED_ACTS,
			"cannot 'break' or 'continue' outside a loop");
}

static bool expand_statement(struct walk *walk, struct statement *statement)
{
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		return expand_block(walk, statement);
	case STATEMENT_SCOPE:
		expand_statement(walk, statement->body);
		return false;
	case STATEMENT_IF:
		return expand_if(walk, statement);
	case STATEMENT_EXPRESSION:
		expand_unused(walk, statement->expression);
		return false;
	case STATEMENT_LOOP:
		expand_loop(walk, statement);
		return false;
	case STATEMENT_FOREACH:
		expand_foreach(walk, statement);
		return false;
	case STATEMENT_TRY:
		expand_statement(walk, statement->body);
		if (statement->expression)
			bind_variable(walk, statement->expression, READS | WRITES, 0);
		if (statement->alternative)
			expand_statement(walk, statement->alternative);
		return false;
	case STATEMENT_DELETE:
		expand_delete(walk, statement);
		return false;
	case STATEMENT_RETURN:
		if (statement->expression)
			pointee_flow(walk->elaborator,
				     expand_expression(walk, statement->expression),
				     &walk->unit->function->facts->pointee);
		return true;
	case STATEMENT_BREAK:
	case STATEMENT_CONTINUE:
		if (!walk->loops)
			refuse_jump(walk, statement);
		return true;
	default:
		return true;
	}
}

/* Walks every unit that has work left, those made on the way included.  Returns whether an @defined
 * is among what still waits. */
static bool run_round(struct elaborator *elaborator, enum patience patience)
{
	struct unit_list *units = &elaborator->unexpanded;
	size_t old_count = units->count;
	size_t kept = 0;
	bool is_undecided = false;
	elaborator->round++;
	elaborator->has_learnt = false;
	for (size_t index = 0; index < units->count; index++) {
		struct walk walk = { elaborator, units->items[index],
				     .patience = index < old_count ? patience : WAIT_FOR_ALL };
		expand_statement(&walk, walk.unit->body);
		if (walk.waiting || walk.undecided)
			units->items[kept++] = walk.unit;
		is_undecided |= walk.undecided > 0;
	}
	units->count = kept;
	return is_undecided;
}

void expand_units(struct elaborator *elaborator)
{
	enum patience patience = WAIT_FOR_ALL;
	for (unsigned round = 0; elaborator->unexpanded.count; round++) {
		elaborator->is_hasty = round >= CAREFUL_ROUNDS;
		bool is_undecided = run_round(elaborator, patience);
		if (round >= MOST_ROUNDS)
			patience = SETTLE_ALL;
		else if (elaborator->has_learnt)
			patience = WAIT_FOR_ALL;
		else
			patience = is_undecided ? SETTLE_DEFINED : SETTLE_ALL;
	}
}
