/* parse_expressions.c - expressions, by precedence climbing. */
#include "translator/c/embedding.h"
#include "translator/c/operators.h"
#include "translator/c/parse.h"
#include "translator/c/preprocessor.h"

#include <errno.h>
#include <stdlib.h>

static const struct {
	enum operation operation;
	unsigned precedence;
} binary_operators[] = {
	{ OPERATOR_OR, 1 },          { OPERATOR_AND, 2 },           { OPERATOR_BIT_OR, 3 },
	{ OPERATOR_BIT_XOR, 4 },     { OPERATOR_BIT_AND, 5 },       { OPERATOR_EQUAL, 6 },
	{ OPERATOR_NOT_EQUAL, 6 },   { OPERATOR_LESS, 7 },          { OPERATOR_LESS_EQUAL, 7 },
	{ OPERATOR_GREATER, 7 },     { OPERATOR_GREATER_EQUAL, 7 }, { OPERATOR_SHIFT_LEFT, 8 },
	{ OPERATOR_SHIFT_RIGHT, 8 }, { OPERATOR_ADD, 9 },           { OPERATOR_SUBTRACT, 9 },
	{ OPERATOR_MULTIPLY, 10 },   { OPERATOR_DIVIDE, 10 },       { OPERATOR_MODULO, 10 },
};

static struct c_node *parse_unary(struct c_parser *parser);

static struct c_node *parse_number(struct c_parser *parser, const struct c_token *token)
{
	struct c_unit *unit = parser->unit;
	const char *text = token->text;
	bool is_binary = text[0] == '0' && (text[1] == 'b' || text[1] == 'B');
	char *suffix;
	errno = 0;
	uint64_t value = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
	if (strpbrk(suffix, ".eEpP"))
		c_fail(unit, token->location, "BPF cannot calculate with floating point");
	if (errno || suffix[strspn(suffix, "uUlL")] || strlen(suffix) > 3)
		c_fail(unit, token->location, "invalid number");
	bool is_unsigned = strpbrk(suffix, "uU"), is_decimal = text[0] != '0';
	bool is_long = strpbrk(suffix, "lL") || parser->in_condition ||
		       value > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX);
	is_unsigned |= value > (is_long ? INT64_MAX : INT32_MAX);
	return c_number(parser, token->location, c_integer(unit, is_long ? 8 : 4, !is_unsigned),
			(int64_t)value);
}

static struct c_node *parse_character(struct c_parser *parser, const struct c_token *token)
{
	size_t length;
	const char *bytes = c_decode(parser->unit, token, &length);
	uint64_t value = 0;
	for (size_t index = 0; index < length; index++)
		value = value << 8 | (unsigned char)bytes[index];
	return c_number(
		parser, token->location, c_int(parser->unit),
		c_extend((int64_t)value, length == 1 ? 8 : 32, parser->unit->has_signed_char));
}

static struct c_node *parse_strings(struct c_parser *parser)
{
	const struct c_token *first = parser->token;
	size_t room = 1, length = 0;
	for (const struct c_token *token = first; token->kind == C_TOKEN_STRING; token++)
		room += strlen(token->text);
	c_count_tokens(parser->unit, room / 8, first->location);
	char *bytes = arena_array(parser->unit->arena, room, 1);
	while (parser->token->kind == C_TOKEN_STRING) {
		size_t added;
		const char *part = c_decode(parser->unit, c_take(parser), &added);
		memcpy(bytes + length, part, added);
		length += added;
	}
	return c_string(parser, first->location, bytes, length);
}

struct c_nodes c_parse_arguments(struct c_parser *parser)
{
	struct c_nodes arguments = { 0 };
	if (c_accept(parser, ")"))
		return arguments;
	do
		VECTOR_PUSH(parser->unit->arena, arguments, c_parse_assignment(parser));
	while (c_accept(parser, ","));
	c_expect(parser, ")");
	return arguments;
}

static struct c_node *use_symbol(struct c_parser *parser, const struct c_token *name,
				 struct c_symbol *symbol)
{
	switch (symbol->kind) {
	case C_VARIABLE:
		return c_object(parser, symbol, name->location);
	case C_VALUE:
		return c_copy_node(parser, symbol->node, name->location);
	case C_FUNCTION:
		if (!c_accept(parser, "("))
			c_fail(parser->unit, name->location,
			       "'%s' can only be called: in BPF it has no address", name->text);
		return c_call(parser, name->location, symbol, c_parse_arguments(parser));
	default:
		c_fail(parser->unit, name->location, "expected a value, not a type");
	}
}

