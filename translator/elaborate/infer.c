/* infer.c - the types of variables, keys and function results, by unification over the whole
 * script.  One pass is enough, whatever the order of uses. */
#include "translator/elaborate/infer.h"
#include "common/module/format.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/names.h"

struct inference {
	struct elaborator *elaborator;
	struct function *function; /* the one being read, or NULL */
};

/* The type of an expression: that of a slot, or else a known one, or neither after an error. */
struct term {
	struct type_slot *slot;
	enum value_type type;
};

static struct type_slot *root_of(struct type_slot *slot)
{
	while (slot->same) {
		if (slot->same->same)
			slot->same = slot->same->same;
		slot = slot->same;
	}
	return slot;
}

static struct term known(enum value_type type)
{
	return (struct term){ NULL, type };
}

static struct term held_in(struct type_slot *slot)
{
	return (struct term){ slot, TYPE_UNKNOWN };
}

static void report_mismatch(const struct inference *inference, const struct location *location,
			    enum value_type wanted, enum value_type found,
			    const struct type_slot *earlier)
{
	struct elaborator *elaborator = inference->elaborator;
	diagnose_error(elaborator->diagnostics, location, "type mismatch: expected %s but found %s",
		       value_type_name(wanted), value_type_name(found));
	if (earlier && earlier->origin && earlier->origin != location)
		diagnose_hint(elaborator->diagnostics, "type was first inferred here (%s): %s",
			      value_type_name(earlier->type),
			      location_describe(elaborator->arena, earlier->origin));
}

/* The expression at LOCATION is FOUND, where WANTED is called for. */
static void unify(const struct inference *inference, const struct location *location,
		  struct term wanted, struct term found)
{
	struct type_slot *first = wanted.slot ? root_of(wanted.slot) : NULL;
	struct type_slot *second = found.slot ? root_of(found.slot) : NULL;
	enum value_type first_type = first ? first->type : wanted.type;
	enum value_type second_type = second ? second->type : found.type;
	if (first_type && second_type) {
		if (first_type != second_type)
			report_mismatch(inference, location, first_type, second_type,
					second ? second : first);
		return;
	}
	struct type_slot *open = first && !first_type ? first : second;
	if (!open || open->type)
		return;
	if (first_type || second_type)
		*open = (struct type_slot){ NULL, first_type ? first_type : second_type, location };
	else if (first && second && first != second)
		first->same = second;
}

static struct term infer_expression(struct inference *inference, struct expression *expression);

static void expect(struct inference *inference, struct expression *expression, struct term wanted)
{
	if (expression)
		unify(inference, expression->location, wanted,
		      infer_expression(inference, expression));
}

/* Returns false, after an error, if the variable has been used with another number of keys. */
static bool settle_arity(const struct inference *inference, const struct expression *use,
			 size_t arity)
{
	struct elaborator *elaborator = inference->elaborator;
	struct variable *variable = use->variable;
	struct variable_facts *facts = variable->facts;
	if (arity > MAXIMUM_KEYS) {
		diagnose_error(elaborator->diagnostics, use->location,
			       "an array has at most %d keys", MAXIMUM_KEYS);
		return false;
	}
	if (!arity && (variable->declared_size || variable->wraps)) {
		diagnose_error(elaborator->diagnostics, use->location,
			       "array '%s' is used without an index", variable->name);
		return false;
	}
	if (!facts->first_use) {
		facts->first_use = use->location;
		variable->key_count = (unsigned)arity;
		if (arity)
			facts->keys = arena_array(elaborator->arena, arity, sizeof(*facts->keys));
	}
	if (variable->key_count == arity)
		return true;
	diagnose_error(elaborator->diagnostics, use->location, "inconsistent arity (%u vs %zu)",
		       variable->key_count, arity);
	diagnose_hint(elaborator->diagnostics, "arity %u first inferred here: %s",
		      variable->key_count, location_describe(elaborator->arena, facts->first_use));
	return false;
}

/* A variable or element; the keys may be wildcards. */
static struct term infer_place(struct inference *inference, struct expression *place)
{
	if (!settle_arity(inference, place, place->operands.count))
		return known(TYPE_UNKNOWN);
	struct variable_facts *facts = place->variable->facts;
	for (size_t index = 0; index < place->operands.count; index++)
		expect(inference, operand(place, index), held_in(&facts->keys[index]));
	return held_in(&facts->value);
}

