/* providers.h - every family of probe points. */
#ifndef BPFTAP_PROVIDERS_H
#define BPFTAP_PROVIDERS_H
#include "translator/providers/provider.h"

/* Returns a translation that knows them, and has parsed nothing yet. */
struct translation *translation_create(struct session *session, struct arena *arena,
				       struct settings *settings, struct diagnostics *diagnostics);
#endif
