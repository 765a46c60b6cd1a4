/* descendants.h - keeps MAP_TARGETS: the processes that descend from the target.
 * Those that exist already are entered by process id.  Later ones are entered by the address of
 * each task, which the tracepoints give without any need for the kernel's types. */
#ifndef BPFTAP_DESCENDANTS_H
#define BPFTAP_DESCENDANTS_H
#include "runtime/attach/attachments.h"
#include "runtime/kernel/agent.h"

/* Does nothing without a target, or if no handler asks.  A target that IS_NEW has no descendants
 * yet.  False after reporting an error. */
bool follow_descendants(struct attachments *attachments, struct agent *agent, bool is_new);

/* False if it is certain that none is alive. */
bool may_have_descendants(const struct maps *maps);
#endif
