/* macros.h - macros and their expansion, for the preprocessor. */
#ifndef BPFTAP_C_MACROS_H
#define BPFTAP_C_MACROS_H
#include "translator/c/scanner.h"

struct c_macro {
	bool is_undefined, takes_arguments, is_variadic;
	bool is_prelude;
	unsigned active_run; /* the run that is expanding it, or 0 */
	struct string_list parameters;
	struct c_tokens body;
};

struct c_expander {
	struct c_unit *unit;
	unsigned run;
	bool in_prelude;
	bool in_condition; /* of an #if: constants are expanded too, and `defined` is answered */
	struct c_tokens pending; /* the next one last */
	/* Gives what follows those, or is NULL. */
	struct c_token (*read)(struct c_expander *expander);
};

/* LINE is what follows `#define`, up to END. */
struct c_macro *c_read_macro(struct c_unit *unit, const struct c_token *line,
			     const struct c_token *end);
/* NULL if NAME is not defined. */
struct c_macro *c_find_macro(struct c_unit *unit, const char *name, bool in_prelude);
bool c_macro_is_constant(const struct c_macro *macro);

/* The next token that is no macro. */
struct c_token c_expand_next(struct c_expander *expander);
/* Expands the tokens from FIRST up to END by themselves.  The result has no C_TOKEN_END. */
struct c_tokens c_expand_all(const struct c_expander *outer, const struct c_token *first,
			     const struct c_token *end);
#endif