static void expect_statistic(struct inference *inference, struct expression *place)
{
	struct diagnostics *diagnostics = inference->elaborator->diagnostics;
	if (place->kind == EXPRESSION_UNRESOLVED)
		return;
	if (place->kind != EXPRESSION_VARIABLE && place->kind != EXPRESSION_ELEMENT)
		diagnose_error(diagnostics, place->location, "expected an aggregate");
	else if (!place->variable->is_global)
		diagnose_error(diagnostics, place->location,
			       "aggregate '%s' is not global, missing global declaration?",
			       place->text);
	else
		expect(inference, place, known(TYPE_STATISTIC));
}

static struct term infer_update(struct inference *inference, struct expression *update)
{
	struct expression *place = operand(update, 0);
	struct expression *value = update->kind == EXPRESSION_ASSIGN ? operand(update, 1) : NULL;
	if (!names_variable(place))
		return known(TYPE_UNKNOWN);
	struct term type =
		known(update->operation == OPERATOR_CONCATENATE ? TYPE_STRING : TYPE_LONG);
	if (update->operation == OPERATOR_NONE)
		type = infer_place(inference, place);
	else if (update->operation == OPERATOR_ACCUMULATE)
		expect_statistic(inference, place);
	else
		expect(inference, place, type);
	expect(inference, value, type);
	return type;
}

static struct term infer_alike(struct inference *inference, struct expression *first,
			       struct expression *second)
{
	struct term type = infer_expression(inference, first);
	if (!type.slot && !type.type)
		return infer_expression(inference, second);
	expect(inference, second, type);
	return type;
}

static struct term infer_operator(struct inference *inference, struct expression *expression)
{
	if (is_comparison(expression->operation)) {
		infer_alike(inference, operand(expression, 0), operand(expression, 1));
		return known(TYPE_LONG);
	}
	struct term type =
		known(expression->operation == OPERATOR_CONCATENATE ? TYPE_STRING : TYPE_LONG);
	VECTOR_EACH (each, expression->operands)
		expect(inference, *each, type);
	return type;
}

static struct term infer_call(struct inference *inference, struct expression *call)
{
	const struct function *function = call->function;
	for (size_t index = 0; index < call->operands.count; index++)
		expect(inference, operand(call, index),
		       held_in(&function->parameters.items[index]->facts->value));
	return held_in(&function->facts->result);
}

static struct term infer_intrinsic(struct inference *inference, struct expression *call)
{
	for (size_t index = 0; index < call->operands.count; index++)
		expect(inference, operand(call, index),
		       known(intrinsic_parameter(call->intrinsic, index)));
	enum value_type result = intrinsic_result(call->intrinsic);
	return known(result == TYPE_VOID ? TYPE_UNKNOWN : result);
}

static void expect_argument(struct inference *inference, struct expression *print, size_t *count,
			    enum value_type type)
{
	if (*count < print->operands.count)
		expect(inference, operand(print, *count), known(type));
	++*count;
}

static void infer_format(struct inference *inference, struct expression *print)
{
	struct diagnostics *diagnostics = inference->elaborator->diagnostics;
	size_t count = 0;
	struct format_piece piece;
	enum format_step step;
	for (const char *cursor = print->text;
	     (step = format_next(&cursor, &piece)) == FORMAT_PIECE;) {
		for (unsigned left = format_argument_count(&piece); left--;)
			expect_argument(inference, print, &count,
					!left && piece.conversion == 's' ? TYPE_STRING : TYPE_LONG);
	}
	if (step == FORMAT_INVALID)
		diagnose_error(diagnostics, print->location,
			       "invalid or missing conversion specifier");
	else if (count != print->operands.count)
		diagnose_error(diagnostics, print->location,
			       "Wrong number of args to formatted print operator (the format takes "
			       "%zu, not %zu)",
			       count, print->operands.count);
}

static struct term infer_print(struct inference *inference, struct expression *print)
{
	if (print->text)
		infer_format(inference, print);
	else
		VECTOR_EACH (each, print->operands)
			infer_expression(inference, *each);
	return known(print->print.to_string ? TYPE_STRING : TYPE_LONG);
}

