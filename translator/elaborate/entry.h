/* entry.h - @entry: values that a function's entry saves for its return. */
#ifndef BPFTAP_ELABORATE_ENTRY_H
#define BPFTAP_ELABORATE_ENTRY_H
#include "translator/elaborate/expand.h"

/* An EXPRESSION_ENTRY. */
struct pointee *expand_entry(struct walk *walk, struct expression *entry);
/* The handler at the entry that goes with HOST; NULL if that is no return handler, or NULL. */
struct unit *entry_unit_for(struct elaborator *elaborator, struct unit *host);

/* Gives the @entry values that are in use their storage.  Needs types. */
void store_entry_values(struct elaborator *elaborator);
#endif
