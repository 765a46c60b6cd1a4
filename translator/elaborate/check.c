/* check.c - the rules that need types or the call graph.  Also writes types and formats into the
 * tree. */
#include "translator/elaborate/check.h"
#include "common/base/buffer.h"
#include "common/module/format.h"
#include "translator/analysis/calls.h"
#include "translator/analysis/effects.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/warnings.h"
#include "translator/regex/regex.h"

enum {
	MOST_BUCKETS = 128
};

struct checking {
	struct elaborator *elaborator;
	struct unit *unit;
	bool follows_errors; /* a missing type may then be a consequence */
};

/* What the surroundings of an expression let it be, besides a number or a string. */
enum allowance {
	ALLOW_NOTHING = 1,
	ALLOW_STATISTIC = 2,
	ALLOW_WILDCARDS = 4, /* among its keys */
	ALLOW_UNTYPED = 8,
};

static void point_to_origin(const struct checking *checking, const struct location *location)
{
	struct elaborator *elaborator = checking->elaborator;
	if (!is_in_script(location) && checking->unit->origin)
		diagnose_hint(elaborator->diagnostics, "the script uses this through %s",
			      location_describe(elaborator->arena, checking->unit->origin));
}

static void report_fault(const struct checking *checking, const struct location *location,
			 const char *message)
{
	diagnose_error(checking->elaborator->diagnostics, location, "%s", message);
	point_to_origin(checking, location);
}

static void make_empty(const struct elaborator *elaborator, struct expression *expression,
		       enum value_type type)
{
	struct builder builder = builder_at(elaborator, expression->location);
	*expression = type == TYPE_STRING ? *build_string(builder, "") : *build_number(builder, 0);
}

static bool report_node(struct expression *expression, void *data)
{
	const struct checking *checking = data;
	struct elaborator *elaborator = checking->elaborator;
	if (expression->kind != EXPRESSION_UNRESOLVED || expression->number == UNRESOLVED_UNREACHED)
		return true;
	if (expression->number == UNRESOLVED_VARIABLE && elaborator->settings->skip_bad_variables) {
		make_empty(elaborator, expression, expression->type);
		return false;
	}
	diagnose_error(elaborator->diagnostics, expression->location, "%s", expression->text);
	if (expression->where)
		diagnose_hint(elaborator->diagnostics, "%s", expression->where);
	point_to_origin(checking, expression->location);
	return false;
}

void report_unresolved(struct elaborator *elaborator)
{
	VECTOR_EACH (unit, elaborator->units) {
		struct checking checking = { .elaborator = elaborator, .unit = *unit };
		visit_statement((*unit)->body, &(struct visitor){ report_node, NULL, &checking });
	}
}

static void check_expression(struct checking *checking, struct expression *expression,
			     unsigned allowed);

static void check_operands(struct checking *checking, struct expression *expression,
			   unsigned allowed)
{
	VECTOR_EACH (each, expression->operands)
		check_expression(checking, *each, allowed);
}

static void report_untyped(const struct checking *checking, const struct expression *expression)
{
	if (!checking->follows_errors && !checking->elaborator->checks_unused_code)
		report_fault(checking, expression->location, "unresolved type");
}

static void check_variable(struct checking *checking, struct expression *use, unsigned allowed)
{
	const struct variable *variable = use->variable;
	for (size_t index = 0; index < use->operands.count; index++)
		if (operand(use, index)->kind == EXPRESSION_WILDCARD && (allowed & ALLOW_WILDCARDS))
			operand(use, index)->type =
				index < MAXIMUM_KEYS ? variable->key_types[index] : TYPE_LONG;
		else
			check_expression(checking, operand(use, index), 0);
	use->type = variable->type;
	bool needs_type = !(allowed & ALLOW_UNTYPED) || checking->elaborator->settings->unoptimized;
	if (!variable->facts->is_untyped || !needs_type || !is_in_script(use->location))
		return;
	unsigned errors = checking->elaborator->diagnostics->errors;
	report_untyped(checking, use);
	if (checking->elaborator->diagnostics->errors > errors)
		hint_at_target_variable(checking->elaborator, checking->unit, variable);
}

