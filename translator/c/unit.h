/* unit.h - a C translation unit: all the embedded C of a script, or one list of user headers.
 *
 *   scanner       text to tokens
 *   preprocessor  directives and macros
 *   parse_*       tokens to the typed nodes of nodes.h; operators.c has C's rules for types
 *   prelude       the names that kernel code takes from headers, read on demand
 *
 * The front end is our own because no library fits.  libclang takes longer to load than stap takes
 * to run.  mcpp and ucpp only preprocess, keep global state and are no longer kept up.  sparse and
 * tcc end the process at an error.  And none can be told of a macro or a type only when the code
 * first names it, which is how BTF stands in for the kernel's headers.
 *
 * The first mistake ends a piece of work: c_fail() jumps to the innermost c_attempt(). */
#ifndef BPFTAP_C_UNIT_H
#define BPFTAP_C_UNIT_H
#include "translator/debuginfo/type.h"

#include <setjmp.h>

struct c_failure {
	const struct location *location;
	const char *message;
	const char *hint; /* or NULL */
};

struct c_scope {
	struct c_scope *outer;
	struct table names; /* struct c_symbol */
	struct table tags;  /* struct debug_type */
};

struct c_unit {
	struct debug_module module; /* owns the types that the unit declares */
	struct translation *translation;
	struct arena *arena;
	bool is_embedded; /* so it has the prelude and the kernel's names, but not their headers */
	bool has_signed_char;

	struct table macros, prelude_macros; /* struct c_macro */
	struct table included_once;
	unsigned runs;   /* of the preprocessor */
	uint64_t tokens; /* made so far, against a limit */
	struct prelude *prelude;
	struct table prelude_read; /* the names whose declarations have been parsed */

	struct c_scope file_scope, prelude_scope;
	struct table derived_types;
	/* The names in top-level declarations that could not be read, with the c_failure of each.
	 */
	struct table broken_names;

	struct table script_globals; /* by name */
	struct table embeddings;     /* the files and the code that have been read */
	struct table unreadable; /* by source: why a top-level block was not even preprocessed */

	jmp_buf *escape;
	struct c_failure failure;
	unsigned depth; /* of nesting, against a limit */
};

struct c_unit *c_unit_create(struct translation *translation, bool is_embedded);

/* Runs WORK.  Returns false if it failed; `failure` then says why. */
bool c_attempt(struct c_unit *unit, void (*work)(void *data), void *data);

_Noreturn void c_fail(struct c_unit *unit, const struct location *location, const char *format, ...)
	PRINTF_LIKE(3, 4);
_Noreturn void c_raise(struct c_unit *unit, struct c_failure failure);

/* Raises the failure of a top-level declaration that mentions NAME, if there is one. */
void c_blame_declaration(struct c_unit *unit, const char *name);

/* Each recursion calls this on its way in, and lowers `depth` on its way out. */
void c_descend(struct c_unit *unit, const struct location *location);

/* The kernel that the script is for, as in LINUX_VERSION_CODE. */
unsigned c_kernel_version(const struct c_unit *unit);
#endif
