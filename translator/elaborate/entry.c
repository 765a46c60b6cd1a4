/* entry.c - @entry: values that a function's entry saves for its return.
 *
 * Until types are known each value is a hidden scalar global, which a handler at the entry site
 * assigns.  So types, pointees and liveness reach it as they reach any variable, and a value that
 * no live code reads takes its entry handler with it.  Then each becomes a note on the
 * call, which the return handler takes out first thing. */
#include "translator/elaborate/entry.h"
#include "common/base/buffer.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"
#include "translator/providers/notes.h"
#include "translator/tree/print.h"

struct saved_value {
	struct variable *variable;
	struct pointee *pointee;
	const struct unit *reader; /* the return handler, or a function that it calls */
	const char *spelling;      /* NULL if evaluating it again could give something else */
	int64_t slot;              /* 0 unless it is in use */
};

struct unit *entry_unit_for(struct elaborator *elaborator, struct unit *host)
{
	if (!host || host->entry)
		return host ? host->entry : NULL;
	struct site *site = host->handler->site;
	const struct location *location = host->handler->location;
	struct site *entry =
		site->provider->entry_site
			? site->provider->entry_site(query_at(elaborator, site, location))
			: NULL;
	if (!entry)
		return NULL;
	entry->event.optional |= site->event.optional;
	name_site(elaborator, entry, site_property_named(site, "written")->text);
	host->entry = handler_create(elaborator, entry, location);
	host->entry->handler->probe = host->handler->probe;
	return host->entry;
}

static const char *spell_if_repeatable(struct arena *arena, const struct expression *value)
{
	const struct expression *root = value;
	while (root->kind == EXPRESSION_MEMBER)
		root = operand(root, 0);
	if (root->kind != EXPRESSION_TARGET)
		return NULL;
	struct buffer spelling = { 0 };
	print_expression(&spelling, value);
	return buffer_finish(&spelling, arena);
}

static struct saved_value *find_saved(const struct unit *reader, const char *spelling)
{
	return VECTOR_PICK(saved, reader->host->saved,
			   spelling && (*saved)->spelling && (*saved)->reader == reader &&
				   strcmp((*saved)->spelling, spelling) == 0);
}

static struct saved_value *save(struct walk *walk, struct expression *value)
{
	struct builder builder = builder_at(walk->elaborator, value->location);
	struct unit *host = walk->unit->host;
	struct saved_value *saved = ARENA_NEW(builder.arena, struct saved_value);
	saved->reader = walk->unit;
	saved->variable = variable_create(
		builder, arena_printf(builder.arena, "__entry%zu", host->saved.count));
	saved->variable->is_global = true;
	saved->variable->facts->saved = saved;
	saved->variable->facts->is_written = true;
	VECTOR_PUSH(builder.arena, host->saved, saved);
	struct expression *assignment =
		build_assignment(builder, build_variable(builder, saved->variable), value);
	VECTOR_PUSH(builder.arena, host->entry->body->statements,
		    build_statement(builder, STATEMENT_EXPRESSION, assignment));
	return saved;
}

static bool is_made_of_arguments(const struct expression *value)
{
	bool is_argument =
		value->kind == EXPRESSION_INTRINSIC && value->intrinsic->kind == INTRINSIC_ARGUMENT;
	if (!is_argument && value->kind != EXPRESSION_BINARY && value->kind != EXPRESSION_NUMBER)
		return false;
	return !VECTOR_ANY(each, value->operands, !is_made_of_arguments(*each));
}

static bool needs_saving(const struct walk *walk, const struct expression *value)
{
	return value->kind != EXPRESSION_UNRESOLVED && !is_literal(value) && !walk->is_testing &&
	       !(walk->unit->host->handler->site->keeps_arguments && is_made_of_arguments(value));
}

struct pointee *expand_entry(struct walk *walk, struct expression *entry)
{
	struct elaborator *elaborator = walk->elaborator;
	struct expression *value = operand(entry, 0);
	if (site_of(walk) && site_of(walk)->context->verdict == VERDICT_OVERRIDE) {
		*entry = *value;
		return expand_expression(walk, entry);
	}
	struct walk inner = { elaborator, entry_unit_for(elaborator, walk->unit->host),
			      walk->patience, .is_testing = walk->is_testing };
	if (!inner.unit) {
		make_unresolved(elaborator, entry, 0, "@entry is only valid in .return probes");
		return NULL;
	}
	const char *spelling = spell_if_repeatable(elaborator->arena, value);
	struct saved_value *saved = find_saved(walk->unit, spelling);
	if (!saved) {
		struct pointee *pointee = expand_expression(&inner, value);
		walk->waiting += inner.waiting;
		walk->undecided += inner.undecided;
		if (inner.waiting || inner.undecided)
			return NULL;
		/* The value, or the way to find the call's entry, belongs to this mechanism. */
		if (walk->unit->host->handler->site->event.is_return && !walk->is_testing)
			walk->unit->host->handler->site->with_registers = NULL;
		if (!needs_saving(walk, value)) {
			*entry = *value;
			return pointee;
		}
		saved = save(walk, value);
		saved->spelling = spelling;
		saved->pointee = pointee;
	}
	*entry = *build_variable(builder_at(elaborator, entry->location), saved->variable);
	return saved->pointee;
}

