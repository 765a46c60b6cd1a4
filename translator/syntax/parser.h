/* parser.h - what the parser's files share.  There is one function for each rule of the grammar.
 * An error is reported and then jumps to the innermost block or the top level, which resumes at
 * the next statement or declaration; so a rule holds nothing but arena memory. */
#ifndef BPFTAP_PARSER_H
#define BPFTAP_PARSER_H
#include "translator/syntax/tokens.h"
#include "translator/tree/build.h"

#include <setjmp.h>

struct parser {
	struct reading *reading;
	struct arena *arena;
	struct token_list tokens;
	size_t position;
	struct script_file *file;
	struct table global_names;
	size_t copy_count;
	unsigned depth;
	bool in_function;
	jmp_buf *recovery;
	const struct token *culprit; /* of the last error */
	bool has_left_blocks; /* recovery has given up on the declaration, so each open block ends
			       */
};

/* Past the last token, these give one of kind TOKEN_END. */
const struct token *parser_peek_ahead(const struct parser *parser, size_t distance);
const struct token *parser_peek(const struct parser *parser);
const struct token *parser_take(struct parser *parser);

/* TEXT is an operator, keyword or @word.  Accepting returns NULL if something else is next. */
bool parser_sees(const struct parser *parser, const char *text);
const struct token *parser_accept(struct parser *parser, const char *text);
const struct token *parser_expect(struct parser *parser, const char *text);
const struct token *parser_expect_identifier(struct parser *parser);

/* After an item of a list: takes a comma and returns true, or else takes CLOSING. */
bool parser_list_continues(struct parser *parser, const char *closing);

_Noreturn void parser_fail(struct parser *parser, const struct token *token, const char *format,
			   ...) PRINTF_LIKE(3, 4);

/* Every rule that can reach itself brackets its work with these. */
void parser_descend(struct parser *parser);
void parser_ascend(struct parser *parser);

/* Fails unless the file is a tapset or -g was given.  WHAT is the subject of the message. */
void parser_require_guru(struct parser *parser, const struct token *token, const char *what);

static inline struct builder parser_builder(const struct parser *parser, const struct token *token)
{
	return (struct builder){ parser->arena, &token->location };
}

/* Expressions come out untyped, except for literals.  OPERAND may be NULL. */
struct expression *parser_node(struct parser *parser, const struct token *token,
			       enum expression_kind kind, struct expression *operand);

const char *parse_string(struct parser *parser);
int64_t parse_number(struct parser *parser);
struct expression *parse_literal(struct parser *parser);
struct expression *parse_variable(struct parser *parser);
struct expression *parse_expression(struct parser *parser);

/* A chain of operators deepens the tree without the parser recursing, but later passes do.  So an
 * expression that is no part of another has its depth checked, as the second function does. */
void parser_check_depth(struct parser *parser, const struct token *first,
			const struct expression *expression);
struct expression *parse_whole_expression(struct parser *parser);

/* Turns VARIABLE into an element, with the keys that follow the `[`. */
void parse_keys(struct parser *parser, struct expression *variable);

/* The first two return NULL, having taken nothing, if something else is next. */
struct expression *parse_print(struct parser *parser);
struct expression *parse_histogram(struct parser *parser);
struct expression *parse_at_operator(struct parser *parser);
bool accept_extractor(struct parser *parser, enum extractor *extractor);

/* Recovery from an error.  START is the position at which the statement began. */
void skip_failed_statement(struct parser *parser, size_t start);
void skip_to_declaration(struct parser *parser);

struct statement *parse_block(struct parser *parser);
struct point_list parse_probe_points(struct parser *parser);
#endif
