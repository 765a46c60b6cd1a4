#include "translator/providers/code/hidden_handlers.h"

#include "translator/architectures/architecture.h"

enum {
	MOST_NOTES = 16384
};

static struct variable *array_of(struct call_notes *notes, struct builder builder)
{
	if (notes->array)
		return notes->array;
	notes->array = ARENA_NEW(builder.arena, struct variable);
	*notes->array = (struct variable){
		.name = notes->name,
		.location = builder.location,
		.type = TYPE_LONG,
		.is_global = true,
		.is_private = true,
		.wraps = true,
		.declared_size = MOST_NOTES,
		.key_count = 3,
		.key_types = { TYPE_LONG, TYPE_LONG, TYPE_LONG },
	};
	VECTOR_PUSH(builder.arena, notes->translation->globals, notes->array);
	return notes->array;
}

struct expression *build_call_note(struct call_notes *notes, struct builder builder,
				   enum expression_kind kind, const struct expression *frame,
				   int64_t slot)
{
	struct expression *element = build_expression(
		builder, kind, TYPE_LONG, build_intrinsic(builder, "thread_id", NULL),
		copy_expression(builder.arena, frame), build_number(builder, slot), NULL);
	element->variable = array_of(notes, builder);
	element->text = element->variable->name;
	return element;
}

struct handler *hidden_handler_at(struct builder builder, const struct site *model,
				  struct code_point point)
{
	struct handler *handler = ARENA_NEW(builder.arena, struct handler);
	handler->location = builder.location;
	handler->site = site_copy(builder.arena, model);
	handler->body = build_block(builder, NULL);
	point.bypasses.count = 0;
	point.move_site(builder.arena, handler->site,
			arena_copy(builder.arena, &point, sizeof(point)));
	return handler;
}

struct reading reading_in_handler(struct builder builder, const struct handler *handler)
{
	const struct code_point *point = handler->site->details;
	return (struct reading){ builder, handler->site, point->place, true, NULL };
}

static struct expression *flags_differ(struct reading *reading, uint64_t mask, uint64_t value)
{
	struct builder builder = reading->builder;
	struct expression *flags = build_binary(builder, OPERATOR_BIT_AND,
						reading_register(reading, architecture.flags),
						build_number(builder, mask));
	return build_binary(builder, OPERATOR_NOT_EQUAL, flags, build_number(builder, value));
}

struct expression *jump_is_taken(struct reading reading, struct jump_condition condition)
{
	struct builder builder = reading.builder;
	struct expression *one =
		build_binary(builder, OPERATOR_AND, flags_differ(&reading, condition.one_of, 0),
			     flags_differ(&reading, condition.one_of, condition.one_of));
	struct expression *holds = build_binary(builder, OPERATOR_OR,
						flags_differ(&reading, condition.any_of, 0), one);
	return build_binary(builder, OPERATOR_NOT_EQUAL, holds,
			    build_number(builder, condition.is_negated));
}
