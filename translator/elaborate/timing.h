/* timing.h - -t: each handler records how long it took, and the last `end` probes report that. */
#ifndef BPFTAP_ELABORATE_TIMING_H
#define BPFTAP_ELABORATE_TIMING_H
#include "translator/elaborate/elaborator.h"

/* For -t, measures the first COUNT handlers and adds the report.  Needs types. */
void time_handlers(struct elaborator *elaborator, size_t count);
#endif
