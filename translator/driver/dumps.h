/* dumps.h - the --dump-* listings, each sorted and without repeats. */
#ifndef BPFTAP_DUMPS_H
#define BPFTAP_DUMPS_H
#include "translator/tree/translation.h"

void dump_probe_types(struct translation *translation, FILE *stream);
void dump_probe_aliases(struct translation *translation, FILE *stream);
void dump_functions(struct translation *translation, FILE *stream);
void dump_examples(struct arena *arena, FILE *stream);
#endif
