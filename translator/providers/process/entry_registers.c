/* Optimized code describes a parameter that it has overwritten as "what this register held on
 * entry".  For each such register that live code reads, a handler at the function's entry saves it
 * under the thread and the frame.  Nothing removes it, since a statement may run many times in one
 * call; the array wraps instead. */
#include "translator/providers/process/code_points.h"

enum {
	SAVED_REGISTERS = 16384
};

struct saving {
	struct translation *translation;
	struct variable *array;
	struct table slots;
	VECTOR(struct handler *) handlers;
};

static struct variable *array_of(struct saving *saving, const struct location *location)
{
	struct arena *arena = saving->translation->arena;
	if (saving->array)
		return saving->array;
	saving->array = ARENA_NEW(arena, struct variable);
	*saving->array = (struct variable){
		.name = "__entry_registers",
		.location = location,
		.type = TYPE_LONG,
		.is_global = true,
		.is_private = true,
		.wraps = true,
		.declared_size = SAVED_REGISTERS,
		.key_count = 3,
		.key_types = { TYPE_LONG, TYPE_LONG, TYPE_LONG },
	};
	VECTOR_PUSH(arena, saving->translation->globals, saving->array);
	return saving->array;
}

static struct expression *build_element(struct saving *saving, struct builder builder,
					enum expression_kind kind, const struct expression *frame,
					int64_t slot)
{
	struct expression *element = build_expression(
		builder, kind, TYPE_LONG, build_intrinsic(builder, "thread_id", NULL),
		copy_expression(builder.arena, frame), build_number(builder, slot), NULL);
	element->variable = array_of(saving, builder.location);
	element->text = element->variable->name;
	return element;
}

static void add_handler(struct saving *saving, struct builder builder,
			const struct entry_request *request, int64_t slot)
{
	struct site *site = site_copy(builder.arena, request->site);
	struct code_point *point = arena_copy(builder.arena, site->details, sizeof(*point));
	point->place = request->entry;
	point->move_site(builder.arena, site, point);

	struct reading reading = { builder, site, point->place, true, NULL };
	struct expression *element = build_element(saving, builder, EXPRESSION_ELEMENT,
						   reading_frame_address(&reading), slot);
	struct expression *store =
		build_assignment(builder, element, reading_register(&reading, request->number));
	struct handler *handler = ARENA_NEW(builder.arena, struct handler);
	handler->location = builder.location;
	handler->site = site;
	handler->body =
		build_block(builder, build_statement(builder, STATEMENT_EXPRESSION, store), NULL);
	VECTOR_PUSH(builder.arena, saving->handlers, handler);
}

static int64_t slot_for(struct saving *saving, struct builder builder,
			const struct entry_request *request)
{
	uint64_t key[] = { (uintptr_t)request->entry.function, request->number,
			   request->site->event.pid };
	void **entry = table_insert(builder.arena, &saving->slots, key, sizeof(key));
	if (!*entry) {
		int64_t slot = saving->handlers.count;
		*entry = arena_copy(builder.arena, &slot, sizeof(slot));
		add_handler(saving, builder, request, slot);
	}
	return *(int64_t *)*entry;
}

static bool rewrite_call(struct expression *call, void *data)
{
	struct saving *saving = data;
	if (call->kind != EXPRESSION_CALL || strcmp(call->text, ENTRY_REGISTER_FUNCTION) != 0)
		return true;
	const struct entry_request_list *requests = entry_requests(saving->translation);
	struct builder builder = { saving->translation->arena, call->location };
	struct expression **arguments = call->operands.items, *frame = arguments[0];
	if (arguments[1]->kind != EXPRESSION_NUMBER ||
	    (uint64_t)arguments[1]->number >= requests->count)
		return true;
	int64_t slot = slot_for(saving, builder, &requests->items[arguments[1]->number]);
	arguments[0] = build_element(saving, builder, EXPRESSION_IN, frame, slot);
	arguments[1] = build_element(saving, builder, EXPRESSION_ELEMENT, frame, slot);
	return false;
}

void save_entry_registers(struct translation *translation)
{
	if (!entry_requests(translation)->count)
		return;
	struct saving saving = { .translation = translation };
	const struct visitor visitor = { .expression = rewrite_call, .data = &saving };
	VECTOR_EACH (handler, translation->handlers)
		visit_statement((*handler)->body, &visitor);
	VECTOR_EACH (function, translation->functions)
		visit_statement((*function)->body, &visitor);
	VECTOR_EACH (handler, saving.handlers)
		VECTOR_PUSH(translation->arena, translation->handlers, *handler);
}
