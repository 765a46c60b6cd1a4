#include "translator/syntax/parser.h"

static struct statement *parse_statement(struct parser *parser);

static struct statement *new_statement(struct parser *parser, const struct token *token,
				       enum statement_kind kind)
{
	return build_statement(parser_builder(parser, token), kind, NULL);
}

static void parse_statements(struct parser *parser, struct statement *block, volatile size_t *start)
{
	for (; !parser->has_left_blocks && !parser_accept(parser, "}"); *start = parser->position)
		if (!parser_accept(parser, ";"))
			VECTOR_PUSH(parser->arena, block->statements, parse_statement(parser));
}

struct statement *parse_block(struct parser *parser)
{
	struct statement *block =
		new_statement(parser, parser_expect(parser, "{"), STATEMENT_BLOCK);
	jmp_buf recovery, *outer = parser->recovery;
	unsigned depth = parser->depth;
	volatile size_t start = parser->position;
	if (setjmp(recovery)) {
		parser->depth = depth;
		skip_failed_statement(parser, start);
		start = parser->position;
	}
	parser->recovery = &recovery;
	parse_statements(parser, block, &start);
	parser->recovery = outer;
	return block;
}

/* Each of these is called with its keyword taken. */

static void parse_while(struct parser *parser, struct statement *statement)
{
	parser_expect(parser, "(");
	statement->expression = parse_whole_expression(parser);
	parser_expect(parser, ")");
	statement->body = parse_statement(parser);
}

static void parse_if(struct parser *parser, struct statement *statement)
{
	parse_while(parser, statement);
	if (parser_accept(parser, "else"))
		statement->alternative = parse_statement(parser);
}

static struct expression *parse_clause(struct parser *parser, const char *closing)
{
	struct expression *clause =
		parser_sees(parser, closing) ? NULL : parse_whole_expression(parser);
	parser_expect(parser, closing);
	return clause;
}

static void parse_for(struct parser *parser, struct statement *statement)
{
	parser_expect(parser, "(");
	statement->initial = parse_clause(parser, ";");
	statement->expression = parse_clause(parser, ";");
	statement->step = parse_clause(parser, ")");
	statement->body = parse_statement(parser);
}

static bool is_sort(const struct token *token)
{
	return token_is(token, "+") || token_is(token, "-");
}

static void accept_sort(struct parser *parser, struct foreach_loop *loop, size_t column)
{
	if (!is_sort(parser_peek(parser)))
		return;
	const struct token *token = parser_take(parser);
	if (loop->sort_direction)
		parser_fail(parser, token, "multiple sort directives");
	loop->sort_direction = token_is(token, "+") ? 1 : -1;
	loop->sort_column = (unsigned)column;
}

static void parse_loop_variables(struct parser *parser, struct foreach_loop *loop)
{
	if (token_is(parser_peek_ahead(parser, is_sort(parser_peek_ahead(parser, 1)) ? 2 : 1),
		     "=")) {
		loop->value = parse_variable(parser);
		accept_sort(parser, loop, 0);
		parser_expect(parser, "=");
	}
	bool bracketed = parser_accept(parser, "[");
	do {
		VECTOR_PUSH(parser->arena, loop->keys, parse_variable(parser));
		accept_sort(parser, loop, loop->keys.count);
	} while (bracketed && parser_list_continues(parser, "]"));
}

static void parse_foreach(struct parser *parser, struct statement *statement)
{
	struct foreach_loop *loop = statement->loop = ARENA_NEW(parser->arena, struct foreach_loop);
	parser_expect(parser, "(");
	parse_loop_variables(parser, loop);
	parser_expect(parser, "in");
	const struct token *subject = parser_peek(parser);
	statement->expression = parse_histogram(parser);
	if (!statement->expression) {
		statement->expression = parse_variable(parser);
		if (parser_accept(parser, "["))
			parse_keys(parser, statement->expression);
	}
	parser_check_depth(parser, subject, statement->expression);
	if (accept_extractor(parser, &loop->sort_extractor) && !is_sort(parser_peek(parser)))
		parser_fail(parser, parser_peek(parser), "expected sort directive");
	accept_sort(parser, loop, 0);
	if (parser_accept(parser, "limit"))
		statement->step = parse_whole_expression(parser);
	parser_expect(parser, ")");
	statement->body = parse_statement(parser);
}

static void parse_try(struct parser *parser, struct statement *statement)
{
	statement->body = parse_block(parser);
	parser_expect(parser, "catch");
	if (parser_accept(parser, "(")) {
		statement->expression = parse_variable(parser);
		parser_expect(parser, ")");
	}
	statement->alternative = parse_block(parser);
}

static void parse_jump(struct parser *parser, struct statement *statement)
{
	(void)statement;
	parser_accept(parser, ";");
}

static void parse_operand(struct parser *parser, struct statement *statement)
{
	statement->expression = parse_whole_expression(parser);
	parser_accept(parser, ";");
}

static void parse_return(struct parser *parser, struct statement *statement)
{
	if (!parser_accept(parser, ";") && !parser_sees(parser, "}"))
		parse_operand(parser, statement);
}

static struct statement *parse_keyword_statement(struct parser *parser)
{
	static const struct {
		const char *keyword;
		enum statement_kind kind;
		void (*parse)(struct parser *parser, struct statement *statement);
	} rules[] = {
		{ "if", STATEMENT_IF, parse_if },
		{ "while", STATEMENT_LOOP, parse_while },
		{ "for", STATEMENT_LOOP, parse_for },
		{ "foreach", STATEMENT_FOREACH, parse_foreach },
		{ "try", STATEMENT_TRY, parse_try },
		{ "return", STATEMENT_RETURN, parse_return },
		{ "delete", STATEMENT_DELETE, parse_operand },
		{ "break", STATEMENT_BREAK, parse_jump },
		{ "continue", STATEMENT_CONTINUE, parse_jump },
		{ "next", STATEMENT_NEXT, parse_jump },
	};
	const struct token *token = parser_peek(parser);
	if (token_is(token, "return") && !parser->in_function)
		parser_fail(parser, token, "found 'return' not in function context");
	for (size_t index = 0; index < ARRAY_LENGTH(rules); index++) {
		if (parser_accept(parser, rules[index].keyword)) {
			struct statement *statement =
				new_statement(parser, token, rules[index].kind);
			rules[index].parse(parser, statement);
			return statement;
		}
	}
	parser_fail(parser, token, "expected statement");
}

static struct statement *parse_statement(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	struct statement *statement;
	parser_descend(parser);
	if (token->kind == TOKEN_KEYWORD || token->kind == TOKEN_END) {
		statement = parse_keyword_statement(parser);
	} else if (token_is(token, "{")) {
		statement = parse_block(parser);
	} else if (parser_accept(parser, ";")) {
		statement = new_statement(parser, token, STATEMENT_BLOCK);
	} else {
		statement = new_statement(parser, token, STATEMENT_EXPRESSION);
		parse_operand(parser, statement);
	}
	parser_ascend(parser);
	return statement;
}
