/* target.h - from `$variable`, `->`, @cast and their kin to reads of registers and memory. */
#ifndef BPFTAP_ELABORATE_TARGET_H
#define BPFTAP_ELABORATE_TARGET_H
#include "translator/elaborate/expand.h"

/* The other kinds that elaboration replaces. */
struct pointee *expand_target(struct walk *walk, struct expression *expression);
/* An assignment or increment whose place is no script variable. */
void expand_target_update(struct walk *walk, struct expression *update);
#endif
