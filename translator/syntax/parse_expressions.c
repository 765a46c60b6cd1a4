/* Expressions, from the loosest operators to the tightest. */
#include "translator/syntax/bounds.h"
#include "translator/syntax/parser.h"

enum precedence {
	PRECEDENCE_NONE,
	PRECEDENCE_OR,
	PRECEDENCE_AND,
	PRECEDENCE_BIT_OR,
	PRECEDENCE_BIT_XOR,
	PRECEDENCE_BIT_AND,
	PRECEDENCE_IN,
	PRECEDENCE_COMPARISON,
	PRECEDENCE_SHIFT,
	PRECEDENCE_CONCATENATION,
	PRECEDENCE_SUM,
	PRECEDENCE_PRODUCT,
};

static const struct binary_operator {
	const char *spelling, *assigning;
	enum operation operation;
	enum precedence precedence;
} binary_operators[] = {
	{ NULL, "=", OPERATOR_NONE, PRECEDENCE_NONE },
	{ NULL, "<<<", OPERATOR_ACCUMULATE, PRECEDENCE_NONE },
	{ "||", NULL, OPERATOR_OR, PRECEDENCE_OR },
	{ "&&", NULL, OPERATOR_AND, PRECEDENCE_AND },
	{ "|", "|=", OPERATOR_BIT_OR, PRECEDENCE_BIT_OR },
	{ "^", "^=", OPERATOR_BIT_XOR, PRECEDENCE_BIT_XOR },
	{ "&", "&=", OPERATOR_BIT_AND, PRECEDENCE_BIT_AND },
	{ "in", NULL, OPERATOR_NONE, PRECEDENCE_IN },
	{ "==", NULL, OPERATOR_EQUAL, PRECEDENCE_COMPARISON },
	{ "!=", NULL, OPERATOR_NOT_EQUAL, PRECEDENCE_COMPARISON },
	{ "=~", NULL, OPERATOR_EQUAL, PRECEDENCE_COMPARISON },
	{ "!~", NULL, OPERATOR_NOT_EQUAL, PRECEDENCE_COMPARISON },
	{ "<", NULL, OPERATOR_LESS, PRECEDENCE_COMPARISON },
	{ "<=", NULL, OPERATOR_LESS_EQUAL, PRECEDENCE_COMPARISON },
	{ ">", NULL, OPERATOR_GREATER, PRECEDENCE_COMPARISON },
	{ ">=", NULL, OPERATOR_GREATER_EQUAL, PRECEDENCE_COMPARISON },
	{ "<<", "<<=", OPERATOR_SHIFT_LEFT, PRECEDENCE_SHIFT },
	{ ">>", ">>=", OPERATOR_SHIFT_RIGHT, PRECEDENCE_SHIFT },
	{ ">>>", NULL, OPERATOR_SHIFT_RIGHT_LOGICAL, PRECEDENCE_SHIFT },
	{ ".", ".=", OPERATOR_CONCATENATE, PRECEDENCE_CONCATENATION },
	{ "+", "+=", OPERATOR_ADD, PRECEDENCE_SUM },
	{ "-", "-=", OPERATOR_SUBTRACT, PRECEDENCE_SUM },
	{ "*", "*=", OPERATOR_MULTIPLY, PRECEDENCE_PRODUCT },
	{ "/", "/=", OPERATOR_DIVIDE, PRECEDENCE_PRODUCT },
	{ "%", "%=", OPERATOR_MODULO, PRECEDENCE_PRODUCT },
};

static const struct binary_operator *operator_ahead(const struct parser *parser, bool assigning)
{
	const struct token *token = parser_peek(parser);
	if (token->kind != TOKEN_OPERATOR && token->kind != TOKEN_KEYWORD)
		return NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(binary_operators); index++) {
		const struct binary_operator *entry = &binary_operators[index];
		const char *spelling = assigning ? entry->assigning : entry->spelling;
		if (spelling && token_is(token, spelling))
			return entry;
	}
	return NULL;
}

static struct expression *operation_node(struct parser *parser, const struct token *token,
					 enum expression_kind kind, enum operation operation,
					 struct expression *first, struct expression *second)
{
	struct expression *node = build_expression(parser_builder(parser, token), kind,
						   TYPE_UNKNOWN, first, second, NULL);
	node->operation = operation;
	return node;
}

struct expression *parse_variable(struct parser *parser)
{
	const struct token *name = parser_expect_identifier(parser);
	struct expression *variable = parser_node(parser, name, EXPRESSION_VARIABLE, NULL);
	variable->text = name->location.text;
	return variable;
}

static struct expression_list parse_key_list(struct parser *parser)
{
	struct expression_list keys = { 0 };
	do {
		const struct token *star = parser_accept(parser, "*");
		VECTOR_PUSH(parser->arena, keys,
			    star ? parser_node(parser, star, EXPRESSION_WILDCARD, NULL)
				 : parse_expression(parser));
	} while (parser_list_continues(parser, "]"));
	return keys;
}

