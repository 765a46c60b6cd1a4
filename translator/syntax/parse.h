/* parse.h - what the rest of the translator needs of the parser, beyond translation.h. */
#ifndef BPFTAP_PARSE_H
#define BPFTAP_PARSE_H
#include "translator/tree/translation.h"

/* Returns what could be parsed of SOURCE, after reporting the rest to DIAGNOSTICS. */
struct script_file *parse_file(struct translation *translation, struct diagnostics *diagnostics,
			       const struct source *source);

/* For after elaboration, since a tapset that it brings in may be what uses an argument. */
void warn_of_unused_arguments(struct translation *translation);

/* For a script that reads argv. */
void use_every_argument(struct translation *translation);
#endif
