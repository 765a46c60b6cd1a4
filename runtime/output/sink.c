#include "runtime/output/sink.h"

static const struct sink_format *const formats[] = { &text_format, &json_format,
						     &flame_graph_format, &pprof_format };

static const struct sink_format *format_named(const char *name)
{
	for (size_t index = 0; index < ARRAY_LENGTH(formats); index++)
		if (strcmp(formats[index]->name, name) == 0)
			return formats[index];
	return NULL;
}

const char *set_output_format(struct arena *arena, struct run_options *options, const char *name)
{
	options->format = name;
	if (format_named(name))
		return NULL;
	const char *known = formats[0]->name;
	for (size_t index = 1; index < ARRAY_LENGTH(formats); index++)
		known = arena_printf(arena, "%s, %s", known, formats[index]->name);
	return arena_printf(arena, "invalid --format '%s': it must be one of %s", name, known);
}

/* Whoever reads the standard output has seen the record, and may have merged the two streams. */
static bool replaces_log(const struct sink *sink)
{
	return sink->format->shows_warnings && !sink->output->options->output_path;
}

static bool record_log_line(void *data, bool is_error, const char *text)
{
	struct sink *sink = data;
	sink_take(sink, &(struct record){ is_error ? RECORD_ERROR : RECORD_WARNING, .text = text });
	return !is_error && replaces_log(sink);
}

bool sink_check(const struct module *module, const struct run_options *options, struct log *log)
{
	const struct sink_format *format = options->format ? format_named(options->format) : NULL;
	const char *objection =
		format && format->objection ? format->objection(module, options) : NULL;
	return !objection || log_error(log, "--format=%s %s", format->name, objection);
}

void sink_open(struct sink *sink, const struct run_options *options)
{
	sink->format = options->format ? format_named(options->format) : formats[0];
	log_listen(sink->output->log, record_log_line, sink);
	if (sink->format->open)
		sink->format->open(sink);
}

void sink_close(struct sink *sink)
{
	if (!sink->format)
		return;
	log_listen(sink->output->log, NULL, NULL);
	if (sink->format->finish)
		sink->format->finish(sink);
}

void sink_report_loss(struct sink *sink, const struct record *loss)
{
	sink_take(sink, loss);
	output_flush(sink->output);
	if (!replaces_log(sink))
		log_loss(sink->output->log, loss->text);
}
