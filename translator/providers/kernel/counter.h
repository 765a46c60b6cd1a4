/* counter.h - @perf. */
#ifndef BPFTAP_KERNEL_COUNTER_H
#define BPFTAP_KERNEL_COUNTER_H
#include "translator/providers/provider.h"

/* The current thread's count on the counter NAME.  On failure, returns NULL and sets *WHY. */
struct expression *counter_value(struct site_query query, const char *name, const char **why);
#endif
