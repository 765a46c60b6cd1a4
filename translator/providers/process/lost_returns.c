/* Once a thread has MOST_PENDING_RETURNS probed calls unfinished, the kernel arms no further return
 * probe, and keeps no count of that.  A handler on each such function's entry does. */
#include "common/module/protocol.h"
#include "translator/providers/code/hidden_handlers.h"
#include "translator/providers/process/uprobe.h"

static struct expression *run_value(struct builder builder, const char *name)
{
	return build_intrinsic(builder, "run_value", build_string(builder, name), NULL);
}

static struct expression *peek(struct builder builder, struct expression *object,
			       const char *offset_name, size_t size)
{
	return build_intrinsic(
		builder, "peek_kernel",
		build_binary(builder, OPERATOR_ADD, object, run_value(builder, offset_name)),
		build_number(builder, (int64_t)size), build_number(builder, 0), NULL);
}

static struct statement *build_check(struct builder builder)
{
	struct expression *state = peek(builder, build_intrinsic(builder, "task", NULL),
					"uprobes_offset", sizeof(uint64_t));
	struct expression *is_full =
		build_binary(builder, OPERATOR_GREATER_EQUAL,
			     peek(builder, state, "return_depth_offset", sizeof(uint32_t)),
			     build_number(builder, MOST_PENDING_RETURNS));
	return build_if(builder,
			both_conditions(builder, run_value(builder, "uprobes_offset"), is_full),
			build_statement(builder, STATEMENT_EXPRESSION,
					build_intrinsic(builder, "count_lost_return", NULL)),
			NULL);
}

void count_lost_returns(struct translation *translation)
{
	struct table seen = { 0 };
	for (size_t index = 0, count = translation->handlers.count; index < count; index++) {
		const struct handler *returning = translation->handlers.items[index];
		const struct site *site = returning->site;
		if (site->event.kind != ATTACH_UPROBE || !site->event.is_return)
			continue;
		struct builder builder = { translation->arena, returning->location };
		struct code_point point = *(const struct code_point *)site->details;
		uint64_t key[] = { (uintptr_t)point.place.module, point.place.address,
				   site->event.pid };
		void **entry = table_insert(builder.arena, &seen, key, sizeof(key));
		if (*entry)
			continue;
		point.is_return = false;
		struct handler *handler = *entry = hidden_handler_at(builder, site, point);
		VECTOR_PUSH(builder.arena, handler->body->statements, build_check(builder));
		VECTOR_PUSH(builder.arena, translation->handlers, handler);
	}
}