static struct term infer_expression(struct inference *inference, struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_NUMBER:
		return known(TYPE_LONG);
	case EXPRESSION_STRING:
		return known(TYPE_STRING);
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
		return infer_place(inference, expression);
	case EXPRESSION_IN:
		infer_place(inference, expression);
		return known(TYPE_LONG);
	case EXPRESSION_UNARY:
	case EXPRESSION_BINARY:
		return infer_operator(inference, expression);
	case EXPRESSION_CONDITIONAL:
		expect(inference, operand(expression, 0), known(TYPE_LONG));
		return infer_alike(inference, operand(expression, 1), operand(expression, 2));
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		return infer_update(inference, expression);
	case EXPRESSION_MATCH:
		expect(inference, operand(expression, 0), known(TYPE_STRING));
		return known(TYPE_LONG);
	case EXPRESSION_CALL:
		return infer_call(inference, expression);
	case EXPRESSION_INTRINSIC:
		return infer_intrinsic(inference, expression);
	case EXPRESSION_PRINT:
		return infer_print(inference, expression);
	case EXPRESSION_EXTRACT:
		expect_statistic(inference, operand(expression, 0));
		for (size_t index = 1; index < expression->operands.count; index++)
			expect(inference, operand(expression, index), known(TYPE_LONG));
		return known(TYPE_LONG);
	case EXPRESSION_HISTOGRAM:
		expect_statistic(inference, operand(expression, 0));
		return known(TYPE_UNKNOWN);
	case EXPRESSION_BUCKET:
		infer_expression(inference, operand(expression, 0));
		expect(inference, operand(expression, 1), known(TYPE_LONG));
		return known(TYPE_LONG);
	default:
		return known(TYPE_UNKNOWN);
	}
}

static void infer_histogram_loop(struct inference *inference, const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	infer_expression(inference, statement->expression);
	if (loop->keys.count != 1)
		diagnose_error(inference->elaborator->diagnostics, statement->location,
			       "a loop over a histogram takes one index");
	expect(inference, loop->keys.items[0], known(TYPE_LONG));
	expect(inference, loop->value, known(TYPE_LONG));
}

static void infer_foreach(struct inference *inference, const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	struct expression *array = statement->expression;
	expect(inference, statement->step, known(TYPE_LONG));
	if (array->kind == EXPRESSION_HISTOGRAM)
		infer_histogram_loop(inference, statement);
	if (!names_variable(array) || !settle_arity(inference, array, loop->keys.count))
		return;
	struct variable_facts *facts = array->variable->facts;
	if (array->kind == EXPRESSION_ELEMENT)
		infer_place(inference, array);
	for (size_t index = 0; index < loop->keys.count; index++)
		expect(inference, loop->keys.items[index], held_in(&facts->keys[index]));
	expect(inference, loop->value, held_in(&facts->value));
}

static bool infer_statement(struct statement *statement, void *data)
{
	struct inference *inference = data;
	struct expression *expression = statement->expression;
	switch (statement->kind) {
	case STATEMENT_EXPRESSION:
		infer_expression(inference, expression);
		break;
	case STATEMENT_IF:
	case STATEMENT_LOOP:
		expect(inference, statement->initial, known(TYPE_UNKNOWN));
		expect(inference, expression, known(TYPE_LONG));
		expect(inference, statement->step, known(TYPE_UNKNOWN));
		break;
	case STATEMENT_FOREACH:
		infer_foreach(inference, statement);
		break;
	case STATEMENT_TRY:
		expect(inference, expression, known(TYPE_STRING));
		break;
	case STATEMENT_RETURN:
		expect(inference, expression, held_in(&inference->function->facts->result));
		break;
	case STATEMENT_DELETE:
		if (expression->kind == EXPRESSION_ELEMENT)
			infer_place(inference, expression);
		break;
	default:
		break;
	}
	return true;
}

static void declare_variable(struct arena *arena, struct variable *variable)
{
	struct variable_facts *facts = variable->facts;
	if (variable->initial)
		variable->type =
			variable->initial->kind == EXPRESSION_STRING ? TYPE_STRING : TYPE_LONG;
	facts->value = (struct type_slot){ NULL, variable->type, variable->location };
	if (variable->initial || variable->key_count)
		facts->first_use = variable->location;
	if (!variable->key_count)
		return;
	facts->keys = arena_array(arena, variable->key_count, sizeof(*facts->keys));
	for (unsigned index = 0; index < variable->key_count; index++)
		facts->keys[index].type = variable->key_types[index];
}

static void declare_function(struct arena *arena, struct function *function)
{
	function->facts->result = (struct type_slot){ NULL, function->type, function->location };
	VECTOR_EACH (parameter, function->parameters)
		declare_variable(arena, *parameter);
}

static void unify_overloads(const struct inference *inference, const struct function *function)
{
	const struct function *next = function->next_overload;
	unify(inference, next->location, held_in(&function->facts->result),
	      held_in(&next->facts->result));
	for (size_t index = 0; index < function->parameters.count; index++)
		unify(inference, next->parameters.items[index]->location,
		      held_in(&function->parameters.items[index]->facts->value),
		      held_in(&next->parameters.items[index]->facts->value));
}