static struct c_node *use_constant(struct c_parser *parser, struct c_tokens tokens)
{
	struct c_parser inner = c_parser_at(parser->unit, tokens.items, true);
	inner.unevaluated = parser->unevaluated;
	struct c_node *value = c_parse_expression(&inner);
	if (inner.token->kind != C_TOKEN_END)
		c_expected(&inner, "the end of the constant");
	return value;
}

static struct c_node *parse_name(struct c_parser *parser)
{
	struct c_unit *unit = parser->unit;
	const struct c_token *name = c_take(parser);
	struct c_symbol *symbol = c_find_name(parser, name->text);
	if (symbol)
		return use_symbol(parser, name, symbol);
	struct c_node *node = c_parse_embedding_name(parser, name);
	if (node || (node = c_parse_builtin(parser, name)))
		return node;
	struct c_tokens constant = c_constant_tokens(unit, name);
	if (constant.count)
		return use_constant(parser, constant);
	c_blame_declaration(unit, name->text);
	if (c_at(parser, "("))
		c_raise(unit, (struct c_failure){
				      name->location,
				      arena_printf(unit->arena, "BPF cannot call '%s'", name->text),
				      "embedded C calls its own functions and the prelude's, which "
				      "only read: see stap-c(7)" });
	node = c_find_in_kernel(parser, name);
	if (!node)
		c_fail(unit, name->location, "unknown %s '%s'",
		       parser->token->kind == C_TOKEN_NAME ? "type"
		       : c_is_in_capitals(name->text)      ? "constant"
							   : "name",
		       name->text);
	return node;
}

static struct c_node *parse_primary(struct c_parser *parser)
{
	const struct c_token *token = parser->token;
	if (token->kind == C_TOKEN_NUMBER)
		return parse_number(parser, c_take(parser));
	if (token->kind == C_TOKEN_CHARACTER)
		return parse_character(parser, c_take(parser));
	if (token->kind == C_TOKEN_STRING)
		return parse_strings(parser);
	if (token->kind == C_TOKEN_NAME && !c_is_keyword(token->text))
		return parse_name(parser);
	if (!c_accept(parser, "("))
		c_expected(parser, "an expression");
	struct c_node *node =
		c_at(parser, "{") ? c_parse_block(parser, true) : c_parse_expression(parser);
	c_expect(parser, ")");
	return node;
}

static struct c_node *increment(struct c_parser *parser, const struct c_token *sign,
				struct c_node *place)
{
	return c_assign(parser, sign->location,
			*sign->text == '+' ? OPERATOR_ADD : OPERATOR_SUBTRACT, place,
			c_number(parser, sign->location, c_int(parser->unit), 1));
}

static struct c_node *parse_postfixes(struct c_parser *parser, struct c_node *node)
{
	for (;;) {
		const struct c_token *token = parser->token;
		if (c_accept(parser, "[")) {
			node = c_subscript(parser, token->location, node,
					   c_parse_expression(parser));
			c_expect(parser, "]");
		} else if (c_accept(parser, ".")) {
			node = c_member(parser, node, c_expect_name(parser));
		} else if (c_accept(parser, "->")) {
			node = c_dereference(parser, token->location, node);
			node = c_member(parser, node, c_expect_name(parser));
		} else if (c_accept(parser, "++") || c_accept(parser, "--")) {
			node = increment(parser, token, node);
			node->number = 1;
		} else if (c_at(parser, "(")) {
			c_fail(parser->unit, node->location, "BPF cannot call '%s'",
			       node->location->text);
		} else {
			return node;
		}
	}
}

static struct c_node *parse_compound_literal(struct c_parser *parser, struct debug_type *type)
{
	struct c_node *object = c_temporary(parser, parser->token->location, type);
	object->symbol->is_static = !parser->labels;
	struct c_node *code = c_parse_initializer(parser, object->symbol);
	object->type = object->symbol->type;
	c_append(parser, object, object->symbol->is_static ? NULL : code);
	return parse_postfixes(parser, object);
}

/* Returns NULL, and reads nothing, unless a type stands in parentheses here. */
static struct debug_type *parse_enclosed_type(struct c_parser *parser)
{
	if (!c_at(parser, "(") || !c_starts_type(parser, c_peek(parser)))
		return NULL;
	c_take(parser);
	struct debug_type *type = c_parse_type_name(parser);
	c_expect(parser, ")");
	return type;
}

static struct c_node *parse_measure(struct c_parser *parser, const struct c_token *keyword)
{
	struct c_unit *unit = parser->unit;
	parser->unevaluated++;
	struct debug_type *type = parse_enclosed_type(parser);
	if (!type)
		type = parse_unary(parser)->type;
	else if (c_at(parser, "{"))
		type = parse_compound_literal(parser, type)->type;
	parser->unevaluated--;
	return c_number(parser, keyword->location, c_integer(unit, 8, false),
			(int64_t)(c_token_is(keyword, "sizeof") ? c_size_of : c_alignment_of)(
				unit, type, keyword->location));
}

