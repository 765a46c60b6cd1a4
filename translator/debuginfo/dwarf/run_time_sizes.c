/* The sizes of variable-length arrays, which the program keeps in hidden variables. */
#include "translator/debuginfo/dwarf/variables.h"

static struct expression *length_at_run_time(struct reading *reading, Dwarf_Die dimension)
{
	Dwarf_Attribute attribute;
	if (!dimension.addr)
		return NULL;
	if (dwarf_attr_integrate(&dimension, DW_AT_count, &attribute))
		return dwarf_read_property(reading, &attribute);
	if (dwarf_attr_integrate(&dimension, DW_AT_upper_bound, &attribute))
		return reading_offset(reading, dwarf_read_property(reading, &attribute), 1);
	return NULL;
}

/* Adds the sizes of TYPE and of what it leads to.  Returns its own, or NULL if that is unknown. */
static struct expression *add_sizes(struct reading *reading, struct target_value *value,
				    struct debug_type *type, unsigned depth)
{
	struct builder builder = reading->builder;
	struct expression *element = NULL;
	if (depth < DEEPEST_NESTING / 8 && dwarf_type_leads_to_run_time_size(type) &&
	    debug_type_expand(type)->target)
		element = add_sizes(reading, value, type->target, depth + 1);
	if (!type->has_run_time_size)
		return build_number(builder, type->size);
	struct expression *length =
		element && depth ? length_at_run_time(reading, dwarf_array_dimension(type)) : NULL;
	if (!length)
		return NULL;
	struct run_time_size size = { type,
				      build_binary(builder, OPERATOR_MULTIPLY, length, element),
				      value->sizes };
	value->sizes = arena_copy(builder.arena, &size, sizeof(size));
	return copy_expression(builder.arena, size.bytes);
}

bool dwarf_read_local(struct reading *reading, Dwarf_Die *variable, struct target_value *value)
{
	if (!dwarf_read_variable(reading, variable, value))
		return false;
	if (dwarf_type_leads_to_run_time_size(value->type))
		add_sizes(reading, value, value->type, 0);
	return true;
}
