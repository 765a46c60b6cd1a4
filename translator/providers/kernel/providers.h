/* providers.h - the providers for the kernel, and what they share. */
#ifndef BPFTAP_KERNEL_PROVIDERS_H
#define BPFTAP_KERNEL_PROVIDERS_H
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/providers/contexts.h"
#include "translator/providers/provider.h"

#include <fnmatch.h>

extern const struct provider security_hook_provider, packet_hook_provider;
extern const struct provider tracepoint_provider, kernel_function_provider, kernel_address_provider;
extern const struct provider perf_provider, watchpoint_provider, netfilter_provider;
extern const struct provider late_texts_provider;
extern const struct provider syscall_provider, counter_provider, exact_hooks_provider;

extern const struct probe_context kprobe_context, kretprobe_context;

/* PATTERNS are wildcards, and end with NULL. */
static inline bool matches_any(const char *const *patterns, const char *name)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

static inline bool is_asked_by_tapset(struct site_query query)
{
	const struct location *location = query.builder.location;
	return location && location->source && location->source->is_library;
}
#endif
