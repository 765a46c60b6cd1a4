/* body.h - code between %{ and %}, as an ordinary tree.
 *
 * A foreign body is made when its function is first called, before anything is pruned.  What it
 * does and which globals it uses then show in its nodes, so no later pass knows of other languages.
 * Assembly is one intrinsic of its own, whose flags are its effects.  A mistake in the code is an
 * EXPRESSION_UNRESOLVED, and so an error only if the function is in use. */
#ifndef BPFTAP_FOREIGN_BODY_H
#define BPFTAP_FOREIGN_BODY_H
#include "translator/tree/translation.h"

/* Returns the body of FUNCTION, which has `embedded`.  Names in it are still to be bound. */
struct statement *foreign_body(struct translation *translation, const struct function *function);
#endif
