#include "translator/tree/site.h"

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
	return VECTOR_FIND(property, site->properties, strcmp(property->name, name) == 0);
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
