/* providers.h - the providers for the run itself and for the kernel, and what they share. */
#ifndef BPFTAP_KERNEL_PROVIDERS_H
#define BPFTAP_KERNEL_PROVIDERS_H
#include "translator/providers/provider.h"

extern const struct provider life_cycle_provider, interval_timer_provider, profile_timer_provider;

/* For a handler that a perf event sets off: a sample, or a watchpoint. */
extern const struct probe_context sample_context;

/* For an interpreted handler that runs while others may. */
extern const struct probe_context interpreted_context;
#endif
