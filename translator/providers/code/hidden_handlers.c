#include "translator/providers/code/hidden_handlers.h"

#include "translator/architectures/architecture.h"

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

static struct expression *flags_differ(struct reading *reading, struct jump_condition condition,
				       uint64_t mask, uint64_t value)
{
	struct builder builder = reading->builder;
	struct expression *tested = reading_register(
		reading, condition.tests_register ? condition.tested : architecture.flags);
	struct expression *flags =
		build_with_number(builder, OPERATOR_BIT_AND, tested, (int64_t)mask);
	return build_with_number(builder, OPERATOR_NOT_EQUAL, flags,
				 (int64_t)(value ^ (condition.inverted & mask)));
}

struct expression *jump_is_taken(struct reading reading, struct jump_condition condition)
{
	struct builder builder = reading.builder;
	struct expression *one = build_binary(
		builder, OPERATOR_AND, flags_differ(&reading, condition, condition.one_of, 0),
		flags_differ(&reading, condition, condition.one_of, condition.one_of));
	struct expression *holds = build_binary(
		builder, OPERATOR_OR, flags_differ(&reading, condition, condition.any_of, 0), one);
	return build_with_number(builder, OPERATOR_NOT_EQUAL, holds, condition.is_negated);
}
