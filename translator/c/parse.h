/* parse.h - the rules of the grammar that the parser's files share: C11, with the GNU extensions
 * that kernel code and the C library's headers use. */
#ifndef BPFTAP_C_PARSE_H
#define BPFTAP_C_PARSE_H
#include "translator/c/parser.h"

/* parse_types.c */
struct c_specifiers {
	struct debug_type *type;
	struct c_layout layout;
	bool is_typedef, is_static, is_extern, is_const;
	bool is_automatic; /* __auto_type */
};

struct c_declarator {
	const struct c_token *name; /* or NULL */
	struct debug_type *type;
	struct c_layout layout;
	bool is_const; /* the object itself, or each element */
};

bool c_is_keyword(const char *name);
bool c_starts_type(struct c_parser *parser, const struct c_token *token);
struct c_specifiers c_parse_specifiers(struct c_parser *parser);
struct c_declarator c_parse_declarator(struct c_parser *parser, struct c_specifiers specifiers);
struct debug_type *c_parse_type_name(struct c_parser *parser);
/* Returns false if the next token starts none. */
bool c_parse_static_assertion(struct c_parser *parser);

/* parse_declarations.c */
/* Returns the code that initializes its locals. */
struct c_node *c_parse_declaration(struct c_parser *parser);
/* Completes SYMBOL's type too, and returns the code that initializes a local. */
struct c_node *c_parse_initializer(struct c_parser *parser, struct c_symbol *symbol);
/* Reads declarations up to the end of TOKENS.  One that fails goes to `broken_names`. */
void c_parse_top_level(struct c_unit *unit, struct c_tokens tokens);

/* parse_expressions.c */
struct c_node *c_parse_expression(struct c_parser *parser);
struct c_node *c_parse_assignment(struct c_parser *parser);
int64_t c_parse_constant(struct c_parser *parser);
/* The "(" has been read. */
struct c_nodes c_parse_arguments(struct c_parser *parser);

/* parse_statements.c */
/* From "{" to "}".  With GIVES_VALUE it is a statement expression. */
struct c_node *c_parse_block(struct c_parser *parser, bool gives_value);
/* Statements up to the end of the tokens, or with IS_EXPRESSION one expression. */
struct c_node *c_parse_embedded_code(struct c_parser *parser, bool is_expression);
/* Gives FUNCTION its `node`, unless it has one.  USE is where it is called. */
void c_parse_function_body(struct c_unit *unit, struct c_symbol *function,
			   const struct location *use);
/* A jump to the label NAME, or NULL if the function has none of that name. */
struct c_node *c_jump_if_labelled(struct c_parser *parser, const char *name);
bool c_function_calls(const struct c_parser *parser, const char *name);

/* builtins.c: returns NULL unless NAME, which has been read, is one. */
struct c_node *c_parse_builtin(struct c_parser *parser, const struct c_token *name);
#endif
