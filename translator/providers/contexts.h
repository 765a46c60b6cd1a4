/* contexts.h - the contexts that providers of several folders share. */
#ifndef BPFTAP_CONTEXTS_H
#define BPFTAP_CONTEXTS_H
#include "translator/tree/site.h"

/* For a handler that a perf event sets off: a sample, or a watchpoint. */
extern const struct probe_context sample_context;

/* For an interpreted handler that runs while others may. */
extern const struct probe_context interpreted_context;

/* For handlers at the tracepoints sys_enter and sys_exit. */
extern const struct probe_context syscall_entry_context, syscall_return_context;
#endif
