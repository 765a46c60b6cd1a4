/* Telling apart the unfinished calls of one function that share a frame.  A function that ends in a
 * jump hands its frame on, and may be jumped to again before anything returns.  For such a
 * function, handlers count the calls that are open in each frame, and @entry is kept by that number
 * too. */
#include "translator/architectures/machine_code.h"
#include "translator/providers/code/hidden_handlers.h"
#include "translator/providers/process/uprobe.h"

enum {
	COUNT_SHIFT = 48 /* above the address of a frame */
};

struct chained_function {
	bool has_tail_call;
	struct site *model;
	struct code_point entry;
	const struct location *location;
	int64_t slot;
};

struct chains {
	struct call_notes open_calls;
	struct table by_entry;
	VECTOR(struct chained_function *) functions; /* those with tail calls */
};

TRANSLATION_STATE(struct chains *, known_chains);

static struct chains *chains_of(struct translation *translation)
{
	struct chains **entry = known_chains(translation);
	if (!*entry) {
		struct chains chains = { .open_calls = { translation, "__open_calls", NULL } };
		*entry = arena_copy(translation->arena, &chains, sizeof(chains));
	}
	return *entry;
}

/* A jump through a pointer may be one, and so may one to the start. */
static bool may_make_tail_call(struct code code)
{
	struct instruction each;
	for (uint64_t offset = 0; (each = instruction_at(code, offset)).size; offset += each.size)
		if (each.is_jump && (each.jump_target <= code.address ||
				     each.jump_target >= code.address + code.size))
			return true;
	return false;
}

static const struct chained_function *function_at(struct site_query query, struct chains *chains)
{
	struct arena *arena = query.builder.arena;
	struct code_point point = *(const struct code_point *)query.site->details;
	if (!point.place.is_entry)
		point.place.address = point.place.function->entry;
	point.place.is_entry = true;
	uint64_t key[] = { (uintptr_t)point.place.module, point.place.address,
			   query.site->event.pid };
	void **entry = table_insert(arena, &chains->by_entry, key, sizeof(key));
	if (*entry)
		return *entry;
	struct chained_function *function = *entry = ARENA_NEW(arena, struct chained_function);
	*function = (struct chained_function){ may_make_tail_call(code_around(point.place)),
					       query.site, point, query.builder.location,
					       (int64_t)chains->functions.count };
	if (function->has_tail_call)
		VECTOR_PUSH(arena, chains->functions, function);
	return function;
}

static struct expression *open_calls(struct site_query query,
				     const struct chained_function *function)
{
	return build_call_note(&chains_of(query.translation)->open_calls, query.builder,
			       EXPRESSION_ELEMENT, code_site_call_identity(query), function->slot);
}

struct expression *chained_call_identity(struct site_query query)
{
	struct builder builder = query.builder;
	const struct code_point *point = query.site->details;
	const struct chained_function *function = function_at(query, chains_of(query.translation));
	if (!function->has_tail_call)
		return code_site_call_identity(query);
	/* At the first instruction, this call has yet to be counted. */
	struct expression *count =
		build_binary(builder, OPERATOR_ADD, open_calls(query, function),
			     build_number(builder, point->place.is_entry && !point->is_return));
	return build_binary(builder, OPERATOR_ADD, code_site_call_identity(query),
			    build_binary(builder, OPERATOR_SHIFT_LEFT, count,
					 build_number(builder, COUNT_SHIFT)));
}

/* A return whose call was not seen leaves the count at nothing. */
static void add_counter(struct translation *translation, const struct chained_function *function,
			bool is_return)
{
	struct builder builder = { translation->arena, function->location };
	struct code_point point = function->entry;
	point.is_return = is_return;
	struct handler *handler = hidden_handler_at(builder, function->model, point);
	struct site_query query = { translation, handler->site, builder };
	struct expression *count = build_binary(builder, OPERATOR_ADD, open_calls(query, function),
						build_number(builder, is_return ? -1 : 1));
	struct statement *update =
		build_statement(builder, STATEMENT_EXPRESSION,
				build_assignment(builder, open_calls(query, function), count));
	if (is_return)
		update = build_if(
			builder,
			build_binary(builder, OPERATOR_GREATER, open_calls(query, function),
				     build_number(builder, 1)),
			update,
			build_statement(builder, STATEMENT_DELETE, open_calls(query, function)));
	VECTOR_PUSH(builder.arena, handler->body->statements, update);
	VECTOR_PUSH(builder.arena, translation->handlers, handler);
}

void count_chained_calls(struct translation *translation)
{
	VECTOR_EACH (function, chains_of(translation)->functions) {
		add_counter(translation, *function, false);
		add_counter(translation, *function, true);
	}
}