void parse_keys(struct parser *parser, struct expression *variable)
{
	variable->kind = EXPRESSION_ELEMENT;
	variable->operands = parse_key_list(parser);
}

static struct expression *parse_symbol(struct parser *parser)
{
	struct expression *symbol = parse_print(parser);
	if (symbol)
		return symbol;
	symbol = parse_variable(parser);
	if (parser_accept(parser, "[")) {
		parse_keys(parser, symbol);
	} else if (parser_accept(parser, "(")) {
		symbol->kind = EXPRESSION_CALL;
		if (!parser_accept(parser, ")"))
			do
				VECTOR_PUSH(parser->arena, symbol->operands,
					    parse_expression(parser));
			while (parser_list_continues(parser, ")"));
	}
	return symbol;
}

/* Gives NODE the name that TOKEN spells.  Dollars at its end ask for pretty-printing. */
static struct expression *name_target(struct parser *parser, const struct token *token,
				      struct expression *node)
{
	const char *name = token->location.text;
	size_t length = strlen(name);
	size_t kept = length;
	while (kept && name[kept - 1] == '$')
		kept--;
	node->text = name;
	if (!kept || kept == length)
		return node;
	node->text = arena_copy(parser->arena, name, kept);
	node = parser_node(parser, token, EXPRESSION_PRETTY, node);
	node->number = (int64_t)(length - kept);
	return node;
}

static struct expression *parse_primary(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	if (token->kind == TOKEN_AT_WORD)
		return parse_at_operator(parser);
	if (token->kind == TOKEN_IDENTIFIER && token->location.text[0] == '$')
		return name_target(parser, parser_take(parser),
				   parser_node(parser, token, EXPRESSION_TARGET, NULL));
	if (token->kind == TOKEN_IDENTIFIER)
		return parse_symbol(parser);
	if (token->kind == TOKEN_EMBEDDED) {
		parser_require_guru(parser, parser_take(parser), "embedded expression code");
		struct expression *code = parser_node(parser, token, EXPRESSION_EMBEDDED, NULL);
		code->text = token->value;
		return code;
	}
	if (!parser_accept(parser, "("))
		return parse_literal(parser);
	struct expression *inner = parse_expression(parser);
	parser_expect(parser, ")");
	return inner;
}

static bool is_all_dollars(const struct token *token)
{
	const char *text = token->location.text;
	return token->kind == TOKEN_IDENTIFIER && !text[strspn(text, "$")];
}

static struct expression *parse_postfix(struct parser *parser)
{
	struct expression *value = parse_primary(parser);
	while (value->kind != EXPRESSION_PRETTY) {
		const struct token *token = parser_peek(parser);
		if (parser_accept(parser, "->")) {
			const struct token *name = parser_take(parser);
			if (name->kind != TOKEN_IDENTIFIER && name->kind != TOKEN_KEYWORD)
				parser_fail(parser, name, "expected identifier or keyword");
			value = name_target(parser, name,
					    parser_node(parser, token, EXPRESSION_MEMBER, value));
		} else if (parser_accept(parser, "[")) {
			value = operation_node(parser, token, EXPRESSION_INDEX, OPERATOR_NONE,
					       value, parse_expression(parser));
			parser_expect(parser, "]");
		} else if (is_all_dollars(token)) {
			value = parser_node(parser, parser_take(parser), EXPRESSION_PRETTY, value);
			value->number = (int64_t)strlen(token->location.text);
		} else {
			return value;
		}
	}
	if (parser_sees(parser, "->") || parser_sees(parser, "["))
		parser_fail(parser, parser_peek(parser),
			    "-> and [ are not accepted for a pretty-printing variable");
	return value;
}

static struct expression *parse_address(struct parser *parser)
{
	const struct token *ampersand = parser_accept(parser, "&");
	struct expression *value = parse_postfix(parser);
	return ampersand ? parser_node(parser, ampersand, EXPRESSION_ADDRESS, value) : value;
}

static enum operation step_ahead(const struct parser *parser)
{
	if (parser_sees(parser, "++"))
		return OPERATOR_ADD;
	return parser_sees(parser, "--") ? OPERATOR_SUBTRACT : OPERATOR_NONE;
}

static struct expression *parse_increment(struct parser *parser)
{
	enum operation step = step_ahead(parser);
	if (step != OPERATOR_NONE) {
		const struct token *token = parser_take(parser);
		return operation_node(parser, token, EXPRESSION_PRE_INCREMENT, step,
				      parse_address(parser), NULL);
	}
	struct expression *value = parse_address(parser);
	step = step_ahead(parser);
	if (step == OPERATOR_NONE)
		return value;
	return operation_node(parser, parser_take(parser), EXPRESSION_POST_INCREMENT, step, value,
			      NULL);
}

static enum operation unary_ahead(const struct parser *parser)
{
	static const enum operation unary[] = { OPERATOR_ADD, OPERATOR_SUBTRACT, OPERATOR_NOT,
						OPERATOR_COMPLEMENT };
	for (size_t index = 0; index < ARRAY_LENGTH(unary); index++)
		if (parser_sees(parser, operation_spelling(unary[index])))
			return unary[index];
	return OPERATOR_NONE;
}

