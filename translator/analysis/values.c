/* values.c - follows values through the script, to learn how long each string can get, which may
 * hold a reference, and which numbers are the current thread's id.  The order of statements is
 * ignored, except to find the locals that need no initial value. */
#include "translator/analysis/values.h"
#include "common/module/format.h"
#include "common/module/protocol.h"
#include "translator/analysis/references.h"

enum {
	LONGEST_NUMBER = 23, /* "%#o" */
	GROWTHS_BEFORE_WIDENING = 16,
	LEAST_REFERRING_SIZE = 64,
};

static unsigned smaller(uint64_t first, uint64_t second)
{
	return (unsigned)MIN(first, second);
}

static unsigned larger(unsigned first, unsigned second)
{
	return MAX(first, second);
}

static bool may_refer(const struct plan *plan, const struct expression *expression)
{
	return text_refers(plan, expression, SIDE_INTERPRETER) ||
	       text_refers(plan, expression, SIDE_KERNEL);
}

bool is_thread_id(const struct expression *expression)
{
	if (expression->kind == EXPRESSION_VARIABLE)
		return !expression->variable->is_global &&
		       !expression->variable->plan->value.not_thread;
	if (expression->kind == EXPRESSION_CALL &&
	    strcmp(expression->function->name, "__current_id") == 0)
		return is_thread_id(expression->operands.items[0]);
	if (expression->kind == EXPRESSION_CALL)
		return !expression->function->plan->result.not_thread;
	return expression->kind == EXPRESSION_INTRINSIC &&
	       expression->intrinsic->kind == INTRINSIC_THREAD_ID;
}

/* The length once any reference has been expanded. */
static unsigned expanded_longest(const struct plan *plan, const struct expression *expression)
{
	return may_refer(plan, expression) ? plan->text_size : text_longest(plan, expression);
}

static unsigned piece_longest(const struct plan *plan, const struct format_piece *piece,
			      const struct expression *argument)
{
	if (piece->width == FORMAT_FROM_ARGUMENT || piece->conversion == 'm' ||
	    piece->conversion == 'M')
		return plan->text_size;
	unsigned width = piece->width == FORMAT_ABSENT ? 0 : (unsigned)piece->width;
	if (piece->conversion != 's') {
		if (piece->precision == FORMAT_FROM_ARGUMENT)
			return plan->text_size;
		unsigned own = piece->conversion == 'c' ? 4 : LONGEST_NUMBER;
		return larger(larger(width, own), (unsigned)(piece->precision + 3));
	}
	if (piece->width == FORMAT_ABSENT && piece->precision == FORMAT_ABSENT)
		return text_longest(plan, argument);
	return larger(width, smaller(expanded_longest(plan, argument), (unsigned)piece->precision));
}

static uint64_t print_longest(const struct plan *plan, const struct expression *print)
{
	struct expression **argument = print->operands.items;
	if (print->operands.count && argument[0]->kind == EXPRESSION_HISTOGRAM)
		return plan->text_size;
	uint64_t longest = 0;
	FORMAT_EACH (piece, print->text) {
		if (!piece->conversion) {
			longest += piece->length;
			continue;
		}
		argument += format_argument_count(piece);
		longest += piece_longest(plan, piece, argument[-1]);
	}
	return longest;
}

static unsigned longest_name(const char *rows)
{
	unsigned longest = 0;
	for (const char *name = strchr(rows, '='); name; name = strchr(name + 1, '='))
		longest = larger(longest, strcspn(name + 1, " \t\n"));
	return longest;
}

static unsigned longest_property(const struct plan *plan, const char *name)
{
	const unsigned *longest = table_find_name(&plan->property_lengths, name);
	return longest ? *longest : 0;
}

static uint64_t read_longest(const struct plan *plan, const struct expression *read)
{
	const struct expression *count = read->operands.items[1];
	uint64_t longest = count->kind != EXPRESSION_NUMBER ? plan->text_size
			   : count->number < 0              ? 0
							    : (uint64_t)count->number;
	unsigned other = may_come_late(plan, read) ? REFERENCE_SIZE : 0;
	if (read->operands.count > 2)
		other = larger(other, text_longest(plan, read->operands.items[2]));
	return MAX(longest, other);
}

