/* embedding.h - C as part of a script: STAP_ARG_x, STAP_RETVALUE, CONTEXT and the script's globals.
 *
 * The script's types are inferred only later, so one that is not declared is taken from the C code.
 * It counts as a number until the code uses it as a pointer without a cast; the code is then read
 * again, with a string. */
#ifndef BPFTAP_C_EMBEDDING_H
#define BPFTAP_C_EMBEDDING_H
#include "translator/c/parser.h"

struct c_embedding {
	const struct function *function;
	/* An expression's value, or NULL; a string's type is c_text(). */
	struct c_node *value;
	/* Runs the function, and ends with `result` set.  A `return` in it goes to `epilogue`. */
	struct c_node *body, *epilogue;
	/* Each is a long or an array of characters, or NULL if the code does not use it. */
	struct c_symbol **arguments, *result;

	struct c_symbol *last_error, *error_buffer;
	struct table texts; /* the guesses that have turned out to be strings */
	bool is_stale;      /* one has just now */
};

/* Makes the names of FILE known: its globals, and what its top-level %{ %} declare. */
void c_add_file(struct c_unit *unit, const struct script_file *file);

/* Parses the `embedded` of FUNCTION, once.  Returns NULL on failure. */
const struct c_embedding *c_parse_embedded(struct c_unit *unit, const struct function *function,
					   bool is_expression);

/* The rest is for the parser. */
bool c_is_embedding_name(const char *name);
/* Returns NULL unless NAME, which has been read, is one of those. */
struct c_node *c_parse_embedding_name(struct c_parser *parser, const struct c_token *name);
/* Says that NODE is used as a pointer. */
void c_expect_pointer(struct c_parser *parser, const struct c_node *node);
struct c_node *c_set_result(struct c_parser *parser, struct c_node *value);
/* Sets CONTEXT->last_error; or returns NULL outside the script's functions. */
struct c_node *c_note_error(struct c_parser *parser, const struct location *location,
			    const char *message);
#endif
