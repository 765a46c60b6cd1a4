/* providers.h - the providers for the run's own events. */
#ifndef BPFTAP_RUN_PROVIDERS_H
#define BPFTAP_RUN_PROVIDERS_H
#include "translator/providers/contexts.h"
#include "translator/providers/provider.h"

extern const struct provider life_cycle_provider, interval_timer_provider, profile_timer_provider;
extern const struct provider procfs_provider, input_provider;
#endif
