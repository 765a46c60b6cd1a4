#include "translator/providers/list/providers.h"

#include "translator/providers/kernel/providers.h"
#include "translator/providers/process/providers.h"
#include "translator/providers/run/providers.h"

static const struct provider *const providers[] = {
	&life_cycle_provider,
	&interval_timer_provider,
	&profile_timer_provider,
	&tracepoint_provider,
	&syscall_provider,
	&kernel_function_provider,
	&kernel_address_provider,
	&netfilter_provider,
	&security_hook_provider,
	&packet_hook_provider,
	&perf_provider,
	&counter_provider,
	&watchpoint_provider,
	&procfs_provider,
	&input_provider,
	&process_function_provider,
	&process_address_provider,
	&linkage_table_provider,
	&marker_provider,
	&python_provider,
	&process_event_provider,
	&late_texts_provider,
	&exact_hooks_provider,
	NULL,
};

struct translation *translation_create(struct session *session, struct arena *arena,
				       struct settings *settings, struct diagnostics *diagnostics)
{
	struct translation *translation = ARENA_NEW(arena, struct translation);
	*translation = (struct translation){ .session = session,
					     .arena = arena,
					     .diagnostics = diagnostics,
					     .settings = settings,
					     .providers = providers,
					     .module = ARENA_NEW(arena, struct module) };
	translation->module->name = settings->module_name;
	for (const struct provider *const *provider = providers; *provider; provider++)
		for (const char *const *pattern = (*provider)->patterns; *pattern; pattern++)
			VECTOR_PUSH(arena, translation->provided_names,
				    arena_copy(arena, *pattern, strcspn(*pattern, ".(")));
	return translation;
}
