/* operators.c - conversions, operators and calls. */
#include "translator/c/operators.h"

#include "translator/c/embedding.h"
#include "translator/c/parse.h"

struct c_node *c_scalar(struct c_parser *parser, struct c_node *node)
{
	node = c_value(parser, node);
	if (!c_is_scalar(node->type))
		c_raise(parser->unit,
			(struct c_failure){
				node->location,
				arena_printf(parser->unit->arena,
					     "expected a number or a pointer, but found '%s'",
					     node->type->name),
				node->type->absence });
	return node;
}

struct c_node *c_cast(struct c_parser *parser, struct c_node *node, struct debug_type *type)
{
	struct c_unit *unit = parser->unit;
	if (c_is_text(unit, type))
		return c_convert(parser, node, type);
	if (type->kind == DEBUG_VOID)
		return c_node(parser, C_SEQUENCE, node->location, type, node, NULL);
	if (c_is_record(type) && c_same_type(type, node->type))
		return c_value(parser, node);
	if (!c_is_scalar(type))
		c_fail(unit, node->location, "cannot convert '%s' to '%s'", node->type->name,
		       type->name);
	node = c_scalar(parser, node);
	if (node->kind == C_NUMBER)
		return c_number(parser, node->location, type, node->number);
	return c_node(parser, C_CAST, node->location, type, node, NULL);
}

bool c_is_textual(struct c_parser *parser, const struct c_node *node)
{
	struct debug_type *type = node->type;
	if (type->kind != DEBUG_POINTER && type->kind != DEBUG_ARRAY)
		return c_is_text(parser->unit, type);
	return c_target(type)->is_character;
}

static struct c_node *as_text(struct c_parser *parser, struct c_node *node)
{
	struct c_unit *unit = parser->unit;
	if (c_is_text(unit, node->type))
		return node;
	struct c_node *text = c_node(parser, C_TEXT, node->location, c_text(unit), NULL);
	text->text = c_literal_of(node);
	if (text->text)
		return text;
	text->kind = C_SCRIPT;
	text->text = INTRINSIC_PREFIX "read_kernel_text";
	c_append(parser, text, c_scalar(parser, node));
	c_append(parser, text, c_number(parser, node->location, c_long(unit), INT32_MAX));
	return text;
}

struct c_node *c_convert(struct c_parser *parser, struct c_node *node, struct debug_type *type)
{
	bool is_text = c_is_text(parser->unit, type);
	if (is_text || type->kind == DEBUG_POINTER)
		c_expect_pointer(parser, node);
	return is_text ? as_text(parser, node) : c_cast(parser, node, type);
}

static struct debug_type *promoted_type(struct c_unit *unit, const struct c_node *node)
{
	struct debug_type *type = node->type;
	unsigned bits = node->kind == C_ASSIGN ? c_operand(node, 0)->bit_size : node->bit_size;
	if (!bits)
		bits = 8 * (unsigned)type->size;
	if (type->kind == DEBUG_POINTER)
		return type;
	return c_integer(unit, bits <= 32 ? 4 : 8, bits < 32 || type->is_signed);
}

struct c_node *c_promote(struct c_parser *parser, struct c_node *node)
{
	node = c_scalar(parser, node);
	return c_cast(parser, node, promoted_type(parser->unit, node));
}

/* Of two promoted operands. */
static struct debug_type *common_type(struct c_unit *unit, struct debug_type *first,
				      struct debug_type *second)
{
	if (first->size != second->size)
		second = first = first->size > second->size ? first : second;
	return c_integer(unit, first->size, first->is_signed && second->is_signed);
}

static struct c_node *integer(struct c_parser *parser, struct c_node *node)
{
	if (node->type->kind == DEBUG_POINTER)
		c_fail(parser->unit, node->location, "expected an integer, but found '%s'",
		       node->type->name);
	return node;
}

