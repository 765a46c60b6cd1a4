#include "translator/analysis/references.h"

#include "common/module/format.h"

static bool is_routine(const struct expression *expression, const char *name)
{
	return expression->kind == EXPRESSION_INTRINSIC &&
	       strcmp(expression->intrinsic->name, name) == 0;
}

static bool is_zero(const struct expression *expression)
{
	return expression->kind == EXPRESSION_NUMBER && !expression->number;
}

unsigned facts_refer(const struct value_facts *facts, enum side side)
{
	return facts->refers >> side * REFERENCE_FLAG_BITS & ((1U << REFERENCE_FLAG_BITS) - 1);
}

bool reads_user_text(const struct expression *expression)
{
	if (is_routine(expression, "quote_memory"))
		return !is_zero(expression->operands.items[3]);
	return expression->kind == EXPRESSION_INTRINSIC &&
	       (expression->intrinsic->kind == INTRINSIC_READ_USER_TEXT ||
		expression->intrinsic->kind == INTRINSIC_PEEK_USER_TEXT);
}

bool may_come_late(const struct plan *plan, const struct expression *expression)
{
	return plan->has_late_texts && reads_user_text(expression) && !expression->number;
}

static unsigned flags_of_birth(const struct expression *call)
{
	int64_t kind = call->operands.items[0]->number;
	const struct expression *payload = call->operands.items[1];
	bool is_listed = is_routine(payload, "kernel_stack_of_text") ||
			 is_routine(payload, "user_stack_of_text");
	bool is_kernel = kind & REFERENCE_OF_KERNEL_ADDRESS ||
			 is_routine(payload, "kernel_stack") ||
			 is_routine(payload, "kernel_stack_of_text");
	kind &= ~REFERENCE_OF_KERNEL_ADDRESS;
	if (kind == REFERENCE_ADDRESSES)
		return REFERS_ADDRESSES | (is_listed ? REFERS_LISTED : 0);
	if (kind >= REFERENCE_FILE_AND_LINE)
		return REFERS_NAME | (is_kernel ? REFERS_KERNEL_LINES : REFERS_LINES);
	return (kind > REFERENCE_FOLDED ? REFERS_NAME : REFERS_STACK) |
	       (is_kernel ? 0 : REFERS_SYMBOLS | (kind == REFERENCE_FOLDED ? REFERS_INLINED : 0));
}

/* A long text that is made from a name becomes a reference itself. */
static unsigned flags_of_derived(unsigned flags, enum side side)
{
	return flags & (side == SIDE_KERNEL ? REFERS_NAMES : ~0U) ? REFERS_TEXT : 0;
}

static unsigned flags_of_operands(const struct plan *plan, const struct expression *expression,
				  enum side side)
{
	unsigned flags = 0;
	for (size_t index = 0; index < expression->operands.count; index++) {
		unsigned own = text_refers(plan, expression->operands.items[index], side);
		flags |= own && looks_inside(expression, index) ? flags_of_derived(own, side) : own;
		/* A late text takes its escapes along. */
		if (own & REFERS_LATE && is_routine(expression, "escape"))
			flags |= own & (expression->operands.items[2]->number
						? REFERS_LATE
						: REFERS_LATE | REFERS_EMPTY);
	}
	return flags;
}

unsigned text_refers(const struct plan *plan, const struct expression *expression, enum side side)
{
	if (expression->type != TYPE_STRING)
		return 0;
	switch (expression->kind) {
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
		return facts_refer(&expression->variable->plan->value, side);
	case EXPRESSION_CALL:
		return facts_refer(&expression->function->plan->result, side);
	case EXPRESSION_SITE_VALUE:
		return 0;
	case EXPRESSION_PRINT:
		if (is_histogram_print(expression))
			return side == SIDE_KERNEL ? REFERS_HISTOGRAM : 0;
		break;
	case EXPRESSION_INTRINSIC:
		if (expression->intrinsic->flags & ROUTINE_GIVES_REFERENCE)
			return flags_of_birth(expression);
		if (expression->intrinsic->longest == LONGEST_AS_NOTED && plan->noted.refers)
			return facts_refer(&plan->noted, SIDE_KERNEL) | REFERS_STORED;
		if (expression->intrinsic->flags & ROUTINE_KEEPS_STATE)
			return flags_of_derived(facts_refer(&plan->kept, side), side);
		if (side == SIDE_KERNEL && may_come_late(plan, expression))
			return flags_of_operands(plan, expression, side) | REFERS_LATE |
			       (is_routine(expression, "quote_memory") ? 0 : REFERS_EMPTY);
		break;
	default:
		break;
	}
	return flags_of_operands(plan, expression, side);
}

static bool is_padded_or_cut(const struct expression *print, size_t index)
{
	size_t next = 0;
	FORMAT_EACH (piece, print->text) {
		if (!piece->conversion)
			continue;
		next += (piece->width == FORMAT_FROM_ARGUMENT) +
			(piece->precision == FORMAT_FROM_ARGUMENT);
		if (next++ == index)
			return piece->width != FORMAT_ABSENT || piece->precision != FORMAT_ABSENT;
	}
	return false;
}

