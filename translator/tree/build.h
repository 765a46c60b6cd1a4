/* build.h - making, walking and copying trees, for passes that write code of their own.
 * Built expressions have their type set where it follows from their operands. */
#ifndef BPFTAP_BUILD_H
#define BPFTAP_BUILD_H
#include "translator/tree/intrinsics.h"
#include "translator/tree/tree.h"

/* Where new nodes go, and the place in the script that errors in them will name. */
struct builder {
	struct arena *arena;
	const struct location *location;
};

/* The operands end with NULL. */
struct expression *build_expression(struct builder builder, enum expression_kind kind,
				    enum value_type type, ...) __attribute__((sentinel));
struct expression *build_intrinsic(struct builder builder, const char *name, ...)
	__attribute__((sentinel));

struct expression *build_number(struct builder builder, int64_t number);
struct expression *build_string(struct builder builder, const char *text);
struct expression *build_variable(struct builder builder, struct variable *variable);
struct expression *build_unary(struct builder builder, enum operation operation,
			       struct expression *value);
struct expression *build_binary(struct builder builder, enum operation operation,
				struct expression *left, struct expression *right);
struct expression *build_with_number(struct builder builder, enum operation operation,
				     struct expression *left, int64_t right);
/* An intrinsic whose one operand is a number. */
struct expression *build_numbered(struct builder builder, const char *name, int64_t number);
struct expression *build_assignment(struct builder builder, struct expression *place,
				    struct expression *value);

/* EXPRESSION may be NULL. */
struct statement *build_statement(struct builder builder, enum statement_kind kind,
				  struct expression *expression);
struct statement *build_if(struct builder builder, struct expression *condition,
			   struct statement *body, struct statement *alternative);
/* The statements end with NULL. */
struct statement *build_block(struct builder builder, ...) __attribute__((sentinel));

/* Deep copies, of NULL too.  The copy names the same variables and functions. */
struct expression *copy_expression(struct arena *arena, const struct expression *expression);
struct statement *copy_statement(struct arena *arena, const struct statement *statement);

/* Calls the visitor on every node in source order, parents first; false skips a node's children.
 * A callback may overwrite its node, and either may be NULL.  Calls are not followed. */
struct visitor {
	bool (*expression)(struct expression *expression, void *data);
	bool (*statement)(struct statement *statement, void *data);
	void *data;
};
void visit_expression(struct expression *expression, const struct visitor *visitor);
void visit_statement(struct statement *statement, const struct visitor *visitor);

/* Whether the script is in guru mode, and anywhere assigns to the $variable NAME; to any, for NULL.
 */
struct translation;
bool script_may_write(const struct translation *translation, const char *name);

/* Applies a binary operation to numbers as a handler would.  False for a division by zero. */
bool fold_numbers(enum operation operation, int64_t left, int64_t right, int64_t *result);
#endif
