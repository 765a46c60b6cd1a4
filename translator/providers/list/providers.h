/* providers.h - every family of probe points. */
#ifndef BPFTAP_PROVIDERS_H
#define BPFTAP_PROVIDERS_H
#include "translator/providers/provider.h"

/* Sets `providers` and `provided_names`. */
void install_providers(struct translation *translation);
#endif
