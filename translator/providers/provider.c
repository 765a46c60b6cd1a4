#include "translator/providers/provider.h"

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
