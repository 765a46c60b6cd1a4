/* functions.h - from a call to the chain of overloads that it means. */
#ifndef BPFTAP_ELABORATE_FUNCTIONS_H
#define BPFTAP_ELABORATE_FUNCTIONS_H
#include "translator/elaborate/elaborator.h"

/* Makes CALL a bound call, an intrinsic, or unresolved. */
void bind_call(struct elaborator *elaborator, struct unit *caller, struct expression *call);
/* NULL if UNIT probes none; also, with *WHY set, if its types cannot be had. */
struct debug_module *unit_module(const struct elaborator *elaborator, const struct unit *unit,
				 const char **why);
/* Returns a copy of DEFINITION with a unit of its own. */
struct function *instantiate_function(struct elaborator *elaborator,
				      const struct function *definition, struct unit *host,
				      const struct location *origin);
/* Returns the chain of overloads that a call of DEFINITION would run; but NULL if there is such a
 * call already, or if the function can only be understood within a probe. */
struct function *call_if_unused(struct elaborator *elaborator, const struct function *definition);

/* The live function that an unbound CALL means, or else NULL and the type that a tapset declares
 * for it, if any.  Nothing is added to the script. */
struct function *known_callee(struct elaborator *elaborator, const struct expression *call,
			      enum value_type *declared);
#endif