static bool is_same_shape(const struct histogram_shape *a, const struct histogram_shape *b)
{
	return a->kind == b->kind && a->low == b->low && a->high == b->high && a->step == b->step;
}

static void check_histogram(struct checking *checking, struct expression *histogram)
{
	check_operands(checking, histogram, ALLOW_STATISTIC);
	const struct histogram_shape *shape = histogram->shape;
	if (!names_variable(operand(histogram, 0)))
		return;
	struct variable *variable = operand(histogram, 0)->variable;
	if (shape->kind == HISTOGRAM_LINEAR && (shape->step <= 0 || shape->high < shape->low))
		report_fault(checking, histogram->location,
			     "a linear histogram needs a positive step, and its low end first");
	else if (shape->kind == HISTOGRAM_LINEAR &&
		 ((uint64_t)shape->high - (uint64_t)shape->low) / (uint64_t)shape->step >
			 MOST_BUCKETS - 3)
		report_fault(checking, histogram->location,
			     "a linear histogram has at most 128 buckets; take a larger step");
	else if (variable->histogram && !is_same_shape(variable->histogram, shape))
		report_fault(checking, histogram->location,
			     arena_printf(checking->elaborator->arena,
					  "multiple histogram types declared on '%s'",
					  variable->name));
	else
		variable->histogram = shape;
}

static void check_percentile(struct checking *checking, const struct expression *extract)
{
	const struct variable *variable = operand(extract, 0)->variable;
	if (variable->wraps)
		report_fault(
			checking, extract->location,
			"@percentile cannot be taken in an array that wraps; declare it without %");
	if (variable->key_count == MAXIMUM_KEYS)
		report_fault(
			checking, extract->location,
			"@percentile takes an array of at most 8 keys; join two with sprintf()");
}

static void check_extract(struct checking *checking, struct expression *extract)
{
	for (size_t index = 0; index < extract->operands.count; index++)
		check_expression(checking, operand(extract, index), index ? 0 : ALLOW_STATISTIC);
	if (extract->extractor == EXTRACT_PERCENTILE && names_variable(operand(extract, 0)))
		check_percentile(checking, extract);
	if (extract->extractor != EXTRACT_VARIANCE || !names_variable(operand(extract, 0)))
		return;
	struct variable *variable = operand(extract, 0)->variable;
	int64_t shift = extract->number == -1 ? 0 : extract->number;
	if (shift < 0 || shift > 62)
		report_fault(checking, extract->location, "bit shift out of range <0..62>");
	else if (variable->variance_shift && variable->variance_shift != shift)
		report_fault(checking, extract->location,
			     arena_printf(checking->elaborator->arena,
					  "conflicting bit shifts declared on '%s'",
					  variable->name));
	else
		variable->variance_shift = shift;
}

static void append_literally(struct buffer *format, const char *text)
{
	for (; *text; text++)
		buffer_repeat(format, *text, *text == '%' ? 2 : 1);
}

/* Before SystemTap 1.3, %p was padded with zeros: to its width, or else to 16 digits. */
static const char *with_padded_pointers(struct arena *arena, const char *cursor)
{
	const int whole = 18;
	struct buffer format = { 0 };
	struct format_piece piece;
	for (const char *start = cursor; format_next(&cursor, &piece) == FORMAT_PIECE;
	     start = cursor) {
		if (piece.conversion != 'p' || piece.width == FORMAT_FROM_ARGUMENT ||
		    piece.precision == FORMAT_FROM_ARGUMENT) {
			buffer_append(&format, start, (size_t)(cursor - start));
			continue;
		}
		int width = piece.width == FORMAT_ABSENT ? whole : piece.width;
		if (width > whole && !(piece.flags & (FORMAT_LEFT | FORMAT_ZERO))) {
			buffer_repeat(&format, ' ', (size_t)(width - whole));
			width = whole;
		}
		buffer_printf(&format, "0x%%0%dx", width > 2 ? width - 2 : 1);
	}
	return buffer_finish(&format, arena);
}

