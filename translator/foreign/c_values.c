/* c_values.c - the nodes of embedded C, as expressions and steps. */
#include "common/base/text.h"
#include "translator/foreign/conversion.h"

enum {
	MOST_NODES = 200000
};

static enum value_type script_type(struct conversion *conversion, const struct debug_type *type)
{
	if (c_is_text(conversion->unit, type))
		return TYPE_STRING;
	return type->kind == DEBUG_VOID ? TYPE_VOID : TYPE_LONG;
}

static struct expression *operand(struct conversion *conversion, const struct c_node *node,
				  size_t index)
{
	return convert_node(conversion, c_operand(node, index), true);
}

static struct expression *as_type(struct conversion *conversion, struct expression *value,
				  const struct debug_type *type)
{
	return c_narrow(conversion, value, 8 * (unsigned)type->size, type->is_signed);
}

static struct expression *convert_cast(struct conversion *conversion, const struct c_node *node)
{
	const struct debug_type *from = c_operand(node, 0)->type, *to = node->type;
	struct expression *value = operand(conversion, node, 0);
	if (c_is_boolean(conversion->unit, to))
		return c_combine_with(conversion, OPERATOR_NOT_EQUAL, value, 0);
	bool holds_all = from->is_signed == to->is_signed ? from->size <= to->size
							  : from->size < to->size && to->is_signed;
	return holds_all ? value : as_type(conversion, value, to);
}

static struct expression *convert_unary(struct conversion *conversion, const struct c_node *node)
{
	struct expression *value = operand(conversion, node, 0);
	if (node->operation == OPERATOR_NOT)
		return c_combine_with(conversion, OPERATOR_EQUAL, value, 0);
	value = node->operation == OPERATOR_COMPLEMENT
			? c_combine_with(conversion, OPERATOR_BIT_XOR, value, -1)
			: c_combine(conversion, OPERATOR_SUBTRACT, c_literal(conversion, 0), value);
	return as_type(conversion, value, node->type);
}

/* Adds COUNT empty steps, to be filled once it is known that something follows them. */
static size_t reserve(struct conversion *conversion, size_t count)
{
	while (count--)
		c_add_step(conversion, (struct flow_step){ FLOW_NOTHING, .label = NULL });
	return conversion->flow->count;
}

static struct expression *convert_logical(struct conversion *conversion, const struct c_node *node)
{
	struct expression *left = operand(conversion, node, 0);
	size_t start = reserve(conversion, 2);
	struct expression *right = operand(conversion, node, 1);
	if (conversion->flow->count == start) {
		conversion->flow->count -= 2;
		return c_combine(conversion, node->operation, left, right);
	}
	bool deciding = node->operation == OPERATOR_OR;
	struct variable *truth = c_new_variable(conversion, NULL, TYPE_LONG);
	struct flow_label *end = new_flow_label(conversion->builder.arena);
	conversion->flow->items[start - 2] =
		c_setting(conversion, truth, c_literal(conversion, deciding));
	conversion->flow->items[start - 1] = c_jumping(conversion, end, left, deciding);
	c_set(conversion, truth, c_combine_with(conversion, OPERATOR_NOT_EQUAL, right, 0));
	c_put_label(conversion, end);
	return c_read(conversion, truth);
}

static struct expression *convert_binary(struct conversion *conversion, const struct c_node *node)
{
	enum operation operation = node->operation;
	if (operation == OPERATOR_AND || operation == OPERATOR_OR)
		return convert_logical(conversion, node);
	struct expression *left = operand(conversion, node, 0),
			  *right = operand(conversion, node, 1);
	const struct debug_type *type = c_operand(node, 0)->type;
	bool is_unsigned_word = !type->is_signed && type->size == 8;
	if (is_unsigned_word && (operation == OPERATOR_DIVIDE || operation == OPERATOR_MODULO))
		return build_intrinsic(conversion->builder,
				       operation == OPERATOR_DIVIDE ? "divide_unsigned"
								    : "modulo_unsigned",
				       left, right, NULL);
	if (is_unsigned_word && operation >= OPERATOR_LESS && operation <= OPERATOR_GREATER_EQUAL) {
		left = c_combine_with(conversion, OPERATOR_BIT_XOR, left, INT64_MIN);
		right = c_combine_with(conversion, OPERATOR_BIT_XOR, right, INT64_MIN);
	}
	struct expression *result = c_combine(conversion, operation, left, right);
	bool may_overflow = operation <= OPERATOR_SHIFT_LEFT && operation != OPERATOR_MODULO;
	return may_overflow ? as_type(conversion, result, node->type) : result;
}

