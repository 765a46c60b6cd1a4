/* recovery.c - where parsing goes on after an error.  It would rather miss an error than invent
 * one. */
#include "translator/syntax/bounds.h"
#include "translator/syntax/parser.h"

/* The keywords may also be members, and components of probe points. */
static bool sees_declaration(const struct parser *parser)
{
	const struct token *previous = parser->tokens.items[parser->position - 1];
	return !token_is(previous, ".") && !token_is(previous, "->") &&
	       (parser_sees(parser, "probe") || parser_sees(parser, "global") ||
		parser_sees(parser, "function") || parser_sees(parser, "private"));
}

static bool sees_end(const struct parser *parser)
{
	return parser_peek(parser)->kind == TOKEN_END || sees_declaration(parser);
}

void skip_to_declaration(struct parser *parser)
{
	while (!sees_end(parser))
		parser_take(parser);
}

static int bracket_step(const struct token *token)
{
	return (token_is(token, "(") || token_is(token, "[")) -
	       (token_is(token, ")") || token_is(token, "]"));
}

static uint32_t line_of(const struct token *token)
{
	const struct location *location = &token->location;
	while (location->expansion)
		location = location->expansion;
	return location->line;
}

/* Goes past the bracket that closes those open since START, unless it is missing.  */
static void skip_open_brackets(struct parser *parser, size_t start)
{
	int depth = 0;
	bool has_clauses = false;
	for (size_t index = start; index < parser->position; index++) {
		const struct token *token = parser->tokens.items[index];
		depth = token_is(token, "{") || token_is(token, "}") ||
					depth + bracket_step(token) < 0
				? 0
				: depth + bracket_step(token);
		has_clauses = token_is(token, "for") || (has_clauses && depth);
	}
	size_t from = parser->position;
	while (depth && !sees_end(parser) && !parser_sees(parser, "{") &&
	       !parser_sees(parser, "}") && (has_clauses || !parser_sees(parser, ";")))
		depth += bracket_step(parser_take(parser));
	if (depth)
		parser->position = from;
}

/* Whether a statement seems to start at the next token. */
static bool sees_statement(const struct parser *parser)
{
	const struct token *previous = parser->tokens.items[parser->position - 1],
			   *next = parser_peek(parser);
	if (parser_sees(parser, "else") || parser_sees(parser, "catch"))
		return false;
	if (token_is(previous, ";") || token_is(previous, "}") || token_is(next, "}"))
		return true;
	bool continues = previous->kind == TOKEN_OPERATOR && bracket_step(previous) >= 0 &&
			 !token_is(previous, "++") && !token_is(previous, "--");
	return line_of(next) != line_of(previous) && !continues &&
	       (next->kind == TOKEN_IDENTIFIER || next->kind == TOKEN_KEYWORD ||
		next->kind == TOKEN_AT_WORD);
}

/* The blocks of the statement are parsed still, for their own errors. */
void skip_failed_statement(struct parser *parser, size_t start)
{
	const struct diagnostics *diagnostics = parser->reading->diagnostics;
	if (parser->position > start &&
	    parser->tokens.items[parser->position - 1] == parser->culprit)
		parser->position--;
	skip_open_brackets(parser, start);
	while (!sees_end(parser) && (parser->position == start || !sees_statement(parser))) {
		if (!parser_sees(parser, "{") || parser->depth >= MOST_NESTING ||
		    diagnostics->errors > MOST_PARSE_ERRORS) {
			parser_take(parser);
			continue;
		}
		parser->depth++;
		parse_block(parser);
		parser->depth--;
	}
	if (parser->culprit->kind == TOKEN_JUNK || parser->reading->abandoned ||
	    diagnostics->errors > MOST_PARSE_ERRORS)
		skip_to_declaration(parser);
	parser->has_left_blocks |= sees_end(parser);
}
