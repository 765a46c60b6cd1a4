#include "translator/providers/provider.h"

#include "common/base/buffer.h"

#include <inttypes.h>

struct site *resolution_add_site(struct resolution *resolution, const struct provider *provider,
				 const struct probe_context *context, const char *point)
{
	struct arena *arena = resolution->translation->arena;
	struct site *site = ARENA_NEW(arena, struct site);
	site->provider = provider;
	site->context = context;
	site->point = point;
	site->selector = EVERY_SELECTOR;
	VECTOR_PUSH(arena, resolution->sites, site);
	return site;
}

const struct point_component *point_component_named(const struct probe_point *point,
						    const char *name)
{
	return VECTOR_FIND(component, point->components, strcmp(component->name, name) == 0);
}

int64_t point_number(const struct probe_point *point, const char *name, int64_t fallback)
{
	const struct point_component *component = point_component_named(point, name);
	if (!component || !component->argument || component->argument->kind != EXPRESSION_NUMBER)
		return fallback;
	return component->argument->number;
}

const char *point_text(const struct probe_point *point, const char *name, const char *fallback)
{
	const struct point_component *component = point_component_named(point, name);
	if (!component || !component->argument || component->argument->kind != EXPRESSION_STRING)
		return fallback;
	return component->argument->text;
}

static void append_quoted(struct buffer *spelling, const char *text)
{
	buffer_append_text(spelling, "\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			buffer_append_text(spelling, "\\");
		buffer_append(spelling, text, 1);
	}
	buffer_append_text(spelling, "\"");
}

const char *point_spelling(struct arena *arena, const struct probe_point *point)
{
	struct buffer spelling = { 0 };
	VECTOR_EACH (component, point->components) {
		buffer_printf(&spelling, "%s%s", spelling.length ? "." : "", component->name);
		if (!component->argument)
			continue;
		buffer_append_text(&spelling, "(");
		if (component->argument->kind == EXPRESSION_STRING)
			append_quoted(&spelling, component->argument->text);
		else
			buffer_printf(&spelling, "%" PRId64, component->argument->number);
		buffer_append_text(&spelling, ")");
	}
	return buffer_finish(&spelling, arena);
}

void resolution_explain(struct resolution *resolution, const char *format, ...)
{
	resolution->why = ARENA_FORMAT(resolution->translation->arena, format);
}

void resolution_refuse(struct resolution *resolution, const char *format, ...)
{
	resolution->why = ARENA_FORMAT(resolution->translation->arena, format);
	resolution->malformed = true;
}
