/* sink.h - a run's results as records, and the sinks that render them in one format each. */
#ifndef BPFTAP_SINK_H
#define BPFTAP_SINK_H
#include "bpfinterp/message.h"
#include "runtime/output/output.h"

enum record_kind {
	RECORD_PRINT,     /* message, size */
	RECORD_GLOBAL,    /* the same, name, key_count: one element of a global shown at exit */
	RECORD_HISTOGRAM, /* name, shape, buckets, has_newline */
	RECORD_ELEMENT,   /* array, key, value: a part of a profile */
	RECORD_WARNING,   /* text */
	RECORD_ERROR,     /* text */
	RECORD_LOSS,      /* name, place or NULL, count: the total so far, text */
};

struct record {
	enum record_kind kind;
	const void *message;
	size_t size;
	const char *name, *place, *text;
	uint64_t count;
	uint32_t key_count;
	const struct histogram_shape *shape;
	const void *buckets;
	bool has_newline;
	const struct module_global *array;
	const char *key, *value;
};

struct sink {
	const struct sink_format *format;
	struct arena *arena;
	const struct module *module;
	const struct reference_service *references; /* may be NULL */
	struct output *output;
	struct profile *profile; /* of the formats that show one */
	bool is_within_line;     /* the last record ended in the middle of a line of text */
};

struct sink_format {
	const char *name; /* for --format */
	/* These three may be NULL.  The first returns why the run cannot have the format, or NULL.
	 */
	const char *(*objection)(const struct module *module, const struct run_options *options);
	void (*open)(struct sink *sink);
	void (*finish)(struct sink *sink);
	/* False if the record's message does not fit its format. */
	bool (*take)(struct sink *sink, const struct record *record);
	/* Warnings and losses are in the output, so the standard error need not repeat them. */
	bool shows_warnings;
};

extern const struct sink_format text_format, json_format, flame_graph_format, pprof_format;

/* False after an error. */
bool sink_check(const struct module *module, const struct run_options *options, struct log *log);

/* Starts rendering in the format of OPTIONS, and has the log's warnings and errors recorded.  The
 * caller has set all but `format`, and opened the output. */
void sink_open(struct sink *sink, const struct run_options *options);
void sink_close(struct sink *sink);

static inline bool sink_take(struct sink *sink, const struct record *record)
{
	return sink->format->take(sink, record);
}

/* Records a loss, and warns of it. */
void sink_report_loss(struct sink *sink, const struct record *loss);
#endif
