/* dumps.h - the --dump-* listings, each sorted and without repeats. */
#ifndef BPFTAP_DUMPS_H
#define BPFTAP_DUMPS_H
#include "translator/tree/translation.h"

void dump_probe_types(struct translation *translation, FILE *stream);
void dump_probe_aliases(struct translation *translation, FILE *stream);
void dump_functions(struct translation *translation, FILE *stream);
void dump_examples(struct arena *arena, FILE *stream);

/* These return false after a message. */
bool dump_type(struct translation *translation, const char *name, FILE *stream);
/* Documents the tapsets in the script's arguments, or the library: as pages in FOLDER, or if that
 * is NULL on STREAM. */
bool dump_manual(struct translation *translation, const char *folder, FILE *stream);
#endif
