/* warnings.h - what is probably a slip in the user's script. */
#ifndef BPFTAP_ELABORATE_WARNINGS_H
#define BPFTAP_ELABORATE_WARNINGS_H
#include "translator/elaborate/elaborator.h"

/* Between marking and removal. */
void warn_of_unused_code(struct elaborator *elaborator);
#endif
