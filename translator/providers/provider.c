#include "translator/providers/provider.h"

#include "common/buffer.h"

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
	VECTOR_EACH (component, point->components)
		if (strcmp(component->name, name) == 0)
			return component;
	return NULL;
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
	va_list arguments;
	va_start(arguments, format);
	resolution->why = arena_vprintf(resolution->translation->arena, format, arguments);
	va_end(arguments);
}

void resolution_refuse(struct resolution *resolution, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	resolution->why = arena_vprintf(resolution->translation->arena, format, arguments);
	va_end(arguments);
	resolution->malformed = true;
}

struct site *site_copy(struct arena *arena, const struct site *site)
{
	struct site *copy = ARENA_NEW(arena, struct site);
	*copy = *site;
	memset(&copy->properties, 0, sizeof(copy->properties));
	VECTOR_EACH (property, site->properties)
		VECTOR_PUSH(arena, copy->properties, *property);
	return copy;
}

static struct site_property *find_property(const struct site *site, const char *name)
{
	VECTOR_EACH (property, site->properties)
		if (strcmp(property->name, name) == 0)
			return property;
	return NULL;
}

const struct site_property *site_property_named(const struct site *site, const char *name)
{
	return find_property(site, name);
}

static void set_property(struct arena *arena, struct site *site, struct site_property property)
{
	struct site_property *old = find_property(site, property.name);
	if (old)
		*old = property;
	else
		VECTOR_PUSH(arena, site->properties, property);
}

void site_set_text(struct arena *arena, struct site *site, const char *name, const char *text)
{
	set_property(arena, site, (struct site_property){ name, text, 0 });
}

void site_set_number(struct arena *arena, struct site *site, const char *name, int64_t number)
{
	set_property(arena, site, (struct site_property){ name, "", number });
}
