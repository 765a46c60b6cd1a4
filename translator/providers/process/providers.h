/* providers.h - the providers for user programs. */
#ifndef BPFTAP_PROCESS_PROVIDERS_H
#define BPFTAP_PROCESS_PROVIDERS_H
#include "translator/providers/provider.h"

extern const struct provider process_function_provider, process_address_provider,
	linkage_table_provider;
extern const struct provider marker_provider, process_event_provider, python_provider;
#endif
