/* providers.h - the providers for the run itself and for the kernel, and what they share. */
#ifndef BPFTAP_KERNEL_PROVIDERS_H
#define BPFTAP_KERNEL_PROVIDERS_H
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/providers/provider.h"

extern const struct provider life_cycle_provider, interval_timer_provider, profile_timer_provider;
extern const struct provider tracepoint_provider, kernel_function_provider, kernel_address_provider;
extern const struct provider perf_provider, watchpoint_provider, procfs_provider, input_provider;
extern const struct provider syscall_provider, counter_provider;

/* For a handler that a perf event sets off: a sample, or a watchpoint. */
extern const struct probe_context sample_context;

/* For an interpreted handler that runs while others may. */
extern const struct probe_context interpreted_context;

extern const struct probe_context kprobe_context, kretprobe_context;

/* For handlers at the tracepoints sys_enter and sys_exit. */
extern const struct probe_context syscall_entry_context, syscall_return_context;

static inline bool is_asked_by_tapset(struct site_query query)
{
	const struct location *location = query.builder.location;
	return location && location->source && location->source->is_library;
}
#endif
