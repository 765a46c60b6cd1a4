/* One call, one event: also where a function jumps back to the place of its probe.  That happens
 * when its first instruction heads a loop, and in Go whenever the stack has had to grow.
 *
 * Each such jump gets a handler, which leaves a note if the jump is about to be taken.  Handlers on
 * the call pass over an arrival that has a note, and a last one removes it.  The kernel arms a
 * return probe anew at each arrival, and fires them all at the return; so a true call leaves a
 * second note, which only the first of these finds. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/machine_code.h"
#include "translator/providers/code/hidden_handlers.h"
#include "translator/providers/process/uprobe.h"

struct restart {
	uint64_t address;
	struct jump_condition condition;
};

/* The handlers that count calls at one place, in one set of processes. */
struct start {
	VECTOR(struct restart) restarts;
	struct handler *model;
	int64_t restarted_slot, called_slot;
	bool has_return;
};

struct guarding {
	struct translation *translation;
	struct call_notes notes;
	struct table by_place;
	VECTOR(struct start *) starts; /* those with restarts */
};

static struct code_point point_of(const struct handler *handler)
{
	return *(const struct code_point *)handler->site->details;
}

/* A function that gives up its frame and then jumps to its start is calling itself. */
static bool is_tail_call(struct code_place place, struct code code, uint64_t block, uint64_t jump)
{
	for (; place.is_entry && block < jump; block += instruction_at(code, block).size)
		if (frame_rule_has_frame(dwarf_frame_rule(place.module, code.address + block)))
			return true;
	return false;
}

static void find_restarts(struct arena *arena, struct code_place place, struct start *start)
{
	struct code code = code_around(place);
	if (!code_may_jump_to(code, place.address))
		return;
	uint64_t offset = place.address - code.address, block = offset;
	for (struct instruction each; (each = instruction_at(code, offset)).size;
	     offset += each.size) {
		if (each.jump_target == place.address && !each.condition.is_unknown &&
		    !is_tail_call(place, code, block, offset))
			VECTOR_PUSH(arena, start->restarts,
				    (struct restart){ code.address + offset, each.condition });
		if (each.ends_block)
			block = offset + each.size;
	}
}

static struct start *start_of(struct guarding *guarding, struct handler *handler)
{
	struct arena *arena = guarding->translation->arena;
	struct code_place place = point_of(handler).place;
	uint64_t key[] = { (uintptr_t)place.module, place.address, handler->site->event.pid };
	void **entry = table_insert(arena, &guarding->by_place, key, sizeof(key));
	if (*entry)
		return *entry;
	struct start *start = *entry = ARENA_NEW(arena, struct start);
	start->model = handler;
	start->restarted_slot = 2 * (int64_t)guarding->starts.count;
	start->called_slot = start->restarted_slot + 1;
	find_restarts(arena, place, start);
	if (start->restarts.count)
		VECTOR_PUSH(arena, guarding->starts, start);
	return start;
}

static struct builder builder_for(const struct guarding *guarding, const struct handler *handler)
{
	return (struct builder){ guarding->translation->arena, handler->location };
}

/* The stack pointer is the same at the jump and where it lands. */
static struct expression *note(struct guarding *guarding, const struct handler *handler,
			       enum expression_kind kind, int64_t slot)
{
	struct reading reading = reading_in_handler(builder_for(guarding, handler), handler);
	struct expression *stack = reading_register(&reading, architecture.stack_pointer);
	if (point_of(handler).is_return)
		stack = reading_offset(&reading, stack, -(int64_t)architecture.return_address_size);
	return build_call_note(&guarding->notes, reading.builder, kind, stack, slot);
}

/* Whether HANDLER has been set off by a call, or by its return. */
static struct expression *is_genuine(struct guarding *guarding, const struct handler *handler,
				     const struct start *start)
{
	if (point_of(handler).is_return)
		return note(guarding, handler, EXPRESSION_IN, start->called_slot);
	return build_unary(builder_for(guarding, handler), OPERATOR_NOT,
			   note(guarding, handler, EXPRESSION_IN, start->restarted_slot));
}

static void guard_handler(struct guarding *guarding, struct handler *handler,
			  const struct start *start)
{
	struct builder builder = builder_for(guarding, handler);
	struct statement *test = build_if(
		builder, build_unary(builder, OPERATOR_NOT, is_genuine(guarding, handler, start)),
		build_statement(builder, STATEMENT_NEXT, NULL), NULL);
	handler->body = build_block(builder, test, handler->body, NULL);
}

static struct handler *add_handler(struct guarding *guarding, const struct start *start,
				   uint64_t address, bool is_return)
{
	struct builder builder = builder_for(guarding, start->model);
	struct code_point point = point_of(start->model);
	point.place.is_entry &= address == point.place.address;
	point.place.address = address;
	point.is_return = is_return;
	struct handler *handler = hidden_handler_at(builder, start->model->site, point);
	VECTOR_PUSH(builder.arena, guarding->translation->handlers, handler);
	return handler;
}

static void leave_note_if(struct guarding *guarding, struct handler *handler,
			  struct expression *condition, int64_t slot)
{
	struct builder builder = builder_for(guarding, handler);
	struct expression *store =
		build_assignment(builder, note(guarding, handler, EXPRESSION_ELEMENT, slot),
				 build_number(builder, 1));
	VECTOR_PUSH(builder.arena, handler->body->statements,
		    build_if(builder, condition,
			     build_statement(builder, STATEMENT_EXPRESSION, store), NULL));
}

static void remove_note(struct guarding *guarding, struct handler *handler, int64_t slot)
{
	struct builder builder = builder_for(guarding, handler);
	VECTOR_PUSH(builder.arena, handler->body->statements,
		    build_statement(builder, STATEMENT_DELETE,
				    note(guarding, handler, EXPRESSION_ELEMENT, slot)));
}

/* The jumps come last, since the first instruction may be one of them. */
static void add_handlers(struct guarding *guarding, const struct start *start)
{
	uint64_t address = point_of(start->model).place.address;
	struct handler *arrival = add_handler(guarding, start, address, false);
	if (start->has_return) {
		leave_note_if(guarding, arrival, is_genuine(guarding, arrival, start),
			      start->called_slot);
		remove_note(guarding, add_handler(guarding, start, address, true),
			    start->called_slot);
	}
	remove_note(guarding, arrival, start->restarted_slot);
	VECTOR_EACH (restart, start->restarts) {
		struct handler *jump = add_handler(guarding, start, restart->address, false);
		struct reading reading = reading_in_handler(builder_for(guarding, jump), jump);
		leave_note_if(guarding, jump, jump_is_taken(reading, restart->condition),
			      start->restarted_slot);
	}
}

void pass_over_restarts(struct translation *translation)
{
	struct guarding guarding = { translation, .notes = { translation, "__restarts", NULL } };
	VECTOR_EACH (handler, translation->handlers) {
		const struct site *site = (*handler)->site;
		if (site->provider != &process_function_provider ||
		    site->event.kind == ATTACH_NEVER || !point_of(*handler).counts_calls)
			continue;
		struct start *start = start_of(&guarding, *handler);
		if (!start->restarts.count)
			continue;
		start->has_return |= site->event.is_return;
		guard_handler(&guarding, *handler, start);
	}
	VECTOR_EACH (start, guarding.starts)
		add_handlers(&guarding, *start);
}