static void check_print(struct checking *checking, struct expression *print)
{
	check_operands(checking, print, 0);
	if (print->text && is_before(checking->elaborator->settings, "1.3"))
		print->text = with_padded_pointers(checking->elaborator->arena, print->text);
	/* A table ends in one blank line, whichever function prints it. */
	bool is_table = print->operands.count && operand(print, 0)->kind == EXPRESSION_HISTOGRAM;
	print->print.newline &= !is_table;
	if (print->text || is_table)
		return;
	struct buffer format = { 0 };
	VECTOR_EACH (each, print->operands) {
		if (format.length && print->print.delimiter)
			append_literally(&format, print->print.delimiter);
		buffer_append_text(&format, (*each)->type == TYPE_STRING ? "%s" : "%d");
	}
	if (print->print.newline)
		buffer_append_text(&format, "\n");
	print->text = buffer_finish(&format, checking->elaborator->arena);
	print->print = (struct print_style){ .to_string = print->print.to_string };
}

static void refuse_without_guru(const struct checking *checking, const struct expression *call)
{
	if (!checking->elaborator->settings->guru && is_in_script(call->location))
		report_fault(checking, call->location,
			     "function may not be used unless -g is specified");
}

static void check_intrinsic(struct checking *checking, struct expression *call)
{
	check_operands(checking, call, 0);
	for (size_t index = 0; index < call->operands.count; index++)
		if (intrinsic_needs_literal(call->intrinsic, index) &&
		    !is_literal(operand(call, index)) && !checking->follows_errors)
			report_fault(checking, operand(call, index)->location,
				     "this argument must be a constant");
	if (call->intrinsic->flags & ROUTINE_GURU)
		refuse_without_guru(checking, call);
}

static void check_match(struct checking *checking, struct expression *match)
{
	check_operands(checking, match, 0);
	struct regex_program program;
	const char *problem = regex_compile(checking->elaborator->arena, match->text, &program);
	if (problem)
		report_fault(checking, match->location,
			     arena_printf(checking->elaborator->arena,
					  "regex compilation error: %s", problem));
}

static enum value_type check_update(struct checking *checking, struct expression *update)
{
	bool accumulates = update->operation == OPERATOR_ACCUMULATE;
	check_expression(checking, operand(update, 0), accumulates ? ALLOW_STATISTIC : 0);
	if (update->kind == EXPRESSION_ASSIGN)
		check_expression(checking, operand(update, 1), 0);
	return accumulates ? TYPE_LONG : operand(update, 0)->type;
}

static enum value_type check_conditional(struct checking *checking, struct expression *conditional)
{
	check_operands(checking, conditional, 0);
	for (size_t arm = 1; arm <= 2; arm++)
		if (operand(conditional, arm)->kind == EXPRESSION_UNRESOLVED)
			make_empty(checking->elaborator, operand(conditional, arm),
				   operand(conditional, 3 - arm)->type);
	return operand(conditional, 1)->type;
}

static bool may_do(const struct function *function, enum effect effect)
{
	return (function->plan->effects[SIDE_KERNEL] | function->plan->effects[SIDE_INTERPRETER]) &
	       effect;
}

static enum value_type check_call(struct checking *checking, struct expression *call)
{
	check_operands(checking, call, 0);
	if (may_do(call->function, EFFECT_NEEDS_GURU) && !is_in_script(call->function->location))
		refuse_without_guru(checking, call);
	return call->function->type;
}

