/* prelude.h - what embedded C would find in the kernel's headers: tapsets/c/, one name at a time.
 *
 * Nothing is parsed until the code names it.  For that, a definition starts in the first column,
 * and no other line does but comments, braces and conditionals inside functions.  Its name is the
 * last one before a `(`, `[`, `{`, `=` or `;`. */
#ifndef BPFTAP_C_PRELUDE_H
#define BPFTAP_C_PRELUDE_H
#include "translator/c/scanner.h"

/* The #define of NAME, or no tokens.  Some are made from the settings and the kernel's
 * configuration. */
struct c_tokens c_prelude_macro(struct c_unit *unit, const char *name);

/* The declaration of NAME, not yet preprocessed; or no tokens.  A tag's name is "struct NAME". */
struct c_tokens c_prelude_declaration(struct c_unit *unit, const char *name);
#endif
