/* What a handler sees at a code point, in the kernel or in a program. */
#include "translator/architectures/architecture.h"
#include "translator/providers/code/code_points.h"

static struct code_point *point_of(struct site_query query)
{
	return query.site->details;
}

void code_site_describe(struct arena *arena, struct site *site, struct code_point *point)
{
	site->details = point;
	site->event.is_return = point->is_return;
	site_set_text(arena, site, "function", point->name);
	site_set_number(arena, site, "address", point->place.address);
	site_set_number(arena, site, "is_return", point->is_return);
	site_set_number(arena, site, "is_entry", point->place.is_entry && !point->is_return);
}

struct site *code_site_entry(struct site_query query)
{
	struct arena *arena = query.builder.arena;
	if (!query.site->event.is_return)
		return NULL;
	struct site *site = site_copy(arena, query.site);
	struct code_point *point = arena_copy(arena, site->details, sizeof(*point));
	point->is_return = false;
	/* Later, a return probe in the kernel has replaced the address that tells who called. */
	if (!point->paths.count)
		point->place = place_for_parameters(point->place);
	point->move_site(arena, site, point);
	return site;
}

struct reading code_site_reading(struct site_query query)
{
	return (struct reading){ query.builder, query.site, point_of(query)->place, true, NULL };
}

enum lookup code_site_find_variable(struct site_query query, const char *name,
				    struct target_value *value, const char **why)
{
	return dwarf_find_local(query, point_of(query)->place, name, value, why);
}

struct visible_list code_site_list_variables(struct site_query query)
{
	return dwarf_list_locals(query, point_of(query)->place);
}

struct debug_module *code_site_module(struct site_query query, const char **why)
{
	(void)why;
	return dwarf_view_from(point_of(query)->place);
}

/* The stack pointer before the call is also the one after the return. */
struct expression *code_site_call_identity(struct site_query query)
{
	struct reading reading = code_site_reading(query);
	struct expression *identity =
		point_of(query)->is_return ? NULL : reading_frame_address(&reading);
	return identity ? identity : reading_register(&reading, architecture.stack_pointer);
}