/* Checks what is inside EXPRESSION, and returns its type. */
static enum value_type check_parts(struct checking *checking, struct expression *expression,
				   unsigned allowed)
{
	switch (expression->kind) {
	case EXPRESSION_STRING:
		return TYPE_STRING;
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
		check_variable(checking, expression, allowed);
		return expression->type;
	case EXPRESSION_IN:
		check_variable(checking, expression, ALLOW_WILDCARDS | ALLOW_UNTYPED);
		return TYPE_LONG;
	case EXPRESSION_WILDCARD:
		report_fault(checking, expression->location,
			     "a wildcard is allowed only with `in`, delete and foreach");
		return TYPE_LONG;
	case EXPRESSION_CONDITIONAL:
		return check_conditional(checking, expression);
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		return check_update(checking, expression);
	case EXPRESSION_MATCH:
		check_match(checking, expression);
		return TYPE_LONG;
	case EXPRESSION_CALL:
		return check_call(checking, expression);
	case EXPRESSION_INTRINSIC:
		check_intrinsic(checking, expression);
		return intrinsic_result(expression->intrinsic);
	case EXPRESSION_PRINT:
		check_print(checking, expression);
		if (expression->print.to_string)
			return TYPE_STRING;
		return allowed & ALLOW_NOTHING ? TYPE_VOID : TYPE_LONG;
	case EXPRESSION_EXTRACT:
		check_extract(checking, expression);
		return TYPE_LONG;
	case EXPRESSION_HISTOGRAM:
		check_histogram(checking, expression);
		return TYPE_VOID;
	default:
		check_operands(checking, expression, 0);
		return expression->operation == OPERATOR_CONCATENATE ? TYPE_STRING : TYPE_LONG;
	}
}

static void check_expression(struct checking *checking, struct expression *expression,
			     unsigned allowed)
{
	if (!expression)
		return;
	expression->type = check_parts(checking, expression, allowed);
	if (expression->kind == EXPRESSION_HISTOGRAM)
		return;
	if (expression->type == TYPE_VOID && !(allowed & ALLOW_NOTHING)) {
		if (!checking->follows_errors)
			report_fault(checking, expression->location,
				     "unresolved type: the function returns no value");
		expression->type = TYPE_LONG;
	} else if (expression->type == TYPE_STATISTIC && !(allowed & ALLOW_STATISTIC)) {
		if (!checking->follows_errors)
			report_fault(
				checking, expression->location,
				"invalid use of an aggregate: only <<<, delete and the extractors, "
				"such as @count, apply to it");
		expression->type = TYPE_LONG;
	}
}

/* A search for what changes an array while a loop goes through it. */
struct change_search {
	struct checking *checking;
	const struct statement *loop;
	const struct variable *array;
	const struct expression *call; /* the one in the loop's body that led here, or NULL */
	struct unit_list unvisited;
};

static void test_change(const struct change_search *search, const struct expression *place)
{
	const struct variable *array = search->array;
	if (place->variable == array)
		report_fault(search->checking,
			     search->call ? search->call->location : place->location,
			     arena_printf(search->checking->elaborator->arena,
					  search->call ? "function call modifies var '%s' during "
							 "'foreach' iteration"
						       : "variable '%s' modified during 'foreach' "
							 "iteration",
					  array->name));
}

static bool search_statement(struct statement *statement, void *data)
{
	const struct change_search *search = data;
	/* Emptying the whole array is allowed. */
	if (statement->kind == STATEMENT_DELETE &&
	    statement->expression->kind == EXPRESSION_ELEMENT)
		test_change(search, statement->expression);
	return true;
}

