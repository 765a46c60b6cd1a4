/* operators.h - making nodes by C's rules for types.  Conversions between integers and pointers are
 * always allowed. */
#ifndef BPFTAP_C_OPERATORS_H
#define BPFTAP_C_OPERATORS_H
#include "translator/c/parser.h"

/* The operands end with NULL. */
struct c_node *c_node(struct c_parser *parser, enum c_kind kind, const struct location *location,
		      struct debug_type *type, ...) __attribute__((sentinel));
struct c_node *c_statement(struct c_parser *parser, enum c_kind kind,
			   const struct location *location);
/* Adds an operand, unless that is NULL. */
void c_append(struct c_parser *parser, struct c_node *node, struct c_node *operand);
struct c_node *c_copy_node(struct c_parser *parser, const struct c_node *node,
			   const struct location *location);

struct c_node *c_number(struct c_parser *parser, const struct location *location,
			struct debug_type *type, int64_t number);
struct c_node *c_enumerator(struct c_parser *parser, const struct location *location,
			    int64_t number);
/* Fails unless NODE is a constant. */
int64_t c_constant_of(struct c_parser *parser, const struct c_node *node);
/* BYTES holds LENGTH bytes and a NUL. */
struct c_node *c_string(struct c_parser *parser, const struct location *location, const char *bytes,
			size_t length);
/* The bytes of a string literal, or NULL for any other node. */
const char *c_literal_of(const struct c_node *node);

/* Places. */
struct c_node *c_object(struct c_parser *parser, struct c_symbol *symbol,
			const struct location *location);
struct c_node *c_temporary(struct c_parser *parser, const struct location *location,
			   struct debug_type *type);
struct c_node *c_object_at(struct c_parser *parser, const struct expression *address,
			   struct debug_type *type);
struct c_node *c_kernel_object(struct c_parser *parser, const char *name,
			       const struct location *location, struct debug_type *type);
struct c_node *c_dereference(struct c_parser *parser, const struct location *location,
			     struct c_node *pointer);
struct c_node *c_subscript(struct c_parser *parser, const struct location *location,
			   struct c_node *array, struct c_node *index);
struct c_node *c_member(struct c_parser *parser, struct c_node *record, const struct c_token *name);
struct c_node *c_address(struct c_parser *parser, struct c_node *place);

/* NODE as an operand: an array, a function or a string of the script's becomes a pointer. */
struct c_node *c_value(struct c_parser *parser, struct c_node *node);
struct c_node *c_scalar(struct c_parser *parser, struct c_node *node);
struct c_node *c_promote(struct c_parser *parser, struct c_node *node);
struct c_node *c_cast(struct c_parser *parser, struct c_node *node, struct debug_type *type);
/* As by assignment.  For a string of the script's, the text at a pointer is read. */
struct c_node *c_convert(struct c_parser *parser, struct c_node *node, struct debug_type *type);
/* Whether NODE is, or points to, text. */
bool c_is_textual(struct c_parser *parser, const struct c_node *node);

struct c_node *c_unary(struct c_parser *parser, const struct location *location,
		       enum operation operation, struct c_node *value);
struct c_node *c_binary(struct c_parser *parser, const struct location *location,
			enum operation operation, struct c_node *left, struct c_node *right);
struct c_node *c_conditional(struct c_parser *parser, struct c_node *condition,
			     struct c_node *first, struct c_node *second);
/* The first is for initializers; the second counts as a change of the variable. */
struct c_node *c_store(struct c_parser *parser, struct c_node *place, struct c_node *value);
struct c_node *c_assign(struct c_parser *parser, const struct location *location,
			enum operation operation, struct c_node *place, struct c_node *value);

struct c_node *c_call(struct c_parser *parser, const struct location *location,
		      struct c_symbol *function, struct c_nodes arguments);
/* The arguments end with NULL. */
struct c_node *c_call_prelude(struct c_parser *parser, const struct location *location,
			      const char *name, ...) __attribute__((sentinel));
#endif
