/* body.h - code between %{ and %}, as an ordinary tree.
 *
 * A foreign body is made when its function is first called, before anything is pruned.  What it
 * does and which globals it uses then show in its nodes, so no later pass knows of other languages.
 * C becomes statements of the script language.  Assembly is one intrinsic of its own, whose flags
 * are its effects.  A mistake in the code is an EXPRESSION_UNRESOLVED, and so an error only if the
 * function is in use. */
#ifndef BPFTAP_FOREIGN_BODY_H
#define BPFTAP_FOREIGN_BODY_H
#include "translator/tree/translation.h"

/* Returns the body of FUNCTION, which has `embedded`.  Names in it are still to be bound, and the
 * variables that it brings along have no `facts`. */
struct statement *foreign_body(struct translation *translation, const struct function *function);

/* Lets embedded C see the top-level blocks and the globals of FILE. */
void foreign_add_file(struct translation *translation, const struct script_file *file);

/* Returns a function that gives the value of EXPRESSION, whose `text` is C.  It has the parameters
 * of OUTER, the function around the expression, unless that is NULL. */
const struct function *foreign_expression(struct arena *arena, const struct expression *expression,
					  const struct function *outer);

/* For such a function, returns a literal or an EXPRESSION_UNRESOLVED; or NULL if it must be called,
 * with a body from foreign_body(). */
struct expression *foreign_constant(struct translation *translation,
				    const struct function *function);
#endif