struct c_node *c_unary(struct c_parser *parser, const struct location *location,
		       enum operation operation, struct c_node *value)
{
	value = c_promote(parser, value);
	struct debug_type *type =
		operation == OPERATOR_NOT ? c_int(parser->unit) : integer(parser, value)->type;
	if (operation == OPERATOR_ADD)
		return value;
	uint64_t number = (uint64_t)value->number;
	if (value->kind == C_NUMBER)
		return c_number(parser, location, type,
				(int64_t)(operation == OPERATOR_NOT        ? !number
					  : operation == OPERATOR_SUBTRACT ? -number
									   : ~number));
	struct c_node *node = c_node(parser, C_UNARY, location, type, value, NULL);
	node->operation = operation;
	return node;
}

static bool compares(enum operation operation)
{
	return operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_EQUAL;
}

static bool fold(enum operation operation, bool is_signed, int64_t left, int64_t right,
		 int64_t *result)
{
	if (is_signed || (operation != OPERATOR_DIVIDE && operation != OPERATOR_MODULO)) {
		int64_t bias = !is_signed && compares(operation) ? INT64_MIN : 0;
		return fold_numbers(operation, left ^ bias, right ^ bias, result);
	}
	if (right)
		*result =
			(int64_t)(operation == OPERATOR_DIVIDE ? (uint64_t)left / (uint64_t)right
							       : (uint64_t)left % (uint64_t)right);
	return right != 0;
}

static struct c_node *operate(struct c_parser *parser, const struct location *location,
			      enum operation operation, struct debug_type *type,
			      struct c_node *left, struct c_node *right)
{
	int64_t result;
	if (operation == OPERATOR_SHIFT_RIGHT && !type->is_signed)
		operation = OPERATOR_SHIFT_RIGHT_LOGICAL;
	if (left->kind == C_NUMBER && right->kind == C_NUMBER &&
	    fold(operation, left->type->is_signed, left->number, right->number, &result))
		return c_number(parser, location, type, result);
	struct c_node *node = c_node(parser, C_BINARY, location, type, left, right, NULL);
	node->operation = operation;
	return node;
}

static struct c_node *move_pointer(struct c_parser *parser, const struct location *location,
				   enum operation operation, struct c_node *left,
				   struct c_node *right)
{
	struct c_unit *unit = parser->unit;
	if (left->type->kind != DEBUG_POINTER && operation == OPERATOR_ADD)
		return move_pointer(parser, location, operation, right, left);
	if (left->type->kind != DEBUG_POINTER)
		integer(parser, right);
	struct debug_type *wide = c_long(unit);
	struct c_node *stride = c_number(parser, location, wide,
					 (int64_t)c_size_of(unit, c_target(left->type), location));
	if (right->type->kind == DEBUG_POINTER && operation == OPERATOR_SUBTRACT)
		return operate(parser, location, OPERATOR_DIVIDE, wide,
			       operate(parser, location, operation, wide, left, right), stride);
	return operate(parser, location, operation, left->type, left,
		       operate(parser, location, OPERATOR_MULTIPLY, wide,
			       c_cast(parser, integer(parser, right), wide), stride));
}

struct c_node *c_binary(struct c_parser *parser, const struct location *location,
			enum operation operation, struct c_node *left, struct c_node *right)
{
	struct c_unit *unit = parser->unit;
	left = c_promote(parser, left);
	right = c_promote(parser, right);
	if (operation == OPERATOR_AND || operation == OPERATOR_OR) {
		bool deciding = operation == OPERATOR_OR;
		if (left->kind == C_NUMBER && (left->number != 0) == deciding)
			return c_number(parser, location, c_int(unit), deciding);
		return operate(parser, location, operation, c_int(unit), left, right);
	}
	if ((operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT) &&
	    (left->type->kind == DEBUG_POINTER || right->type->kind == DEBUG_POINTER))
		return move_pointer(parser, location, operation, left, right);
	if (!compares(operation)) {
		integer(parser, left);
		integer(parser, right);
	}
	if (operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT)
		return operate(parser, location, operation, left->type, left, right);
	struct debug_type *type = common_type(unit, left->type, right->type);
	return operate(parser, location, operation, compares(operation) ? c_int(unit) : type,
		       c_cast(parser, left, type), c_cast(parser, right, type));
}

