/* providers.h - the providers for user programs. */
#ifndef BPFTAP_PROCESS_PROVIDERS_H
#define BPFTAP_PROCESS_PROVIDERS_H
#include "translator/providers/provider.h"

extern const struct provider process_function_provider;
#endif