static struct expression *convert_conditional(struct conversion *conversion,
					      const struct c_node *node, bool is_wanted)
{
	struct builder builder = conversion->builder;
	struct expression *condition = operand(conversion, node, 0);
	size_t first_start = reserve(conversion, 1);
	struct expression *first = convert_node(conversion, c_operand(node, 1), is_wanted);
	size_t second_start = reserve(conversion, 3);
	struct expression *second = convert_node(conversion, c_operand(node, 2), is_wanted);
	if (is_wanted && conversion->flow->count == first_start + 3) {
		conversion->flow->count -= 4;
		if (condition->kind == EXPRESSION_NUMBER)
			return condition->number ? first : second;
		return build_expression(builder, EXPRESSION_CONDITIONAL, first->type, condition,
					first, second, NULL);
	}
	struct variable *result = is_wanted ? c_new_variable(conversion, NULL, first->type) : NULL;
	struct flow_label *other = new_flow_label(builder.arena),
			  *end = new_flow_label(builder.arena);
	struct flow_step *steps = conversion->flow->items;
	steps[first_start - 1] = c_jumping(conversion, other, condition, false);
	steps[second_start - 2] = c_jumping(conversion, end, NULL, true);
	steps[second_start - 1] = (struct flow_step){ FLOW_LABEL, .label = other };
	if (result) {
		steps[second_start - 3] = c_setting(conversion, result, first);
		c_set(conversion, result, second);
	}
	c_put_label(conversion, end);
	return result ? c_read(conversion, result) : NULL;
}

/* A node of the script's with the converted operands of NODE. */
static struct expression *convert_operands(struct conversion *conversion, const struct c_node *node,
					   enum expression_kind kind)
{
	struct expression *result = build_expression(conversion->builder, kind,
						     script_type(conversion, node->type), NULL);
	result->text = node->text;
	for (size_t index = 0; index < node->operands.count; index++)
		VECTOR_PUSH(conversion->builder.arena, result->operands,
			    operand(conversion, node, index));
	return result;
}

static struct expression *convert_global(struct conversion *conversion, const struct c_node *node)
{
	return convert_operands(conversion, node,
				node->operands.count ? EXPRESSION_ELEMENT : EXPRESSION_VARIABLE);
}

static struct expression *convert_assignment(struct conversion *conversion,
					     const struct c_node *node, bool is_wanted)
{
	if (c_operand(node, 0)->kind == C_GLOBAL) {
		struct expression *global = convert_global(conversion, c_operand(node, 0));
		c_evaluate(conversion, build_assignment(conversion->builder, global,
							operand(conversion, node, 1)));
		return NULL;
	}
	struct c_place place = c_place_of(conversion, c_operand(node, 0)), prior = place;
	if (place.kind == PLACE_POINTED)
		prior.expression = place.expression = c_settle(conversion, place.expression);
	bool gives_prior = is_wanted && node->number;
	if (gives_prior)
		prior = (struct c_place){ PLACE_FIXED, .type = place.type, .whole = place.type,
					  .expression =
						  c_settle(conversion, c_load(conversion, place)) };
	const struct c_place *outer = conversion->prior;
	conversion->prior = &prior;
	struct expression *value = operand(conversion, node, 1);
	conversion->prior = outer;
	if (!is_wanted || gives_prior) {
		c_write(conversion, place, value);
		return gives_prior ? prior.expression : NULL;
	}
	if (place.bit_size)
		value = c_narrow(conversion, value, place.bit_size, place.type->is_signed);
	value = c_settle(conversion, value);
	c_write(conversion, place, c_again(conversion, value));
	return value;
}

