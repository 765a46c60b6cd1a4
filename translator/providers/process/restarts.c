/* One call, one event: also where a function jumps back to the place of its probe.  That happens
 * when its first instruction heads a loop, and in Go whenever the stack has had to grow.
 *
 * Each such jump gets a handler, which leaves a note if the jump is about to be taken.  Handlers on
 * the call pass over an arrival that has a note, and a last one removes it. */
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
	int64_t slot;
};

struct guarding {
	struct translation *translation;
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
		if (dwarf_frame_rule(place.module, code.address + block).has_frame)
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

bool jump_restarts(struct code_place start, uint64_t jump)
{
	struct start found = { 0 };
	find_restarts(start.module->arena, start, &found);
	return VECTOR_ANY(restart, found.restarts, restart->address == jump);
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
	start->slot = new_note_slot(guarding->translation);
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
static struct expression *on_note(const struct guarding *guarding, const struct handler *handler,
				  const struct start *start, const char *routine,
				  struct expression *value)
{
	struct reading reading = reading_in_handler(builder_for(guarding, handler), handler);
	struct site_query query = { guarding->translation, handler->site, reading.builder };
	struct expression *stack = reading_register(&reading, architecture.stack_pointer);
	return build_note_call(reading.builder, routine,
			       (struct note){ true, lasting_frame(query, stack), start->slot },
			       value, NULL);
}

static void guard_handler(struct guarding *guarding, struct handler *handler,
			  const struct start *start)
{
	struct builder builder = builder_for(guarding, handler);
	struct statement *test =
		build_if(builder, on_note(guarding, handler, start, "has_note", NULL),
			 build_statement(builder, STATEMENT_NEXT, NULL), NULL);
	handler->body = build_block(builder, test, handler->body, NULL);
}

static struct handler *add_handler(struct guarding *guarding, const struct start *start,
				   uint64_t address)
{
	struct builder builder = builder_for(guarding, start->model);
	struct code_point point = point_of(start->model);
	point.place.is_entry &= address == point.place.address;
	point.place.address = address;
	struct handler *handler = hidden_handler_at(builder, start->model->site, point);
	VECTOR_PUSH(builder.arena, guarding->translation->handlers, handler);
	return handler;
}

/* The jumps come last, since the first instruction may be one of them. */
static void add_handlers(struct guarding *guarding, const struct start *start)
{
	struct builder builder = builder_for(guarding, start->model);
	struct handler *arrival =
		add_handler(guarding, start, point_of(start->model).place.address);
	VECTOR_PUSH(builder.arena, arrival->body->statements,
		    build_statement(builder, STATEMENT_EXPRESSION,
				    on_note(guarding, arrival, start, "take_note", NULL)));
	VECTOR_EACH (restart, start->restarts) {
		struct handler *jump = add_handler(guarding, start, restart->address);
		struct expression *store =
			on_note(guarding, jump, start, "write_note", build_number(builder, 1));
		VECTOR_PUSH(builder.arena, jump->body->statements,
			    build_if(builder,
				     jump_is_taken(reading_in_handler(builder, jump),
						   restart->condition),
				     build_statement(builder, STATEMENT_EXPRESSION, store), NULL));
	}
}

void pass_over_restarts(struct translation *translation)
{
	struct guarding guarding = { .translation = translation };
	VECTOR_EACH (handler, translation->handlers) {
		const struct site *site = (*handler)->site;
		if (!attachment_is(site->event.kind, TRAIT_IN_USER_FILE) || site->returns ||
		    !point_of(*handler).counts_calls)
			continue;
		struct start *start = start_of(&guarding, *handler);
		if (start->restarts.count)
			guard_handler(&guarding, *handler, start);
	}
	VECTOR_EACH (start, guarding.starts)
		add_handlers(&guarding, *start);
}
