/* life_cycle.c - begin, end, error and their kin: the run's own start and finish. */
#include "translator/providers/run/providers.h"

static const struct probe_context solitary_context = {
	.program_type = BPF_PROG_TYPE_UNSPEC,
	.runs_alone = true,
};

static const struct probe_context error_context = {
	.program_type = BPF_PROG_TYPE_UNSPEC,
	.runs_alone = true,
	.follows_errors = true,
};

static const struct stage {
	const char *name;
	enum attachment_kind kind;
	int64_t order;
	bool ends_run;
} stages[] = {
	{ "begin", ATTACH_BEGIN, 0, false },  { "init", ATTACH_BEGIN, INT64_MIN, false },
	{ "oneshot", ATTACH_BEGIN, 0, true }, { "end", ATTACH_END, 0, false },
	{ "error", ATTACH_ERROR, 0, false },  { "never", ATTACH_NEVER, 0, false },
};

static void resolve_stage(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct point_component *component = &resolution->point->components.items[0];
	const struct stage *stage = stages;
	while (strcmp(stage->name, component->name) != 0)
		stage++;

	struct site *site = resolution_add_site(resolution, &life_cycle_provider,
						stage->kind == ATTACH_ERROR ? &error_context
									    : &solitary_context,
						point_spelling(arena, resolution->point));
	site->event.kind = stage->kind;
	site->event.order = component->argument ? component->argument->number : stage->order;
	site->ends_run = stage->ends_run;
	site_set_text(arena, site, "type", "begin_end");
}

const struct provider life_cycle_provider = {
	.patterns = (const char *const[]){ "begin", "begin(number)", "end", "end(number)", "error",
					   "error(number)", "init", "oneshot", "never", NULL },
	.resolve = resolve_stage,
};