/* Where nothing that is read depends on a type, any will do. */
static void settle_variable(struct variable *variable)
{
	struct variable_facts *facts = variable->facts;
	variable->type = root_of(&facts->value)->type;
	if (!facts->first_use && (variable->declared_size || variable->wraps)) {
		variable->key_count = 1;
		variable->key_types[0] = TYPE_LONG;
	}
	for (unsigned index = 0; facts->keys && index < variable->key_count; index++) {
		enum value_type type = root_of(&facts->keys[index])->type;
		variable->key_types[index] = type ? type : TYPE_LONG;
	}
	facts->is_untyped = !variable->type;
	if (!variable->type)
		variable->type = TYPE_LONG;
}

static void settle_variables(const struct variable_list *variables)
{
	VECTOR_EACH (variable, *variables)
		settle_variable(*variable);
}

static void settle_unit(const struct unit *unit)
{
	struct function *function = unit->function;
	if (!function) {
		settle_variables(&unit->handler->locals);
		return;
	}
	settle_variables(&function->parameters);
	settle_variables(&function->locals);
	function->type = root_of(&function->facts->result)->type;
	if (!function->type)
		function->type = TYPE_VOID;
}

/* Callees tend to go first, so that a mismatch shows at the call. */
enum stage {
	STAGE_LIBRARY,
	STAGE_FUNCTIONS,
	STAGE_HANDLERS,
	STAGE_COUNT
};

static enum stage stage_of(const struct unit *unit)
{
	if (!unit->function)
		return STAGE_HANDLERS;
	return is_in_script(unit->function->location) ? STAGE_FUNCTIONS : STAGE_LIBRARY;
}

static void infer_unit(struct elaborator *elaborator, const struct unit *unit)
{
	struct inference inference = { elaborator, unit->function };
	if (unit->function && unit->function->next_overload)
		unify_overloads(&inference, unit->function);
	visit_statement(unit->body, &(struct visitor){ NULL, infer_statement, &inference });
}

struct binding {
	struct elaborator *elaborator;
	struct unit *unit;
};

/* Binds the names in code that was never expanded.  Of what cannot be bound without expanding it,
 * only the type is kept. */
static bool bind_unreached(struct expression *expression, void *data)
{
	const struct binding *binding = data;
	struct builder builder = builder_at(binding->elaborator, expression->location);
	if (names_variable(expression)) {
		if (!expression->variable)
			expression->variable =
				find_variable(binding->elaborator, binding->unit, expression,
					      expression->operands.count);
		if (!expression->variable)
			expression->variable = variable_create(builder, expression->text);
	} else if (expression->kind == EXPRESSION_CALL && !expression->function) {
		enum value_type declared = TYPE_UNKNOWN;
		expression->function = known_callee(binding->elaborator, expression, &declared);
		if (!expression->function)
			*expression =
				declared == TYPE_STRING ? *build_string(builder, "")
				: declared == TYPE_LONG
					? *build_number(builder, 0)
					: (struct expression){ .kind = EXPRESSION_UNRESOLVED };
	} else if (expression->kind == EXPRESSION_PRETTY) {
		*expression = *build_string(builder, "");
	} else if (expression->kind >= EXPRESSION_TARGET &&
		   expression->kind <= EXPRESSION_RAW_ACCESS) {
		bool is_text = expression->kind == EXPRESSION_TARGET && expression->text[1] == '$';
		*expression = is_text ? *build_string(builder, "") : *build_number(builder, 0);
	}
	return true;
}

/* Code that cannot run settles what live code leaves open, but its mistakes are no errors. */
static void infer_unreached(struct elaborator *elaborator)
{
	struct diagnostics quiet = { .arena = elaborator->arena },
			   *diagnostics = elaborator->diagnostics;
	elaborator->diagnostics = &quiet;
	VECTOR_EACH (unit, elaborator->units)
		VECTOR_EACH (statement, (*unit)->unreached) {
			struct inference inference = { elaborator, (*unit)->function };
			visit_statement(
				*statement,
				&(struct visitor){ bind_unreached, NULL,
						   &(struct binding){ elaborator, *unit } });
			visit_statement(*statement,
					&(struct visitor){ NULL, infer_statement, &inference });
		}
	elaborator->diagnostics = diagnostics;
}

void infer_types(struct elaborator *elaborator)
{
	struct translation *translation = elaborator->translation;
	VECTOR_EACH (global, translation->globals)
		declare_variable(elaborator->arena, *global);
	VECTOR_EACH (function, translation->functions)
		declare_function(elaborator->arena, *function);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		VECTOR_EACH (unit, elaborator->units)
			if (stage_of(*unit) == stage)
				infer_unit(elaborator, *unit);
	infer_unreached(elaborator);
	settle_variables(&translation->globals);
	VECTOR_EACH (unit, elaborator->units)
		settle_unit(*unit);
}