bool looks_inside(const struct expression *expression, size_t index)
{
	if (expression->operands.items[index]->type != TYPE_STRING)
		return false;
	switch (expression->kind) {
	case EXPRESSION_BINARY:
		return expression->operation != OPERATOR_CONCATENATE;
	case EXPRESSION_MATCH:
		return true;
	case EXPRESSION_PRINT:
		return expression->print.to_string && is_padded_or_cut(expression, index);
	case EXPRESSION_INTRINSIC:
		return expression->intrinsic->flags & ROUTINE_INSPECTS;
	default:
		return false;
	}
}

unsigned needed_references(const struct plan *plan, const struct expression *expression,
			   size_t index, enum side side)
{
	const struct expression *operand = expression->operands.items[index];
	if (!looks_inside(expression, index))
		return 0;
	unsigned flags = text_refers(plan, operand, side) & ~REFERS_STORED;
	if (expression->kind == EXPRESSION_BINARY &&
	    is_empty_literal(expression->operands.items[1 - index]))
		return flags & REFERS_EMPTY ? REFERS_LATE : 0;
	if (is_routine(expression, "escape") && operand->kind == EXPRESSION_INTRINSIC &&
	    operand->intrinsic->kind == INTRINSIC_READ_USER_TEXT)
		return 0;
	return flags & ~REFERS_EMPTY;
}

enum key_form key_form_of(const struct variable *array, unsigned references)
{
	if (array->plan->sharing == SHARING_ACCUMULATED && !array->wraps) {
		/* Without names, each address of a function would take an element. */
		bool is_one_name =
			(references & (REFERS_NAME | REFERS_STACK | REFERS_LINES |
				       REFERS_KERNEL_LINES | REFERS_HISTOGRAM)) == REFERS_NAME;
		return is_one_name ? KEY_NAMED_IF_KNOWN : KEY_AS_IT_IS;
	}
	if (references & REFERS_NAMES & ~REFERS_ADDRESSES)
		return KEY_SPELLED;
	return references & REFERS_ADDRESSES ? KEY_OF_STACKS : KEY_AS_IT_IS;
}

struct value_facts *sorted_facts(const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	if (!loop || !loop->sort_direction || statement->expression->kind == EXPRESSION_HISTOGRAM)
		return NULL;
	struct variable_plan *array = statement->expression->variable->plan;
	return loop->sort_column ? &array->keys[loop->sort_column - 1] : &array->value;
}

struct search {
	struct arena *arena;
	struct plan *plan;
	unsigned mark;
	struct function_list pending;
};

static void note_key(struct plan *plan, const struct variable *array, unsigned references)
{
	enum key_form form = key_form_of(array, references);
	plan->spelled |= references & REFERS_LATE;
	if (form == KEY_SPELLED || form == KEY_NAMED_IF_KNOWN)
		plan->spelled |= references;
	if (form == KEY_OF_STACKS)
		plan->spelled |= references & REFERS_LISTED;
	plan->compares_stacks |= form == KEY_OF_STACKS;
}

static bool search_expression(struct expression *expression, void *data)
{
	struct search *search = data;
	struct plan *plan = search->plan;
	bool has_keys = expression->kind == EXPRESSION_ELEMENT || expression->kind == EXPRESSION_IN;
	for (size_t index = 0; index < expression->operands.count; index++) {
		plan->spelled |= needed_references(plan, expression, index, SIDE_KERNEL);
		if (has_keys)
			note_key(plan, expression->variable,
				 text_refers(plan, expression->operands.items[index], SIDE_KERNEL));
	}
	if (expression->kind == EXPRESSION_ASSIGN &&
	    expression->operands.items[0]->variable->plan->value.is_sorted)
		plan->spelled |= text_refers(plan, expression, SIDE_KERNEL);
	if (expression->kind == EXPRESSION_CALL) {
		for (struct function *callee = expression->function;
		     callee && callee->plan->mark != search->mark; callee = callee->next_overload) {
			callee->plan->mark = search->mark;
			VECTOR_PUSH(search->arena, search->pending, callee);
		}
	}
	return expression->kind != EXPRESSION_SITE_VALUE;
}

void find_spelled_references(struct translation *translation)
{
	struct plan *plan = translation->plan;
	struct search search = { translation->arena, plan, .mark = ++plan->marks };
	const struct visitor visitor = { search_expression, NULL, &search };
	VECTOR_EACH (handler, plan->handlers)
		if ((*handler)->plan->side == SIDE_KERNEL)
			visit_statement((*handler)->body, &visitor);
	while (search.pending.count)
		visit_statement(search.pending.items[--search.pending.count]->body, &visitor);
	plan->compares_stacks |= (plan->spelled & REFERS_NAMES) != 0;
}
