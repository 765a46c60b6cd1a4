#include "translator/providers/notes.h"

#include "translator/providers/provider.h"

TRANSLATION_STATE(int64_t, last_slot);

int64_t new_note_slot(struct translation *translation)
{
	return ++*last_slot(translation);
}

struct expression *build_note_call(struct builder builder, const char *routine, struct note note,
				   struct expression *first, struct expression *second)
{
	return build_intrinsic(
		builder, routine,
		build_intrinsic(builder, note.is_shared ? "process_id" : "task", NULL),
		copy_expression(builder.arena, note.call), build_number(builder, note.slot), first,
		second, NULL);
}

struct survey {
	const struct location *writer;
	bool has_shared;
};

static bool find_writer(struct expression *expression, void *data)
{
	struct survey *survey = data;
	if (expression->kind != EXPRESSION_INTRINSIC ||
	    !(expression->intrinsic->flags & ROUTINE_LEAVES_NOTE))
		return true;
	const struct expression *owner = expression->operands.items[0];
	survey->writer = expression->location;
	survey->has_shared |= owner->kind == EXPRESSION_INTRINSIC &&
			      owner->intrinsic->kind == INTRINSIC_PROCESS_ID;
	return true;
}

/* The last of the tracepoint's WORDS is the task that ROUTINE is about. */
static void add_keeper(struct translation *translation, const struct location *location,
		       const char *tracepoint, unsigned words, const char *routine)
{
	static const struct probe_context context = { .program_type =
							      BPF_PROG_TYPE_RAW_TRACEPOINT };
	static const struct provider provider;
	struct builder builder = { translation->arena, location };
	struct site *site = ARENA_NEW(builder.arena, struct site);
	*site = (struct site){
		.provider = &provider,
		.context = &context,
		.point = arena_printf(builder.arena, "kernel.trace(\"%s\")", tracepoint),
		.event = { .kind = ATTACH_RAW_TRACEPOINT, .name = tracepoint },
		.selector = EVERY_SELECTOR,
		.context_words = words,
	};
	site_set_text(builder.arena, site, "written", site->point);
	struct expression *task = build_numbered(builder, "context_word", words - 1);
	struct handler *handler = ARENA_NEW(builder.arena, struct handler);
	*handler = (struct handler){
		.location = location,
		.site = site,
		.body = build_block(builder,
				    build_statement(builder, STATEMENT_EXPRESSION,
						    build_intrinsic(builder, routine, task, NULL)),
				    NULL),
	};
	VECTOR_PUSH(builder.arena, translation->handlers, handler);
}

void add_note_keepers(struct translation *translation)
{
	struct survey survey = { 0 };
	const struct visitor visitor = { .expression = find_writer, .data = &survey };
	VECTOR_EACH (handler, translation->handlers)
		visit_statement((*handler)->body, &visitor);
	VECTOR_EACH (function, translation->functions)
		visit_statement((*function)->body, &visitor);
	if (survey.writer)
		add_keeper(translation, survey.writer, "sched_process_free", 1, "forget_notes");
	if (survey.has_shared)
		add_keeper(translation, survey.writer, "sched_wakeup_new", 1, "bequeath_notes");
}
