/* display.c - printing, at the end, the script's globals that it writes and never reads. */
#include "translator/elaborate/display.h"
#include "common/base/buffer.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/points.h"

struct expression *build_extract(struct builder builder, enum extractor extractor,
				 const struct expression *statistic)
{
	struct expression *extract =
		build_expression(builder, EXPRESSION_EXTRACT, TYPE_LONG,
				 copy_expression(builder.arena, statistic), NULL);
	extract->extractor = extractor;
	extract->number = -1;
	return extract;
}

/* Returns a print of PLACE's name and keys, and then of TAIL, whose arguments the caller adds. */
static struct statement *build_line(struct builder builder, const struct expression *place,
				    const char *tail)
{
	struct expression *print = build_expression(builder, EXPRESSION_PRINT, TYPE_VOID, NULL);
	struct buffer format = { 0 };
	buffer_append_text(&format, place->text);
	VECTOR_EACH (key, place->operands) {
		buffer_append_text(&format, print->operands.count ? "," : "[");
		buffer_append_text(&format, (*key)->type == TYPE_STRING ? "\"%s\"" : "%d");
		VECTOR_PUSH(builder.arena, print->operands, copy_expression(builder.arena, *key));
	}
	buffer_printf(&format, "%s%s\n", place->operands.count ? "]" : "", tail);
	print->print.shown = place->variable;
	print->text = buffer_finish(&format, builder.arena);
	return build_statement(builder, STATEMENT_EXPRESSION, print);
}

static struct statement *display_statistic(struct builder builder, const struct expression *place,
					   bool in_hexadecimal)
{
	static const enum extractor shown[] = { EXTRACT_COUNT, EXTRACT_MINIMUM, EXTRACT_MAXIMUM,
						EXTRACT_SUM, EXTRACT_AVERAGE };
	struct statement *line =
		build_line(builder, place,
			   in_hexadecimal ? " @count=%#x @min=%#x @max=%#x @sum=%#x @avg=%#x"
					  : " @count=%d @min=%d @max=%d @sum=%d @avg=%d");
	for (size_t index = 0; index < ARRAY_LENGTH(shown); index++)
		VECTOR_PUSH(builder.arena, line->expression->operands,
			    build_extract(builder, shown[index], place));
	if (place->operands.count)
		return line;
	return build_if(builder, build_extract(builder, EXTRACT_COUNT, place), line,
			build_line(builder, place, " @count=0x0"));
}

static struct statement *display_place(struct builder builder, struct expression *place,
				       const struct settings *settings)
{
	if (place->type == TYPE_STATISTIC)
		return display_statistic(builder, place, is_before(settings, "1.4"));
	const char *tail = "=%d";
	if (place->type == TYPE_STRING)
		tail = "=\"%s\"";
	else if (place->variable->facts->pointee.type)
		tail = "=%#x";
	struct statement *line = build_line(builder, place, tail);
	VECTOR_PUSH(builder.arena, line->expression->operands, place);
	return line;
}

static struct statement *display_global(struct builder builder, struct handler *handler,
					struct variable *global, const struct settings *settings)
{
	struct expression *place = build_variable(builder, global);
	if (!global->key_count)
		return display_place(builder, place, settings);
	struct statement *foreach =
		build_statement(builder, STATEMENT_FOREACH, build_variable(builder, global));
	foreach->loop = ARENA_NEW(builder.arena, struct foreach_loop);
	foreach->loop->sort_direction = -1;
	place->kind = EXPRESSION_ELEMENT;
	for (unsigned index = 0; index < global->key_count; index++) {
		struct variable *key = variable_create(
			builder, arena_printf(builder.arena, "__key%zu", handler->locals.count));
		key->type = global->key_types[index];
		VECTOR_PUSH(builder.arena, handler->locals, key);
		VECTOR_PUSH(builder.arena, foreach->loop->keys, build_variable(builder, key));
		VECTOR_PUSH(builder.arena, place->operands, build_variable(builder, key));
	}
	foreach->body = display_place(builder, place, settings);
	return foreach;
}

struct handler *add_end_handler(struct elaborator *elaborator, struct builder builder,
				int64_t order)
{
	struct probe *probe = build_sequenced_probe(builder, "end", order);
	struct match_list matches = match_probe(elaborator, probe, false);
	struct unit *unit = add_handler(elaborator, probe, &matches.items[0]);
	unit->is_live = true;
	return unit->handler;
}

void display_unread_globals(struct elaborator *elaborator)
{
	struct handler *handler = NULL;
	VECTOR_EACH (script, elaborator->translation->scripts)
		VECTOR_EACH (global, (*script)->globals) {
			const struct variable_facts *facts = (*global)->facts;
			if (!facts->is_listed || !facts->is_written || facts->is_read)
				continue;
			struct builder builder = builder_at(elaborator, (*global)->location);
			if (!handler)
				handler = add_end_handler(elaborator, builder, 0);
			VECTOR_PUSH(
				builder.arena, handler->body->statements,
				display_global(builder, handler, *global, elaborator->settings));
		}
}
