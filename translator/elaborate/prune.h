/* prune.h - removing the code that has no effect. */
#ifndef BPFTAP_ELABORATE_PRUNE_H
#define BPFTAP_ELABORATE_PRUNE_H
#include "translator/elaborate/elaborator.h"

/* Marking may include more files; it can be run again once they are expanded. */
void mark_live_code(struct elaborator *elaborator);
void keep_unit(struct elaborator *elaborator, struct unit *unit);
void keep_variable(struct elaborator *elaborator, struct variable *variable);
/* Leaves only live units in `units`, and fills in the translation's globals and functions. */
void remove_dead_code(struct elaborator *elaborator);
#endif
