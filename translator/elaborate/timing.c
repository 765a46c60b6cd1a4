/* timing.c - -t: each handler records how long it took, and the last `end` probes report that.
 * It is all script code, so the counts are as exact as any other statistic's. */
#include "translator/elaborate/timing.h"
#include "translator/elaborate/display.h"
#include "translator/elaborate/names.h"

/* Keeps each reporting handler far below MAXACTION. */
enum {
	LINES_PER_HANDLER = 200
};

struct timed_handler {
	struct builder builder;
	struct variable *times; /* a statistic for each handler */
	struct variable *start;
	int64_t index;
	const struct statement *guard;
};

static struct expression *build_times(const struct timed_handler *timed)
{
	struct expression *element =
		build_expression(timed->builder, EXPRESSION_ELEMENT, TYPE_STATISTIC,
				 build_number(timed->builder, timed->index), NULL);
	element->text = timed->times->name;
	element->variable = timed->times;
	return element;
}

static struct statement *build_record(const struct timed_handler *timed)
{
	struct builder builder = timed->builder;
	struct expression *elapsed = build_binary(builder, OPERATOR_SUBTRACT,
						  build_intrinsic(builder, "monotonic_time", NULL),
						  build_variable(builder, timed->start));
	struct expression *record = build_expression(builder, EXPRESSION_ASSIGN, TYPE_LONG,
						     build_times(timed), elapsed, NULL);
	record->operation = OPERATOR_ACCUMULATE;
	return build_statement(builder, STATEMENT_EXPRESSION, record);
}

static bool record_before_next(struct statement *statement, void *data)
{
	const struct timed_handler *timed = data;
	if (statement->kind != STATEMENT_NEXT)
		return statement != timed->guard;
	*statement = *build_block(timed->builder, build_record(timed),
				  build_statement(timed->builder, STATEMENT_NEXT, NULL), NULL);
	return false;
}

/* What the guard turns away is no hit. */
static void add_stopwatch(struct timed_handler *timed, struct unit *unit)
{
	struct builder builder = timed->builder;
	timed->guard = unit->guard;
	timed->start = variable_create(builder, "__probe_start");
	timed->start->type = TYPE_LONG;
	VECTOR_PUSH(builder.arena, unit->handler->locals, timed->start);
	visit_statement(unit->body, &(struct visitor){ NULL, record_before_next, timed });

	struct statement_list old = unit->body->statements;
	struct statement_list *statements = &unit->body->statements;
	*statements = (struct statement_list){ 0 };
	size_t guards = old.count && old.items[0] == unit->guard;
	if (guards)
		VECTOR_PUSH(builder.arena, *statements, unit->guard);
	VECTOR_PUSH(builder.arena, *statements,
		    build_statement(
			    builder, STATEMENT_EXPRESSION,
			    build_assignment(builder, build_variable(builder, timed->start),
					     build_intrinsic(builder, "monotonic_time", NULL))));
	for (size_t index = guards; index < old.count; index++)
		VECTOR_PUSH(builder.arena, *statements, old.items[index]);
	VECTOR_PUSH(builder.arena, *statements, build_record(timed));
}

static struct statement *build_print(struct builder builder, const char *format)
{
	struct expression *print = build_expression(builder, EXPRESSION_PRINT, TYPE_VOID, NULL);
	print->text = format;
	return build_statement(builder, STATEMENT_EXPRESSION, print);
}

static struct statement *build_report(const struct timed_handler *timed,
				      const struct handler *handler)
{
	static const enum extractor shown[] = { EXTRACT_COUNT, EXTRACT_MINIMUM, EXTRACT_AVERAGE,
						EXTRACT_MAXIMUM };
	struct builder builder = timed->builder;
	struct arena *arena = builder.arena;
	const struct location *place = handler->location;
	struct statement *line = build_print(
		builder, "%s, hits: %d, nsecs: %dmin/%davg/%dmax, from: %s, index: %d\n");
	struct expression_list *operands = &line->expression->operands;
	VECTOR_PUSH(arena, *operands,
		    build_string(builder,
				 arena_printf(arena, "%s, (%s:%u:%u)", handler->site->point,
					      place->source->name, place->line, place->column)));
	for (size_t index = 0; index < ARRAY_LENGTH(shown); index++)
		VECTOR_PUSH(arena, *operands,
			    build_extract(builder, shown[index], build_times(timed)));
	VECTOR_PUSH(arena, *operands,
		    build_string(builder, site_property_named(handler->site, "written")->text));
	VECTOR_PUSH(arena, *operands, build_number(builder, timed->index));
	return build_if(builder, build_extract(builder, EXTRACT_COUNT, build_times(timed)), line,
			NULL);
}

static struct variable *declare_times(struct elaborator *elaborator, struct builder builder,
				      size_t count)
{
	struct variable *times = variable_create(builder, "__probe_times");
	times->type = TYPE_STATISTIC;
	times->is_global = times->is_private = true;
	times->declared_size = (int64_t)count;
	times->key_count = 1;
	times->key_types[0] = TYPE_LONG;
	VECTOR_PUSH(builder.arena, elaborator->translation->globals, times);
	return times;
}

void time_handlers(struct elaborator *elaborator, size_t count)
{
	struct timed_handler timed = { 0 };
	struct handler *report = NULL;
	for (size_t index = 0; index < count; index++) {
		struct unit *unit = elaborator->handlers.items[index];
		if (!unit->is_live || !unit->probe)
			continue;
		struct builder builder = builder_at(elaborator, unit->probe->location);
		timed.builder = builder;
		if (timed.index % LINES_PER_HANDLER == 0)
			report = add_end_handler(elaborator, builder, INT64_MAX);
		if (!timed.times) {
			timed.times = declare_times(elaborator, builder, count);
			VECTOR_PUSH(builder.arena, report->body->statements,
				    build_print(builder, "----- probe hit report: \n"));
		}
		add_stopwatch(&timed, unit);
		VECTOR_PUSH(builder.arena, report->body->statements,
			    build_report(&timed, unit->handler));
		timed.index++;
	}
}
