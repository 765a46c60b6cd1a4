/* commit.h - hands the kernel what an interpreted handler has changed in resident globals. */
#ifndef BPFTAP_COMMIT_H
#define BPFTAP_COMMIT_H
#include "runtime/globals/sharing.h"

/* Loads every commit program.  False after reporting an error. */
bool commit_prepare(struct shared_globals *shared);

/* Makes all of PROGRAM's changes; or none, and returns false, if it did not see the globals as
 * they were at the cut, or a kernel handler has used one of the places since. */
bool commit_changes(struct shared_globals *shared, const struct module_program *program);
#endif