static void pass_argument(struct conversion *conversion, struct c_frame *frame,
			  const struct c_symbol *parameter, struct expression *value)
{
	struct c_place place = { PLACE_FIXED, .expression = value, .type = parameter->type,
				 .whole = parameter->type };
	if ((value->kind != EXPRESSION_NUMBER && value->kind != EXPRESSION_STRING) ||
	    parameter->is_assigned || parameter->is_addressed ||
	    (value->kind == EXPRESSION_NUMBER && !c_fits_word(parameter->type))) {
		place = c_new_place(conversion, parameter);
		c_write(conversion, place, value);
	}
	*table_insert_pointer(conversion->builder.arena, &frame->places, parameter) =
		arena_copy(conversion->builder.arena, &place, sizeof(place));
}

static struct expression *convert_call(struct conversion *conversion, const struct c_node *node)
{
	const struct c_symbol *function = node->symbol;
	const struct c_type *type = c_own_type(conversion->unit, function->type);
	struct c_frame *outer = conversion->frame;
	struct c_frame frame = { .end = new_flow_label(conversion->builder.arena),
				 .in_prelude = function->in_prelude };
	if (!function->node)
		c_fail(conversion->unit, node->location, "'%s' cannot be called here",
		       function->name);
	for (size_t index = 0; index < node->operands.count; index++)
		if (index < type->parameters.count)
			pass_argument(conversion, &frame, type->parameters.items[index],
				      operand(conversion, node, index));
		else
			convert_node(conversion, c_operand(node, index), false);
	bool has_result = script_type(conversion, node->type) != TYPE_VOID;
	if (has_result)
		frame.result = c_new_place(conversion, &(struct c_symbol){ .name = function->name,
									   .type = node->type });
	conversion->frame = &frame;
	convert_node(conversion, function->node, false);
	conversion->frame = outer;
	c_put_label(conversion, frame.end);
	return has_result ? c_load(conversion, frame.result) : NULL;
}

static struct flow_label *label_of(struct conversion *conversion, const struct c_label *label)
{
	struct arena *arena = conversion->builder.arena;
	void **place = table_insert_pointer(arena, &conversion->frame->labels, label);
	if (!*place)
		*place = new_flow_label(arena);
	return *place;
}

static void convert_jump(struct conversion *conversion, const struct c_node *node)
{
	struct expression *condition = node->operands.count ? operand(conversion, node, 0) : NULL;
	struct flow_step jump =
		c_jumping(conversion, label_of(conversion, node->label), condition, node->number);
	/* As in a tapset, the prelude's own loops do not count against MAXACTION. */
	jump.location = node->location;
	c_add_step(conversion, jump);
}

static void convert_return(struct conversion *conversion, const struct c_node *node)
{
	const struct c_frame *frame = conversion->frame;
	struct expression *value = node->operands.count ? operand(conversion, node, 0) : NULL;
	if (value)
		c_write(conversion, frame->result, value);
	c_add_step(conversion, c_jumping(conversion, frame->end, NULL, true));
}

static struct expression *convert_script_call(struct conversion *conversion,
					      const struct c_node *node)
{
	struct expression *call = convert_operands(conversion, node, EXPRESSION_CALL);
	/* The name means what it does in the tapsets, whatever the script defines. */
	if (!starts_with(node->text, INTRINSIC_PREFIX))
		call->location = node->location;
	if (call->type != TYPE_VOID)
		return c_settle(conversion, call);
	c_evaluate(conversion, call);
	return NULL;
}

static struct expression *convert_format(struct conversion *conversion, const struct c_node *node)
{
	struct expression *print = convert_operands(conversion, node, EXPRESSION_PRINT);
	print->print.to_string = print->type == TYPE_STRING;
	if (print->print.to_string)
		return print;
	c_evaluate(conversion, print);
	return NULL;
}

static struct expression *convert_copy(struct conversion *conversion, const struct c_node *node,
				       bool is_wanted)
{
	struct expression *destination = operand(conversion, node, 0);
	struct expression *source = operand(conversion, node, 1),
			  *size = operand(conversion, node, 2);
	if (source->type == TYPE_STRING)
		source = c_plain_text(conversion, source);
	struct expression *result =
		c_copy(conversion, destination, source, size, (enum memory_source)node->number);
	return is_wanted ? c_settle(conversion, result) : NULL;
}