static uint64_t intrinsic_longest(const struct plan *plan, const struct expression *call)
{
	struct expression **arguments = call->operands.items;
	switch (call->intrinsic->kind) {
	case INTRINSIC_SITE_TEXT:
		return longest_property(plan, arguments[0]->text);
	case INTRINSIC_NAME_OF:
		return longest_name(arguments[1]->text);
	case INTRINSIC_READ_KERNEL_TEXT:
	case INTRINSIC_READ_USER_TEXT:
	case INTRINSIC_PEEK_USER_TEXT:
		return read_longest(plan, call);
	default:
		break;
	}
	if (call->intrinsic->longest == LONGEST_UNBOUNDED)
		return plan->text_size;
	if (call->intrinsic->longest == LONGEST_AS_NOTED)
		return plan->noted.longest;
	if (call->intrinsic->longest != LONGEST_AS_FIRST)
		return (uint64_t)call->intrinsic->longest;
	while ((*arguments)->type != TYPE_STRING)
		arguments++;
	return expanded_longest(plan, *arguments);
}

static uint64_t unlimited_longest(const struct plan *plan, const struct expression *expression)
{
	struct expression **operands = expression->operands.items;
	switch (expression->kind) {
	case EXPRESSION_STRING:
		return strlen(expression->text);
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
		return expression->variable->plan->value.longest;
	case EXPRESSION_CALL:
		return expression->function->plan->result.longest;
	case EXPRESSION_PRINT:
		return print_longest(plan, expression);
	case EXPRESSION_INTRINSIC:
		return intrinsic_longest(plan, expression);
	case EXPRESSION_BINARY:
	case EXPRESSION_ASSIGN:
		if (expression->operation == OPERATOR_NONE)
			return text_longest(plan, operands[1]);
		return text_longest(plan, operands[0]) + text_longest(plan, operands[1]);
	default: {
		unsigned longest = 0;
		VECTOR_EACH (operand, expression->operands)
			longest = larger(longest, text_longest(plan, *operand));
		return longest;
	}
	}
}

/* However short strings are to be, a reference must not be cut. */
static unsigned most_characters(unsigned size, bool refers)
{
	return (refers ? larger(size, LEAST_REFERRING_SIZE) : size) - 1;
}

unsigned text_longest(const struct plan *plan, const struct expression *expression)
{
	if (expression->type != TYPE_STRING)
		return 0;
	bool refers = plan->text_size < LEAST_REFERRING_SIZE && may_refer(plan, expression);
	return smaller(unlimited_longest(plan, expression),
		       most_characters(plan->text_size, refers));
}

static bool may_shorten(const struct expression *expression)
{
	if (expression->kind != EXPRESSION_PRINT || !expression->text)
		return expression->kind == EXPRESSION_INTRINSIC;
	FORMAT_EACH (piece, expression->text)
		if (piece->conversion == 's' && piece->precision != FORMAT_ABSENT)
			return true;
	return false;
}

enum cut_risk text_cut_risk(const struct plan *plan, const struct expression *expression)
{
	if (expression->type != TYPE_STRING)
		return CUT_NOWHERE;
	if (expression->kind == EXPRESSION_VARIABLE || expression->kind == EXPRESSION_ELEMENT)
		return expression->variable->plan->value.cut_risk;
	if (expression->kind == EXPRESSION_CALL)
		return expression->function->plan->result.cut_risk;
	if (expression->kind == EXPRESSION_INTRINSIC &&
	    expression->intrinsic->flags & ROUTINE_KEEPS_STATE)
		return CUT_UNSEEN;
	if (expression->kind == EXPRESSION_INTRINSIC &&
	    expression->intrinsic->longest == LONGEST_AS_NOTED)
		return plan->noted.cut_risk;
	unsigned risk = CUT_NOWHERE;
	VECTOR_EACH (operand, expression->operands)
		risk = larger(risk, text_cut_risk(plan, *operand));
	if (risk && may_shorten(expression))
		return larger(risk, CUT_UNSEEN);
	return unlimited_longest(plan, expression) < plan->text_size ? risk
								     : larger(risk, CUT_WITHIN);
}

