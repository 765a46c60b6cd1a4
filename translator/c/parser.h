/* parser.h - the parser's state, its tokens and its names. */
#ifndef BPFTAP_C_PARSER_H
#define BPFTAP_C_PARSER_H
#include "translator/c/nodes.h"
#include "translator/c/scanner.h"

struct c_parser {
	struct c_unit *unit;
	const struct c_token *token; /* the next one */
	struct c_scope *scope;
	bool in_prelude;
	bool in_condition;    /* of an #if, where every number is a long */
	unsigned unevaluated; /* how many sizeof and typeof are open */
	unsigned in_parameters;

	/* Inside a function. */
	const struct c_symbol *function; /* NULL in the script's */
	struct c_embedding *embedding;   /* NULL in any other */
	struct c_labels *labels;
	struct c_label *break_label, *continue_label;
	struct c_switch *selection;
};

/* A parser at file scope. */
struct c_parser c_parser_at(struct c_unit *unit, const struct c_token *token, bool in_prelude);

static inline bool c_at(const struct c_parser *parser, const char *text)
{
	return c_token_is(parser->token, text);
}

/* The token after the next. */
static inline const struct c_token *c_peek(const struct c_parser *parser)
{
	return parser->token + (parser->token->kind != C_TOKEN_END);
}

static inline bool c_is_in_capitals(const char *name)
{
	return !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
}

const struct c_token *c_take(struct c_parser *parser);
bool c_accept(struct c_parser *parser, const char *text);
void c_expect(struct c_parser *parser, const char *text);
const struct c_token *c_expect_name(struct c_parser *parser);
_Noreturn void c_expected(struct c_parser *parser, const char *what);
/* Moves past one token, or past a whole group if it opens one. */
void c_skip(struct c_parser *parser);

void c_open_scope(struct c_parser *parser);
void c_close_scope(struct c_parser *parser);
struct c_symbol *c_new_symbol(struct c_unit *unit, enum c_symbol_kind kind, const char *name,
			      const struct location *location, struct debug_type *type);
void c_declare(struct c_parser *parser, struct c_symbol *symbol);

/* These search the scopes and then the prelude, and return NULL if nothing has that name. */
struct c_symbol *c_find_name(struct c_parser *parser, const char *name);
struct c_symbol *c_find_in_prelude(struct c_unit *unit, const char *name);
/* These go on to the kernel.  A tag's NAME includes its keyword. */
struct debug_type *c_find_tag(struct c_parser *parser, const char *name);
struct debug_type *c_find_type_name(struct c_parser *parser, const struct c_token *name);
struct c_node *c_find_in_kernel(struct c_parser *parser, const struct c_token *name);

/* Whether TOKENS, a condition of the preprocessor with no names left, hold. */
bool c_evaluate_condition(struct c_unit *unit, const struct c_token *tokens);
#endif
