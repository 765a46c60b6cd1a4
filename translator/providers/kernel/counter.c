/* counter.c - perf.*.counter("NAME"), which names a counter for @perf and never fires.
 * Its site is the task switch, where the guard keeps each thread's count and then declines. */
#include "translator/providers/kernel/counter.h"

#include "translator/providers/kernel/providers.h"

static const struct probe_context switch_context = { .program_type = BPF_PROG_TYPE_RAW_TRACEPOINT };

enum {
	SWITCH_PREVIOUS = 1,
	SWITCH_NEXT,
	SWITCH_PREVIOUS_STATE,
	SWITCH_WORDS
};

TRANSLATION_STATE(struct string_list, counter_names);

/* Returns -1 if there is none. */
static int counter_named(const struct string_list *names, const char *name)
{
	for (size_t index = 0; index < names->count; index++)
		if (strcmp(names->items[index], name) == 0)
			return (int)index;
	return -1;
}

static void resolve_counter(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	const struct probe_point *point = resolution->point;
	const char *name = point_text(point, "counter", "");
	struct string_list *names = counter_names(translation);
	bool is_listed = translation->settings->listing;
	if (!*name)
		resolution_refuse(resolution, "a perf counter needs a name");
	else if (!is_listed && counter_named(names, name) >= 0)
		resolution_refuse(resolution, "there is already a perf counter '%s'", name);
	else if (!is_listed && names->count == MOST_COUNTERS)
		resolution_refuse(resolution, "a script may have %d perf counters", MOST_COUNTERS);
	if (resolution->malformed)
		return;

	struct site *site = resolution_add_site(resolution, &counter_provider, &switch_context,
						point_spelling(translation->arena, point));
	site->event = (struct module_attachment){
		.kind = ATTACH_COUNTER,
		.name = "sched_switch",
		.offset = names->count,
		.event_type = (uint32_t)point_number(point, "type", 0),
		.event_config = (uint64_t)point_number(point, "config", 0),
	};
	site->context_words = SWITCH_WORDS;
	site_set_text(translation->arena, site, "type", "perf");
	VECTOR_PUSH(translation->arena, *names, name);
}

static struct expression *keep_count(struct site_query query)
{
	struct builder builder = query.builder;
	return build_intrinsic(
		builder, "switch_counter", build_number(builder, (int64_t)query.site->event.offset),
		build_numbered(builder, "context_word", SWITCH_PREVIOUS),
		build_numbered(builder, "context_word", SWITCH_NEXT),
		build_numbered(builder, "context_word", SWITCH_PREVIOUS_STATE), NULL);
}

#define EVENT "perf.type(number).config(number)"

const struct provider counter_provider = {
	.patterns =
		(const char *const[]){ EVENT ".counter(string)", EVENT ".process.counter(string)",
				       EVENT ".process(string).counter(string)", NULL },
	.resolve = resolve_counter,
	.guard = keep_count,
};

struct expression *counter_value(struct site_query query, const char *name, const char **why)
{
	const struct string_list *names = counter_names(query.translation);
	int counter = counter_named(names, name);
	if (counter < 0)
		*why = arena_printf(query.builder.arena, "no probe defines the perf counter '%s'%s",
				    name, similar_names(query.builder.arena, name, names));
	else if (!query.site || query.site->context->program_type == BPF_PROG_TYPE_UNSPEC)
		*why = "@perf counts for the current thread, and this probe has none";
	else
		return build_numbered(query.builder, "thread_counter", counter);
	return NULL;
}