static struct expression *convert_checked(struct conversion *conversion, const struct c_node *node)
{
	struct builder builder = conversion->builder;
	struct c_place place = c_place_of(conversion, c_operand(node, 0));
	struct variable *value = c_new_variable(conversion, NULL, TYPE_LONG);
	struct variable *is_read = c_new_variable(conversion, NULL, TYPE_LONG);
	struct statement *attempt = build_statement(builder, STATEMENT_TRY, NULL);
	attempt->body = c_setting(conversion, value, c_load(conversion, place)).statement;
	attempt->alternative = c_setting(conversion, is_read, c_literal(conversion, 0)).statement;
	c_set(conversion, is_read, c_literal(conversion, 1));
	c_add_step(conversion, (struct flow_step){ FLOW_STATEMENT, .statement = attempt });
	struct flow_label *end = new_flow_label(builder.arena);
	c_add_step(conversion, c_jumping(conversion, end, c_read(conversion, is_read), true));
	convert_node(conversion, c_operand(node, 1), false);
	c_put_label(conversion, end);
	return c_read(conversion, value);
}

static struct expression *convert_sequence(struct conversion *conversion, const struct c_node *node,
					   bool is_wanted)
{
	struct expression *value = NULL;
	for (size_t index = 0; index < node->operands.count; index++)
		value = convert_node(conversion, c_operand(node, index),
				     is_wanted && index + 1 == node->operands.count);
	return value;
}

static struct expression *convert_by_kind(struct conversion *conversion, const struct c_node *node,
					  bool is_wanted)
{
	switch (node->kind) {
	case C_NUMBER:
		return c_literal(conversion, node->number);
	case C_TEXT:
		return build_string(conversion->builder, node->text);
	case C_TREE:
		return c_again(conversion, node->tree);
	case C_OBJECT:
	case C_MEMORY:
		return c_load(conversion, c_place_of(conversion, node));
	case C_PRIOR:
		return c_load(conversion, *conversion->prior);
	case C_GLOBAL:
		return c_settle(conversion, convert_global(conversion, node));
	case C_ADDRESS:
		return c_address_of(conversion, c_place_of(conversion, c_operand(node, 0)));
	case C_CAST:
		return convert_cast(conversion, node);
	case C_UNARY:
		return convert_unary(conversion, node);
	case C_BINARY:
		return convert_binary(conversion, node);
	case C_CONDITIONAL:
		return convert_conditional(conversion, node, is_wanted);
	case C_ASSIGN:
		return convert_assignment(conversion, node, is_wanted);
	case C_CALL:
		return convert_call(conversion, node);
	case C_SEQUENCE:
		return convert_sequence(conversion, node, is_wanted);
	case C_SCRIPT:
		return convert_script_call(conversion, node);
	case C_FORMAT:
		return convert_format(conversion, node);
	case C_COPY:
		return convert_copy(conversion, node, is_wanted);
	case C_CHECKED:
		return convert_checked(conversion, node);
	case C_LABEL:
		c_put_label(conversion, label_of(conversion, node->label));
		break;
	case C_JUMP:
		convert_jump(conversion, node);
		break;
	case C_INITIALIZE:
		c_initialize(conversion, node->symbol);
		break;
	case C_RETURN:
		convert_return(conversion, node);
		break;
	}
	return NULL;
}

struct expression *convert_node(struct conversion *conversion, const struct c_node *node,
				bool is_wanted)
{
	const struct location *outer = conversion->builder.location;
	/* What goes wrong in the prelude is reported at the call. */
	if (!conversion->frame->in_prelude)
		conversion->builder.location = node->location;
	if (++conversion->node_count > MOST_NODES)
		c_fail(conversion->unit, conversion->builder.location,
		       "with its helpers inlined, a C function may have at most %d operations",
		       MOST_NODES);
	bool has_value = script_type(conversion, node->type) != TYPE_VOID;
	struct expression *value = convert_by_kind(conversion, node, is_wanted && has_value);
	conversion->builder.location = outer;
	return has_value ? value : NULL;
}
