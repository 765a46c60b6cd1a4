/* Moving through the tokens, and literals. */
#include "translator/syntax/parser.h"

#include "common/base/buffer.h"
#include "translator/syntax/bounds.h"

const struct token *parser_peek_ahead(const struct parser *parser, size_t distance)
{
	size_t index = parser->position + distance;
	return index < parser->tokens.count ? parser->tokens.items[index] : &parser->reading->end;
}

const struct token *parser_peek(const struct parser *parser)
{
	return parser_peek_ahead(parser, 0);
}

const struct token *parser_take(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	parser->position += token->kind != TOKEN_END;
	return token;
}

bool parser_sees(const struct parser *parser, const char *text)
{
	return token_is(parser_peek(parser), text);
}

const struct token *parser_accept(struct parser *parser, const char *text)
{
	return parser_sees(parser, text) ? parser_take(parser) : NULL;
}

const struct token *parser_expect(struct parser *parser, const char *text)
{
	if (!parser_sees(parser, text))
		parser_fail(parser, parser_peek(parser), "expected '%s'", text);
	return parser_take(parser);
}

const struct token *parser_expect_identifier(struct parser *parser)
{
	const struct token *token = parser_take(parser);
	if (token->kind != TOKEN_IDENTIFIER)
		parser_fail(parser, token, "expected identifier");
	return token;
}

bool parser_list_continues(struct parser *parser, const char *closing)
{
	if (parser_accept(parser, ","))
		return true;
	if (!parser_accept(parser, closing))
		parser_fail(parser, parser_peek(parser), "expected ',' or '%s'", closing);
	return false;
}

void parser_fail(struct parser *parser, const struct token *token, const char *format, ...)
{
	const char *message = ARENA_FORMAT(parser->arena, format);
	if (!parser->has_left_blocks)
		reading_error(parser->reading, token, "%s", message);
	if (token_is(token, "'"))
		diagnose_hint(parser->reading->diagnostics, "strings take double quotes");
	parser->culprit = token;
	longjmp(*parser->recovery, 1);
}

void parser_descend(struct parser *parser)
{
	if (++parser->depth <= MOST_NESTING)
		return;
	const struct token *token = parser_take(parser);
	skip_to_declaration(parser);
	parser_fail(parser, token, "code is nested more than %d deep", MOST_NESTING);
}

void parser_ascend(struct parser *parser)
{
	parser->depth--;
}

void parser_require_guru(struct parser *parser, const struct token *token, const char *what)
{
	const struct reading *reading = parser->reading;
	if (!reading->source->is_library && !reading->translation->settings->guru &&
	    !token->location.source->is_library)
		parser_fail(parser, token, "%s in unprivileged script; need stap -g", what);
}

struct expression *parser_node(struct parser *parser, const struct token *token,
			       enum expression_kind kind, struct expression *operand)
{
	return build_expression(parser_builder(parser, token), kind, TYPE_UNKNOWN, operand, NULL);
}

const char *parse_string(struct parser *parser)
{
	const struct token *first = parser_take(parser);
	if (first->kind != TOKEN_STRING)
		parser_fail(parser, first, "expected literal string");
	if (parser_peek(parser)->kind != TOKEN_STRING)
		return first->value;

	struct buffer joined = { 0 };
	buffer_append_text(&joined, first->value);
	while (parser_peek(parser)->kind == TOKEN_STRING)
		buffer_append_text(&joined, parser_take(parser)->value);
	return buffer_finish(&joined, parser->arena);
}

int64_t parse_number(struct parser *parser)
{
	bool negative = parser_accept(parser, "-");
	const struct token *token = parser_take(parser);
	if (token->kind != TOKEN_NUMBER)
		parser_fail(parser, token, "expected number");
	int64_t number;
	if (!token_number(token, &number) || (negative && number < 0 && number != INT64_MIN))
		parser_fail(parser, token, "number invalid or out of range");
	return negative ? (int64_t)(0 - (uint64_t)number) : number;
}

struct expression *parse_literal(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	if (token->kind == TOKEN_STRING)
		return build_string(parser_builder(parser, token), parse_string(parser));
	if (token->kind != TOKEN_NUMBER && !token_is(token, "-"))
		parser_fail(parser, token, "expected literal string or number");
	token = parser_peek_ahead(parser, token->kind != TOKEN_NUMBER);
	return build_number(parser_builder(parser, token), parse_number(parser));
}