static struct c_node *parse_prefixed(struct c_parser *parser)
{
	static const enum operation operations[] = { OPERATOR_ADD, OPERATOR_SUBTRACT, OPERATOR_NOT,
						     OPERATOR_COMPLEMENT };
	const struct c_token *token = parser->token;
	for (size_t index = 0; index < ARRAY_LENGTH(operations); index++)
		if (c_accept(parser, operation_spelling(operations[index])))
			return c_unary(parser, token->location, operations[index],
				       parse_unary(parser));
	if (c_accept(parser, "*"))
		return c_dereference(parser, token->location, parse_unary(parser));
	if (c_accept(parser, "&"))
		return c_address(parser, parse_unary(parser));
	if (c_accept(parser, "++") || c_accept(parser, "--"))
		return increment(parser, token, parse_unary(parser));
	if (c_accept(parser, "sizeof") || c_accept(parser, "_Alignof") ||
	    c_accept(parser, "__alignof__") || c_accept(parser, "__alignof"))
		return parse_measure(parser, token);
	if (c_accept(parser, "__extension__"))
		return parse_unary(parser);
	struct debug_type *type = parse_enclosed_type(parser);
	if (!type)
		return parse_postfixes(parser, parse_primary(parser));
	return c_at(parser, "{") ? parse_compound_literal(parser, type)
				 : c_cast(parser, parse_unary(parser), type);
}

static struct c_node *parse_unary(struct c_parser *parser)
{
	c_descend(parser->unit, parser->token->location);
	struct c_node *node = parse_prefixed(parser);
	parser->unit->depth--;
	return node;
}

/* Returns the precedence of the operator that is spelled by LENGTH characters of TOKEN, or 0. */
static unsigned find_operator(const struct c_token *token, size_t length, enum operation *operation)
{
	for (size_t index = 0; index < ARRAY_LENGTH(binary_operators); index++) {
		*operation = binary_operators[index].operation;
		const char *spelling = operation_spelling(*operation);
		if (strncmp(token->text, spelling, length) == 0 && !spelling[length])
			return binary_operators[index].precedence;
	}
	return 0;
}

static struct c_node *parse_binary(struct c_parser *parser, unsigned loosest)
{
	struct c_node *left = parse_unary(parser);
	for (;;) {
		const struct c_token *token = parser->token;
		enum operation operation;
		unsigned precedence = find_operator(token, strlen(token->text), &operation);
		if (precedence < loosest)
			return left;
		c_take(parser);
		left = c_binary(parser, token->location, operation, left,
				parse_binary(parser, precedence + 1));
	}
}

static struct c_node *parse_conditional(struct c_parser *parser)
{
	struct c_node *condition = parse_binary(parser, 1), *first;
	if (!c_accept(parser, "?"))
		return condition;
	c_descend(parser->unit, condition->location);
	if (!c_at(parser, ":")) {
		first = c_parse_expression(parser);
	} else if ((first = condition = c_promote(parser, condition))->kind != C_NUMBER) {
		first = c_temporary(parser, condition->location, condition->type);
		condition = c_store(parser, first, condition);
	}
	c_expect(parser, ":");
	struct c_node *second = parse_conditional(parser);
	parser->unit->depth--;
	return c_conditional(parser, condition, first, second);
}

int64_t c_parse_constant(struct c_parser *parser)
{
	return c_constant_of(parser, parse_conditional(parser));
}

struct c_node *c_parse_assignment(struct c_parser *parser)
{
	struct c_node *place = parse_conditional(parser);
	const struct c_token *token = parser->token;
	size_t length = strlen(token->text);
	enum operation operation = OPERATOR_NONE;
	if (token->kind != C_TOKEN_PUNCTUATION || token->text[length - 1] != '=' ||
	    (length > 1 && !find_operator(token, length - 1, &operation)))
		return place;
	c_descend(parser->unit, c_take(parser)->location);
	struct c_node *value = c_parse_assignment(parser);
	parser->unit->depth--;
	return c_assign(parser, token->location, operation, place, value);
}

struct c_node *c_parse_expression(struct c_parser *parser)
{
	struct c_node *last = c_parse_assignment(parser);
	if (!c_at(parser, ","))
		return last;
	struct c_node *sequence = c_statement(parser, C_SEQUENCE, last->location);
	while (c_accept(parser, ",")) {
		c_append(parser, sequence, last);
		last = c_parse_assignment(parser);
	}
	last = c_value(parser, last);
	c_append(parser, sequence, last);
	sequence->type = last->type;
	return sequence;
}