static struct expression *parse_unary(struct parser *parser)
{
	enum operation operation = unary_ahead(parser);
	if (operation == OPERATOR_NONE)
		return parse_increment(parser);
	const struct token *token = parser_take(parser);
	parser_descend(parser);
	struct expression *value = parse_unary(parser);
	parser_ascend(parser);
	if (operation == OPERATOR_SUBTRACT && value->kind == EXPRESSION_NUMBER) {
		value->number = (int64_t)(0 - (uint64_t)value->number);
		return value;
	}
	return operation_node(parser, token, EXPRESSION_UNARY, operation, value, NULL);
}

/* From the `in` on. */
static struct expression *parse_membership(struct parser *parser, struct expression_list keys)
{
	parser_expect(parser, "in");
	struct expression *histogram = parse_histogram(parser);
	if (histogram) {
		diagnose_error(parser->reading->diagnostics, histogram->location,
			       "cannot use 'in' on a histogram");
		return histogram;
	}
	struct expression *test = parse_variable(parser);
	test->kind = EXPRESSION_IN;
	test->operands = keys;
	return test;
}

static struct expression *parse_bracketed(struct parser *parser)
{
	parser_expect(parser, "[");
	struct expression_list keys = parse_key_list(parser);
	if (keys.count == 1 && keys.items[0]->kind != EXPRESSION_WILDCARD &&
	    !parser_sees(parser, "in"))
		return keys.items[0];
	return parse_membership(parser, keys);
}

/* Takes the operators that bind at least as tightly as LOOSEST. */
static struct expression *parse_binary(struct parser *parser, enum precedence loosest)
{
	/* `in` does not chain, and nothing tighter may follow it. */
	enum precedence tightest = PRECEDENCE_PRODUCT;
	struct expression *left;
	if (loosest <= PRECEDENCE_IN && parser_sees(parser, "[")) {
		left = parse_bracketed(parser);
		tightest = PRECEDENCE_BIT_AND;
	} else {
		left = parse_unary(parser);
	}
	for (;;) {
		const struct binary_operator *entry = operator_ahead(parser, false);
		if (!entry || entry->precedence < loosest || entry->precedence > tightest)
			return left;
		tightest = entry->precedence;
		if (entry->precedence == PRECEDENCE_IN) {
			struct expression_list keys = { 0 };
			VECTOR_PUSH(parser->arena, keys, left);
			left = parse_membership(parser, keys);
			tightest = PRECEDENCE_BIT_AND;
			continue;
		}
		const struct token *token = parser_take(parser);
		if (entry->spelling[1] == '~') {
			left = operation_node(parser, token, EXPRESSION_MATCH, entry->operation,
					      left, NULL);
			left->text = parse_string(parser);
		} else {
			left = operation_node(parser, token, EXPRESSION_BINARY, entry->operation,
					      left, parse_binary(parser, entry->precedence + 1));
		}
	}
}

static struct expression *parse_conditional(struct parser *parser)
{
	struct expression *condition = parse_binary(parser, PRECEDENCE_OR);
	const struct token *token = parser_accept(parser, "?");
	if (!token)
		return condition;
	struct expression *choice =
		operation_node(parser, token, EXPRESSION_CONDITIONAL, OPERATOR_NONE, condition,
			       parse_expression(parser));
	parser_expect(parser, ":");
	parser_descend(parser);
	bool takes_assignment = is_before(parser->reading->translation->settings, "4.0") &&
				!parser->reading->source->is_built_in;
	VECTOR_PUSH(parser->arena, choice->operands,
		    takes_assignment ? parse_expression(parser) : parse_conditional(parser));
	parser_ascend(parser);
	return choice;
}

struct expression *parse_expression(struct parser *parser)
{
	parser_descend(parser);
	struct expression *value = parse_conditional(parser);
	const struct binary_operator *entry = operator_ahead(parser, true);
	if (entry) {
		const struct token *token = parser_take(parser);
		value = operation_node(parser, token, EXPRESSION_ASSIGN, entry->operation, value,
				       parse_expression(parser));
	}
	parser_ascend(parser);
	return value;
}

static bool fits_depth(const struct expression *expression, unsigned room)
{
	return !VECTOR_ANY(operand, expression->operands, !room || !fits_depth(*operand, room - 1));
}

void parser_check_depth(struct parser *parser, const struct token *first,
			const struct expression *expression)
{
	if (!fits_depth(expression, MOST_OPERATOR_DEPTH))
		parser_fail(parser, first, "expression chains more than %d operators",
			    MOST_OPERATOR_DEPTH);
}

struct expression *parse_whole_expression(struct parser *parser)
{
	const struct token *first = parser_peek(parser);
	struct expression *expression = parse_expression(parser);
	parser_check_depth(parser, first, expression);
	return expression;
}
