/* Some jumps lead to a probe's instruction without coming to its source: the round of a loop that
 * an inlined function starts with, or a way past a statement that has no code of its own. Each gets
 * a handler that leaves a note.  The probe passes over an arrival that has one, and a last handler
 * removes it. */
#include "translator/providers/code/hidden_handlers.h"

struct bypassing {
	struct translation *translation;
	struct table slots;
	VECTOR(struct handler *) removers, writers;
};

static struct code_point point_of(const struct handler *handler)
{
	return *(const struct code_point *)handler->site->details;
}

static struct builder builder_for(const struct bypassing *bypassing, const struct handler *handler)
{
	return (struct builder){ bypassing->translation->arena, handler->location };
}

/* A signal or an interrupt may come between the jump and its landing, but has another frame. */
static struct expression *on_note(struct bypassing *bypassing, const struct handler *handler,
				  int64_t slot, const char *routine, struct expression *value)
{
	struct reading reading = reading_in_handler(builder_for(bypassing, handler), handler);
	struct expression *frame = reading_frame_address(&reading);
	struct note note = { false, frame ? frame : build_number(reading.builder, 0), slot };
	return build_note_call(reading.builder, routine, note, value, NULL);
}

static struct handler *handler_at(struct bypassing *bypassing, const struct handler *model,
				  uint64_t address)
{
	struct code_point point = point_of(model);
	point.place.is_entry &= address == point.place.address;
	point.place.address = address;
	point.counts_calls = false;
	return hidden_handler_at(builder_for(bypassing, model), model->site, point);
}

static void add_writer(struct bypassing *bypassing, const struct handler *model, uint64_t address,
		       int64_t slot)
{
	struct code_place place = point_of(model).place;
	struct handler *writer = handler_at(bypassing, model, address);
	struct reading reading = reading_in_handler(builder_for(bypassing, writer), writer);
	struct builder builder = reading.builder;
	const struct address_range *range =
		ranges_before(&place.function->unit->functions, address);
	struct instruction last =
		instruction_at(elf_file_code(place.module->file, address, range->end - address), 0);
	/* What does not jump there falls through. */
	if (last.is_jump && last.jump_target != place.address)
		last.condition.is_negated = !last.condition.is_negated;
	struct statement *store = build_statement(
		builder, STATEMENT_EXPRESSION,
		on_note(bypassing, writer, slot, "write_note", build_number(builder, 1)));
	VECTOR_PUSH(builder.arena, writer->body->statements,
		    last.is_jump && last.falls_through
			    ? build_if(builder, jump_is_taken(reading, last.condition), store, NULL)
			    : store);
	VECTOR_PUSH(builder.arena, bypassing->writers, writer);
}

/* Handlers with the same place and the same bypasses share a slot. */
static int64_t slot_for(struct bypassing *bypassing, const struct handler *handler)
{
	struct builder builder = builder_for(bypassing, handler);
	struct code_point point = point_of(handler);
	uint64_t key[] = {
		(uintptr_t)point.place.module, point.place.address, handler->site->event.pid,
		hash_bytes(point.bypasses.items, point.bypasses.count * sizeof(uint64_t))
	};
	void **entry = table_insert(builder.arena, &bypassing->slots, key, sizeof(key));
	if (*entry)
		return *(int64_t *)*entry;
	int64_t slot = new_note_slot(bypassing->translation);
	*entry = arena_copy(builder.arena, &slot, sizeof(slot));
	struct handler *remover = handler_at(bypassing, handler, point.place.address);
	VECTOR_PUSH(builder.arena, remover->body->statements,
		    build_statement(builder, STATEMENT_EXPRESSION,
				    on_note(bypassing, remover, slot, "take_note", NULL)));
	VECTOR_PUSH(builder.arena, bypassing->removers, remover);
	VECTOR_EACH (address, point.bypasses)
		add_writer(bypassing, handler, *address, slot);
	return slot;
}

void pass_over_bypasses(struct translation *translation, const struct provider *provider)
{
	struct bypassing bypassing = { .translation = translation };
	VECTOR_EACH (each, translation->handlers) {
		struct handler *handler = *each;
		if (handler->site->provider != provider || !point_of(handler).bypasses.count)
			continue;
		struct builder builder = builder_for(&bypassing, handler);
		struct statement *test =
			build_if(builder,
				 on_note(&bypassing, handler, slot_for(&bypassing, handler),
					 "has_note", NULL),
				 build_statement(builder, STATEMENT_NEXT, NULL), NULL);
		handler->body = build_block(builder, test, handler->body, NULL);
	}
	/* The writers come last, since a loop may be a single instruction. */
	VECTOR_EACH (remover, bypassing.removers)
		VECTOR_PUSH(translation->arena, translation->handlers, *remover);
	VECTOR_EACH (writer, bypassing.writers)
		VECTOR_PUSH(translation->arena, translation->handlers, *writer);
}