static struct debug_type *type_of_either(struct c_unit *unit, const struct c_node *first,
					 const struct c_node *second)
{
	if (second->type->kind == DEBUG_VOID)
		return second->type;
	if (!c_is_scalar(first->type) || !c_is_scalar(second->type))
		return first->type;
	if (second->type->kind == DEBUG_POINTER &&
	    (first->type->kind != DEBUG_POINTER || (first->kind == C_NUMBER && !first->number)))
		return second->type;
	if (first->type->kind == DEBUG_POINTER)
		return first->type;
	return common_type(unit, promoted_type(unit, first), promoted_type(unit, second));
}

struct c_node *c_conditional(struct c_parser *parser, struct c_node *condition,
			     struct c_node *first, struct c_node *second)
{
	condition = c_scalar(parser, condition);
	if (!c_is_text(parser->unit, first->type)) {
		first = c_value(parser, first);
		second = c_value(parser, second);
	}
	struct debug_type *type = c_is_text(parser->unit, first->type)
					  ? first->type
					  : type_of_either(parser->unit, first, second);
	first = c_cast(parser, first, type);
	second = c_cast(parser, second, type);
	if (condition->kind == C_NUMBER)
		return condition->number ? first : second;
	return c_node(parser, C_CONDITIONAL, condition->location, type, condition, first, second,
		      NULL);
}

struct c_node *c_store(struct c_parser *parser, struct c_node *place, struct c_node *value)
{
	struct debug_type *type = place->type;
	if (!c_is_place(place) || type->kind == DEBUG_ARRAY ||
	    (type->kind == DEBUG_VOID && !c_is_text(parser->unit, type)))
		c_fail(parser->unit, place->location, "this cannot be assigned to");
	return c_node(parser, C_ASSIGN, place->location, type, place,
		      c_convert(parser, value, type), NULL);
}

struct c_node *c_assign(struct c_parser *parser, const struct location *location,
			enum operation operation, struct c_node *place, struct c_node *value)
{
	if (operation != OPERATOR_NONE) {
		struct c_node *prior = c_node(parser, C_PRIOR, place->location, place->type, NULL);
		prior->bit_size = place->bit_size;
		value = c_binary(parser, location, operation, c_scalar(parser, prior), value);
	}
	struct c_node *assignment = c_store(parser, place, value);
	if (place->symbol && place->symbol->is_const)
		c_fail(parser->unit, place->location, "a constant cannot be assigned to");
	if (place->symbol && !parser->unevaluated)
		place->symbol->is_assigned = true;
	return assignment;
}

struct c_node *c_call(struct c_parser *parser, const struct location *location,
		      struct c_symbol *function, struct c_nodes arguments)
{
	struct c_unit *unit = parser->unit;
	const struct c_type *type = c_own_type(unit, function->type);
	size_t wanted = type->parameters.count;
	if (arguments.count < wanted || (arguments.count > wanted && !type->is_variadic))
		c_fail(unit, location, "'%s' takes %zu arguments, not %zu", function->name, wanted,
		       arguments.count);
	if (!parser->unevaluated)
		c_parse_function_body(unit, function, location);
	struct c_node *call = c_node(parser, C_CALL, location, type->type.target, NULL);
	call->symbol = function;
	call->height = function->node ? function->node->height + 1 : 0;
	for (size_t index = 0; index < arguments.count; index++)
		c_append(parser, call,
			 c_convert(parser, arguments.items[index],
				   index < wanted ? type->parameters.items[index]->type
						  : c_void(unit)));
	return call;
}

struct c_node *c_call_prelude(struct c_parser *parser, const struct location *location,
			      const char *name, ...)
{
	struct c_nodes arguments = { 0 };
	va_list list;
	va_start(list, name);
	for (struct c_node *argument; (argument = va_arg(list, struct c_node *));)
		VECTOR_PUSH(parser->unit->arena, arguments, argument);
	va_end(list);
	struct c_symbol *function = c_find_in_prelude(parser->unit, name);
	if (!function || function->kind != C_FUNCTION)
		c_fail(parser->unit, location, "the prelude lacks '%s'", name);
	return c_call(parser, location, function, arguments);
}
