/* preprocessor.h - directives and macros. */
#ifndef BPFTAP_C_PREPROCESSOR_H
#define BPFTAP_C_PREPROCESSOR_H
#include "translator/c/scanner.h"

/* Returns TOKENS, which end with a C_TOKEN_END, as the parser reads them.  What they define stays
 * defined.  Code IN_PRELUDE does not see the script's macros. */
struct c_tokens c_preprocess(struct c_unit *unit, struct c_tokens tokens, bool in_prelude);

/* DEFINITION is as for -D: NAME or NAME=VALUE. */
void c_define(struct c_unit *unit, const char *definition);

/* The preprocessor leaves the prelude's constants to the parser, so that they cannot replace a name
 * that the script declares.  Returns what NAME stands for, placed at NAME; no tokens if nothing. */
struct c_tokens c_constant_tokens(struct c_unit *unit, const struct c_token *name);
#endif
