/* translation.h - a translation with the usual settings, whose messages go nowhere. */
#ifndef BPFTAP_FUZZ_TRANSLATION_H
#define BPFTAP_FUZZ_TRANSLATION_H
#include "translator/providers/list/providers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void describe(const struct diagnostics *diagnostics, const struct diagnostic *diagnostic)
{
	if (diagnostic->location)
		location_describe(diagnostics->arena, diagnostic->location);
}

static struct translation *start_translation(struct arena *arena)
{
#define AS_DEFAULT(field, name, initial, least, most) .field = (initial),
	struct settings *settings = ARENA_NEW(arena, struct settings);
	*settings = (struct settings){ .limits = { LIMITS(AS_DEFAULT) },
				       .module_name = "fuzzed",
				       .remote_uri = "",
				       .kernel_release = "6.1.0-1-amd64",
				       .for_other_kernel = true,
				       .sysroot = "",
				       .compatible = "5.6",
				       .guru = true };
	VECTOR_PUSH(arena, settings->arguments, "1");
	VECTOR_PUSH(arena, settings->arguments, "timer.s(2)");

	struct session session = { .arena = arena, .is_passive = true };
	struct diagnostics diagnostics = { .arena = arena, .receive = describe };
	return translation_create(arena_copy(arena, &session, sizeof(session)), arena, settings,
				  arena_copy(arena, &diagnostics, sizeof(diagnostics)));
}
#endif
