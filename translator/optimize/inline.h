/* inline.h - inlining in the tree, where an analysis has to see through a call. */
#ifndef BPFTAP_INLINE_H
#define BPFTAP_INLINE_H
#include "translator/analysis/plan.h"

/* Replaces calls of functions that only wrap an expression, so that later steps see through them.
 */
void inline_wrappers(struct translation *translation);

/* Adds a local to HANDLER. */
struct variable *add_handler_local(struct translation *translation, struct handler *handler,
				   const char *name, enum value_type type);

/* If STATEMENT is just a call that can be inlined, turns it into a scope with the function's body,
 * whose variables become HANDLER's. */
bool inline_call_statement(struct translation *translation, struct handler *handler,
			   struct statement *statement);
#endif
