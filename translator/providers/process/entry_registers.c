/* Optimized code describes a parameter that it has overwritten as "what this register held on
 * entry".  For each such register that live code reads, a handler at the function's entry saves it
 * under the thread and the frame.  The note stays until the next call in that frame, since a
 * statement may run many times. */
#include "translator/providers/code/hidden_handlers.h"

struct saving {
	struct translation *translation;
	struct table slots;
	VECTOR(struct handler *) handlers;
};

static void add_handler(struct saving *saving, struct builder builder,
			const struct entry_request *request, int64_t slot)
{
	struct code_point point = *(const struct code_point *)request->site->details;
	point.place = request->entry;
	point.counts_calls = true;
	struct handler *handler = hidden_handler_at(builder, request->site, point);
	struct reading reading = reading_in_handler(builder, handler);
	struct note note = { false, reading_frame_address(&reading), slot };
	struct expression *store = build_note_call(
		builder, "write_note", note, reading_register(&reading, request->number), NULL);
	VECTOR_PUSH(builder.arena, handler->body->statements,
		    build_statement(builder, STATEMENT_EXPRESSION, store));
	VECTOR_PUSH(builder.arena, saving->handlers, handler);
}

static int64_t slot_for(struct saving *saving, struct builder builder,
			const struct entry_request *request)
{
	uint64_t key[] = { (uintptr_t)request->entry.function, request->number,
			   request->site->event.pid };
	void **entry = table_insert(builder.arena, &saving->slots, key, sizeof(key));
	if (!*entry) {
		int64_t slot = new_note_slot(saving->translation);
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
	struct note note = { false, frame,
			     slot_for(saving, builder, &requests->items[arguments[1]->number]) };
	arguments[0] = build_note_call(builder, "has_note", note, NULL, NULL);
	arguments[1] = build_note_call(builder, "read_note", note, NULL, NULL);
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
