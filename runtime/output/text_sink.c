/* text_sink.c - results as SystemTap prints them.  Warnings and losses are left to the log. */
#include "bpfinterp/statistic.h"
#include "runtime/output/sink.h"

static bool take(struct sink *sink, const struct record *record)
{
	struct buffer *pending = &sink->output->pending;
	size_t before = pending->length;
	if (record->kind == RECORD_HISTOGRAM) {
		draw_histogram(record->shape, record->buckets, pending);
		buffer_repeat(pending, '\n', record->has_newline);
	} else if (!record->message) {
		return true;
	} else if (!format_message(sink->module, sink->references, record->message, record->size,
				   pending, NULL)) {
		return false;
	}
	sink->is_within_line =
		pending->length == before || pending->bytes[pending->length - 1] != '\n';
	output_appended(sink->output);
	return true;
}

const struct sink_format text_format = { .name = "text", .take = take };