/* Values move from an expression, or else from other facts, to a place. */
struct flow {
	struct value_facts *into;
	const struct variable *variable; /* whose value or key it is; NULL for a result */
	bool is_shared;                  /* what one side puts there, the other may find */
	struct expression *expression;
	const struct value_facts *facts;
};

struct tracing {
	struct arena *arena;
	struct plan *plan;
	struct function *function;
	bool may_be_in_kernel;
	VECTOR(struct flow) flows;
	struct variable_list set; /* locals that are sure to have a value here; their mark is 1 */
	struct expression_list deciding; /* what looks inside an operand, or has keys */
};

static void flow_into(struct tracing *tracing, struct variable *variable,
		      struct expression *expression, const struct value_facts *facts)
{
	VECTOR_PUSH(tracing->arena, tracing->flows,
		    (struct flow){
			    .into = &variable->plan->value,
			    .variable = variable,
			    .is_shared = !variable->plan->in_function,
			    .expression = expression,
			    .facts = facts,
		    });
}

static void flow_into_result(struct tracing *tracing, struct expression *expression,
			     const struct value_facts *facts)
{
	VECTOR_PUSH(
		tracing->arena, tracing->flows,
		(struct flow){ &tracing->function->plan->result, NULL, false, expression, facts });
}

static void assign(struct tracing *tracing, const struct expression *place,
		   struct expression *expression, const struct value_facts *facts)
{
	place->variable->plan->is_assigned = true;
	flow_into(tracing, place->variable, expression, facts);
}

static const struct value_facts *any_value(struct tracing *tracing, unsigned longest,
					   unsigned refers)
{
	struct value_facts *facts = ARENA_NEW(tracing->arena, struct value_facts);
	*facts = (struct value_facts){ .longest = longest, .refers = refers, .not_thread = true };
	return facts;
}

static void keep(struct tracing *tracing, struct expression *call)
{
	if (call->operands.count)
		VECTOR_PUSH(tracing->arena, tracing->flows,
			    (struct flow){ &tracing->plan->kept,
					   .expression = call->operands.items[0] });
}

static bool is_key_or_inspected(const struct expression *expression, size_t index)
{
	if (expression->kind == EXPRESSION_ELEMENT || expression->kind == EXPRESSION_IN)
		return expression->operands.items[index]->type == TYPE_STRING;
	return looks_inside(expression, index) &&
	       !(expression->kind == EXPRESSION_INTRINSIC &&
		 expression->intrinsic == intrinsic_named("escape"));
}

static void note_decided(struct tracing *tracing, struct expression *expression)
{
	for (size_t index = 0; index < expression->operands.count; index++) {
		if (is_key_or_inspected(expression, index)) {
			VECTOR_PUSH(tracing->arena, tracing->deciding, expression);
			return;
		}
	}
}

static void trace_notes(struct tracing *tracing, struct expression *call)
{
	if (call->intrinsic->flags & ROUTINE_LEAVES_NOTE)
		VECTOR_PUSH(tracing->arena, tracing->flows,
			    (struct flow){ &tracing->plan->noted,
					   .expression = VECTOR_LAST(call->operands) });
}

static bool trace_expression(struct expression *expression, void *data)
{
	struct tracing *tracing = data;
	struct expression **operands = expression->operands.items;
	if (tracing->plan->has_late_texts && tracing->may_be_in_kernel)
		note_decided(tracing, expression);
	switch (expression->kind) {
	case EXPRESSION_VARIABLE:
		if (!expression->variable->is_global && !expression->variable->plan->mark) {
			expression->variable->plan->starts_unset = true;
			expression->variable->plan->value.not_thread = true;
		}
		break;
	case EXPRESSION_ELEMENT:
	case EXPRESSION_IN:
		/* Lookups count too: a key that was cut to fit could find another's element. */
		for (size_t index = 0; index < expression->operands.count; index++)
			VECTOR_PUSH(tracing->arena, tracing->flows,
				    (struct flow){ &expression->variable->plan->keys[index],
						   expression->variable, true, operands[index],
						   NULL });
		break;
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
		assign(tracing, operands[0],
		       expression->operation == OPERATOR_NONE ? operands[1] : expression, NULL);
		break;
	case EXPRESSION_MATCH:
		keep(tracing, expression);
		break;
	case EXPRESSION_INTRINSIC:
		trace_notes(tracing, expression);
		if (expression->intrinsic->flags & ROUTINE_KEEPS_STATE)
			keep(tracing, expression);
		break;
	case EXPRESSION_CALL:
		for (struct function *callee = expression->function; callee;
		     callee = callee->next_overload)
			for (size_t index = 0; index < expression->operands.count; index++)
				flow_into(tracing, callee->parameters.items[index], operands[index],
					  NULL);
		break;
	default:
		break;
	}
	return expression->kind != EXPRESSION_SITE_VALUE;
}