struct storage {
	struct elaborator *elaborator;
	struct unit *unit; /* the one being rewritten */
};

/* Calls ROUTINE on SAVED's note, as the unit being rewritten finds it. */
static struct expression *on_note(const struct storage *storage, const struct saved_value *saved,
				  const char *routine, struct expression *value)
{
	struct site *site = storage->unit->host->handler->site;
	struct site_query query = query_at(storage->elaborator, site, saved->variable->location);
	struct expression *call =
		site->provider->call_identity ? site->provider->call_identity(query) : NULL;
	struct note note = { site->context->in_user_space,
			     call ? call : build_number(query.builder, 0), saved->slot };
	return build_note_call(query.builder, routine, note, value, NULL);
}

static bool is_text(const struct saved_value *saved)
{
	return saved->variable->type == TYPE_STRING;
}

static const struct saved_value *saved_in(const struct expression *expression)
{
	return expression->kind == EXPRESSION_VARIABLE ? expression->variable->facts->saved : NULL;
}

static bool replace_with_note(struct expression *expression, void *data)
{
	const struct storage *storage = data;
	const struct saved_value *saved = saved_in(expression);
	if (saved) {
		*expression = *on_note(storage, saved,
				       is_text(saved) ? "read_text_note" : "read_note", NULL);
	} else if (expression->kind == EXPRESSION_ASSIGN &&
		   (saved = saved_in(operand(expression, 0)))) {
		*expression =
			*on_note(storage, saved, is_text(saved) ? "write_text_note" : "write_note",
				 operand(expression, 1));
	}
	return !saved;
}

/* Makes SAVED a local of the return handler, and returns the code that moves the note there. */
static struct statement *build_fetch(const struct storage *storage, const struct saved_value *saved)
{
	struct builder builder = builder_at(storage->elaborator, saved->variable->location);
	saved->variable->is_global = false;
	VECTOR_PUSH(builder.arena, storage->unit->handler->locals, saved->variable);
	struct expression *value =
		on_note(storage, saved, is_text(saved) ? "take_text_note" : "take_note", NULL);
	return build_statement(
		builder, STATEMENT_EXPRESSION,
		build_assignment(builder, build_variable(builder, saved->variable), value));
}

/* NULL if the handler has no use for one.  A call whose entry was not seen to its end, as it began
 * before the script did, has no return either.  A function reads its note in place and leaves it
 * there, for the next call to overwrite. */
static struct statement *build_preamble(const struct storage *storage)
{
	const struct unit *host = storage->unit;
	struct builder builder = builder_at(storage->elaborator, host->handler->location);
	const struct saved_value *last = NULL;
	VECTOR_EACH (saved, host->saved)
		last = (*saved)->slot ? *saved : last;
	if (!last)
		return NULL;
	struct expression *is_missing =
		build_unary(builder, OPERATOR_NOT, on_note(storage, last, "has_note", NULL));
	struct statement *preamble = build_block(
		builder,
		build_if(builder, is_missing, build_statement(builder, STATEMENT_NEXT, NULL), NULL),
		NULL);
	VECTOR_EACH (saved, host->saved)
		if ((*saved)->slot && (*saved)->reader == host)
			VECTOR_PUSH(builder.arena, preamble->statements,
				    build_fetch(storage, *saved));
	return preamble;
}

/* It goes after the guard, but before the probe's condition, which must not leave notes behind. */
static void insert_preamble(const struct storage *storage)
{
	struct statement *preamble = build_preamble(storage);
	struct statement_list *statements = &storage->unit->body->statements;
	if (!preamble)
		return;
	size_t position = statements->count && statements->items[0] == storage->unit->guard;
	VECTOR_PUSH(storage->elaborator->arena, *statements, preamble);
	for (size_t index = statements->count - 1; index > position; index--)
		statements->items[index] = statements->items[index - 1];
	statements->items[position] = preamble;
}

/* Returns whether there are any. */
static bool assign_slots(struct translation *translation)
{
	struct variable_list old = translation->globals;
	translation->globals = (struct variable_list){ 0 };
	VECTOR_EACH (global, old) {
		if ((*global)->facts->saved)
			(*global)->facts->saved->slot = new_note_slot(translation);
		else
			VECTOR_PUSH(translation->arena, translation->globals, *global);
	}
	return translation->globals.count < old.count;
}

void store_entry_values(struct elaborator *elaborator)
{
	if (!assign_slots(elaborator->translation))
		return;
	VECTOR_EACH (unit, elaborator->units) {
		struct storage storage = { elaborator, *unit };
		if ((*unit)->entry)
			insert_preamble(&storage);
		else
			visit_statement((*unit)->body,
					&(struct visitor){ replace_with_note, NULL, &storage });
	}
}