static bool search_expression(struct expression *expression, void *data)
{
	struct change_search *search = data;
	if (is_update(expression))
		test_change(search, operand(expression, 0));
	if (expression->kind != EXPRESSION_CALL)
		return true;
	for (const struct function *function = expression->function; function;
	     function = function->next_overload) {
		struct unit *unit = function->facts->unit;
		if (may_do(function, EFFECT_CHANGES_ARRAY) && unit->visitor != search->loop)
			VECTOR_PUSH(search->checking->elaborator->arena, search->unvisited, unit);
		unit->visitor = search->loop;
	}
	if (search->call)
		return true;
	search->call = expression;
	while (search->unvisited.count)
		visit_statement(search->unvisited.items[--search->unvisited.count]->body,
				&(struct visitor){ search_expression, search_statement, search });
	search->call = NULL;
	return true;
}

static void check_foreach(struct checking *checking, struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	struct expression *array = statement->expression;
	check_expression(checking, array, ALLOW_STATISTIC | ALLOW_WILDCARDS | ALLOW_UNTYPED);
	VECTOR_EACH (key, loop->keys)
		check_expression(checking, *key, 0);
	check_expression(checking, loop->value, 0);
	check_expression(checking, statement->step, 0);
	if (array->kind == EXPRESSION_HISTOGRAM && operand(array, 0)->kind == EXPRESSION_ELEMENT)
		array = operand(array, 0);
	if (!names_variable(array))
		return;
	if (loop->sort_direction && loop->sort_extractor != EXTRACT_COUNT &&
	    array->type != TYPE_STATISTIC)
		report_fault(checking, array->location,
			     "only an array of aggregates can be sorted by an extractor");
	if (loop->sort_extractor == EXTRACT_PERCENTILE)
		report_fault(checking, array->location,
			     "a loop cannot sort by @percentile; store those in an array, and sort "
			     "that");
	struct change_search search = { .checking = checking,
					.loop = statement,
					.array = array->variable };
	struct visitor visitor = { search_expression, search_statement, &search };
	visit_expression(statement->step, &visitor);
	visit_statement(statement->body, &visitor);
}

/* In a function without a result, `return f()` only calls f. */
static void check_return(struct checking *checking, struct statement *statement)
{
	const struct function *function = checking->unit->function;
	struct expression *value = statement->expression;
	if (!value && function->type != TYPE_VOID)
		report_fault(
			checking, statement->location,
			arena_printf(
				checking->elaborator->arena,
				"type mismatch: the function returns a %s, so `return` needs one",
				value_type_name(function->type)));
	if (!value || function->type != TYPE_VOID) {
		check_expression(checking, value, 0);
		if (value && value->type == TYPE_UNKNOWN)
			value->type = function->type;
		return;
	}
	struct builder builder = builder_at(checking->elaborator, statement->location);
	*statement = *build_block(builder, build_statement(builder, STATEMENT_EXPRESSION, value),
				  build_statement(builder, STATEMENT_RETURN, NULL), NULL);
}

static bool check_statement(struct statement *statement, void *data)
{
	struct checking *checking = data;
	switch (statement->kind) {
	case STATEMENT_EXPRESSION:
		check_expression(checking, statement->expression, ALLOW_NOTHING);
		break;
	case STATEMENT_FOREACH:
		check_foreach(checking, statement);
		break;
	case STATEMENT_RETURN:
		check_return(checking, statement);
		break;
	case STATEMENT_DELETE:
		check_expression(checking, statement->expression,
				 ALLOW_STATISTIC | ALLOW_WILDCARDS | ALLOW_UNTYPED);
		break;
	default:
		check_expression(checking, statement->initial, ALLOW_NOTHING);
		check_expression(checking, statement->expression, 0);
		check_expression(checking, statement->step, ALLOW_NOTHING);
	}
	return true;
}

void check_units(struct elaborator *elaborator)
{
	struct translation *translation = elaborator->translation;
	summarize_effects(translation, order_functions(translation, NULL));
	bool follows_errors = elaborator->diagnostics->errors > 0;
	VECTOR_EACH (unit, elaborator->units) {
		struct checking checking = { elaborator, *unit, follows_errors };
		visit_statement((*unit)->body,
				&(struct visitor){ NULL, check_statement, &checking });
	}
}