static void trace(struct tracing *tracing, struct expression *expression)
{
	visit_expression(expression, &(struct visitor){ trace_expression, NULL, tracing });
}

static void mark_set(struct tracing *tracing, struct variable *variable)
{
	if (!variable->is_global && !variable->plan->mark) {
		variable->plan->mark = 1;
		VECTOR_PUSH(tracing->arena, tracing->set, variable);
	}
}

static void unmark_down_to(struct tracing *tracing, size_t count)
{
	while (tracing->set.count > count)
		tracing->set.items[--tracing->set.count]->plan->mark = 0;
}

static void trace_whole(struct tracing *tracing, struct expression *expression)
{
	if (!expression || expression->kind != EXPRESSION_ASSIGN ||
	    expression->operation != OPERATOR_NONE ||
	    expression->operands.items[0]->kind != EXPRESSION_VARIABLE) {
		trace(tracing, expression);
		return;
	}
	struct expression **operands = expression->operands.items;
	trace(tracing, operands[1]);
	assign(tracing, operands[0], operands[1], NULL);
	mark_set(tracing, operands[0]->variable);
}

static void bind_loop_variables(struct tracing *tracing, const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	const struct variable_plan *array = statement->expression->kind == EXPRESSION_HISTOGRAM
						    ? NULL
						    : statement->expression->variable->plan;
	for (size_t index = 0; index <= loop->keys.count; index++) {
		bool is_key = index < loop->keys.count;
		const struct expression *place = is_key ? loop->keys.items[index] : loop->value;
		if (!place)
			continue;
		assign(tracing, place, NULL, any_value(tracing, 0, 0));
		if (array)
			assign(tracing, place, NULL, is_key ? &array->keys[index] : &array->value);
		mark_set(tracing, place->variable);
	}
}

static void trace_statement(struct tracing *tracing, struct statement *statement)
{
	if (!statement)
		return;
	struct expression *expression = statement->expression;
	trace_whole(tracing, statement->initial);
	if (statement->kind == STATEMENT_EXPRESSION)
		trace_whole(tracing, expression);
	else if (statement->kind != STATEMENT_TRY)
		trace(tracing, expression);
	trace(tracing, statement->step);
	if (statement->kind == STATEMENT_RETURN && expression)
		flow_into_result(tracing, expression, NULL);
	if (statement->kind == STATEMENT_DELETE)
		assign(tracing, expression, NULL, any_value(tracing, 0, 0));
	if (statement->kind == STATEMENT_SPLIT)
		VECTOR_EACH (argument, statement->rest->plan->arguments)
			(*argument)->plan->starts_unset |= !(*argument)->plan->mark;
	VECTOR_EACH (child, statement->statements)
		trace_statement(tracing, *child);

	size_t set_before = tracing->set.count;
	if (sorted_facts(statement) && tracing->may_be_in_kernel)
		sorted_facts(statement)->is_sorted = true;
	if (statement->loop)
		bind_loop_variables(tracing, statement);
	trace_statement(tracing, statement->body);
	unmark_down_to(tracing, set_before);
	if (statement->kind == STATEMENT_TRY && expression) {
		assign(tracing, expression, NULL, any_value(tracing, tracing->plan->text_size, 0));
		mark_set(tracing, expression->variable);
	}
	trace_statement(tracing, statement->alternative);
	unmark_down_to(tracing, set_before);
}

static void trace_body(struct tracing *tracing, struct statement *body,
		       struct variable_list parameters)
{
	VECTOR_EACH (parameter, parameters)
		mark_set(tracing, *parameter);
	trace_statement(tracing, body);
	unmark_down_to(tracing, 0);
}

