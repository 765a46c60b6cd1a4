/* check.h - the rules that need types or the call graph. */
#ifndef BPFTAP_ELABORATE_CHECK_H
#define BPFTAP_ELABORATE_CHECK_H
#include "translator/elaborate/elaborator.h"

void report_unresolved(struct elaborator *elaborator);
void check_units(struct elaborator *elaborator);
#endif
