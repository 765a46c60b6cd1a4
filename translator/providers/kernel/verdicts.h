/* verdicts.h - probes whose handlers decide what the kernel does next.  All need -g. */
#ifndef BPFTAP_KERNEL_VERDICTS_H
#define BPFTAP_KERNEL_VERDICTS_H
#include "translator/providers/provider.h"

/* Fault injection.  Returns a copy of SITE whose handler runs with CONTEXT before the kernel's
 * function NAME, and can make it fail without running.  If the kernel does not allow that, returns
 * NULL and sets *WHY. */
struct site *overriding_site(struct site_query query, const struct probe_context *context,
			     const char *module, const char *name, const char **why);
#endif