static void trace_function(struct tracing *tracing, struct function *function)
{
	tracing->function = function;
	trace_body(tracing, function->body, function->parameters);
	if (function->next_overload)
		flow_into_result(tracing, NULL, &function->next_overload->plan->result);
	const struct statement *last = function->body;
	while (last && last->kind == STATEMENT_BLOCK && last->statements.count)
		last = VECTOR_LAST(last->statements);
	if (!last || last->kind != STATEMENT_RETURN)
		function->plan->result.not_thread = true;
}

/* Returns whether that taught us something. */
static bool follow(const struct plan *plan, const struct flow *flow)
{
	struct value_facts found = flow->facts ? *flow->facts : (struct value_facts){ 0 };
	if (flow->expression) {
		found.longest = text_longest(plan, flow->expression);
		found.cut_risk = text_cut_risk(plan, flow->expression);
		found.not_thread = !is_thread_id(flow->expression);
		for (enum side side = 0; side < SIDE_COUNT; side++)
			found.refers |= text_refers(plan, flow->expression, side)
					<< side * REFERENCE_FLAG_BITS;
	}
	bool is_stored = flow->variable && flow->variable->is_global;
	if (found.refers && flow->is_shared) {
		unsigned either = facts_refer(&found, SIDE_KERNEL) |
				  facts_refer(&found, SIDE_INTERPRETER) |
				  (is_stored ? REFERS_STORED : 0);
		found.refers = either << REFERENCE_FLAG_BITS | either;
	}
	/* Only text has an order. */
	if (found.refers && flow->into->is_sorted)
		found.longest = plan->string_size - 1;
	unsigned most =
		most_characters(is_stored ? plan->string_size : plan->text_size, found.refers);
	struct value_facts *into = flow->into;
	found.cut_risk = larger(found.cut_risk, found.longest > most ? CUT_WITHIN : CUT_NOWHERE);
	/* A key is replaced by its text if that fits in its words: see references_make_canonical().
	 */
	if ((found.refers | into->refers) && flow->variable && flow->variable->is_global)
		found.longest = larger(found.longest, into->longest) | 7;
	bool grows = smaller(found.longest, most) > into->longest;
	bool changes = grows || found.refers & ~into->refers ||
		       found.not_thread > into->not_thread || found.cut_risk > into->cut_risk;
	if (grows)
		into->longest = ++into->growths > GROWTHS_BEFORE_WIDENING
					? most
					: smaller(found.longest, most);
	into->cut_risk = larger(into->cut_risk, found.cut_risk);
	into->refers |= found.refers;
	into->not_thread |= found.not_thread;
	return changes;
}

/* A read of the script's own that raises an error must do so at once if a decision follows.  The
 * others give a text for a fault, which a late text can stand for meanwhile. */
static bool mark_decided(struct plan *plan, struct expression *expression)
{
	if (expression->type != TYPE_STRING || expression->kind == EXPRESSION_ELEMENT)
		return false;
	struct value_facts *facts =
		expression->kind == EXPRESSION_CALL       ? &expression->function->plan->result
		: expression->kind == EXPRESSION_VARIABLE ? &expression->variable->plan->value
							  : NULL;
	if (facts) {
		bool is_news = !facts->is_decided;
		facts->is_decided = true;
		return is_news;
	}
	if (expression->kind == EXPRESSION_INTRINSIC &&
	    expression->intrinsic->kind == INTRINSIC_READ_USER_TEXT &&
	    is_users(expression->location))
		expression->number = plan->decides_on_late_texts = true;
	bool is_news = false;
	VECTOR_EACH (operand, expression->operands)
		is_news |= mark_decided(plan, *operand);
	return is_news;
}

static void trace_decisions(struct tracing *tracing)
{
	bool changed = false;
	VECTOR_EACH (item, tracing->deciding)
		for (size_t index = 0; index < (*item)->operands.count; index++)
			if (is_key_or_inspected(*item, index))
				changed |=
					mark_decided(tracing->plan, (*item)->operands.items[index]);
	while (changed) {
		changed = false;
		VECTOR_EACH (flow, tracing->flows)
			if (flow->into->is_decided && flow->expression &&
			    !(flow->variable && flow->variable->is_global))
				changed |= mark_decided(tracing->plan, flow->expression);
	}
}

static bool needs_late_text(const struct plan *plan, const struct expression *expression)
{
	unsigned flags = 0;
	for (size_t index = 0; index < expression->operands.count; index++)
		flags |=
			looks_inside(expression, index)
				? needed_references(plan, expression, index, SIDE_KERNEL)
				: text_refers(plan, expression->operands.items[index], SIDE_KERNEL);
	return flags & REFERS_LATE;
}

static bool mark_callee(struct expression *expression, void *mark)
{
	if (expression->kind == EXPRESSION_CALL)
		expression->function->plan->mark = *(unsigned *)mark;
	return true;
}

/* Returns the mark of the functions that may run in the kernel. */
static unsigned mark_kernel_functions(struct plan *plan)
{
	unsigned mark = ++plan->marks;
	VECTOR_EACH (handler, plan->handlers)
		if ((*handler)->plan->side == SIDE_KERNEL)
			visit_statement((*handler)->body,
					&(struct visitor){ mark_callee, NULL, &mark });
	for (size_t index = plan->functions.count; index-- > 0;) {
		const struct function_plan *caller = plan->functions.items[index]->plan;
		VECTOR_EACH (callee, caller->callees)
			if (caller->mark == mark || caller->cycle)
				(*callee)->plan->mark = mark;
	}
	return mark;
}

static void measure_properties(struct translation *translation)
{
	VECTOR_EACH (handler, translation->handlers) {
		VECTOR_EACH (property, (*handler)->site->properties) {
			void **place = table_insert_name(translation->arena,
							 &translation->plan->property_lengths,
							 property->name);
			if (!*place)
				*place = ARENA_NEW(translation->arena, unsigned);
			unsigned *longest = *place;
			*longest = larger(*longest, property->text ? strlen(property->text) : 0);
		}
	}
}

static unsigned initial_longest(const struct translation *translation,
				const struct variable *scalar)
{
	const struct plan *plan = translation->plan;
	if (translation->settings->stores_module && !scalar->is_private)
		return plan->string_size - 1;
	unsigned longest = scalar->initial && scalar->initial->kind == EXPRESSION_STRING
				   ? strlen(scalar->initial->text)
				   : 0;
	size_t length = strlen(scalar->name);
	VECTOR_EACH (assignment, translation->settings->assignments)
		if (strncmp(*assignment, scalar->name, length) == 0 && (*assignment)[length] == '=')
			longest = larger(longest, strlen(*assignment + length + 1));
	return smaller(longest, plan->string_size - 1);
}

void trace_values(struct translation *translation)
{
	struct plan *plan = translation->plan;
	struct tracing tracing = { .arena = translation->arena, .plan = plan };
	if (!plan->property_lengths.count)
		measure_properties(translation);
	VECTOR_EACH (global, translation->globals) {
		struct value_facts *facts = &(*global)->plan->value;
		const struct expression *initial = (*global)->initial;
		if (!(*global)->key_count && !facts->longest)
			facts->longest = initial_longest(translation, *global);
		if (initial && initial->kind == EXPRESSION_STRING &&
		    strlen(initial->text) >= plan->string_size)
			facts->cut_risk = CUT_ALREADY;
	}
	unsigned in_kernel = mark_kernel_functions(plan);
	VECTOR_EACH (function, plan->functions) {
		tracing.may_be_in_kernel = (*function)->plan->mark == in_kernel;
		trace_function(&tracing, *function);
	}
	VECTOR_EACH (handler, plan->handlers) {
		tracing.may_be_in_kernel = (*handler)->plan->side == SIDE_KERNEL;
		trace_body(&tracing, (*handler)->body, (*handler)->plan->arguments);
	}
	trace_decisions(&tracing);
	plan->is_traced = true;

	/* Results flow towards callers and arguments away from them, so go both ways in turn. */
	size_t count = tracing.flows.count;
	for (bool changed = true, backward = false; changed; backward = !backward) {
		changed = false;
		for (size_t index = 0; index < count; index++)
			changed |= follow(
				plan, &tracing.flows.items[backward ? count - 1 - index : index]);
	}
	VECTOR_EACH (expression, tracing.deciding)
		plan->decides_on_late_texts |= needs_late_text(plan, *expression);
}
