/* json_sink.c - results as one JSON object a line.  doc/results.md describes them. */
#include "bpfinterp/statistic.h"
#include "common/base/json.h"
#include "runtime/output/sink.h"

static void add_value(void *values, const struct message_value *value)
{
	json_array_append_new(values, value->text ? json_of_bytes(value->text, value->length)
						  : json_integer(value->number));
}

/* VALUES are the keys, and then the value or what is shown of a statistic. */
static json_t *describe_global(const struct record *record, json_t *values)
{
	static const char *const extracted[] = { "count", "min", "max", "sum", "avg" };
	json_t *keys = json_array();
	for (uint32_t index = 0; index < record->key_count; index++)
		json_array_append(keys, json_array_get(values, index));
	json_t *value = json_incref(json_array_get(values, record->key_count));
	if (json_array_size(values) != record->key_count + 1) {
		json_decref(value);
		value = json_pack("{si}", "count", 0);
		for (size_t index = 0; index < ARRAY_LENGTH(extracted); index++)
			json_object_set(value, extracted[index],
					json_array_get(values, record->key_count + index));
	}
	return json_pack("{ss so so so}", "type", "global", "name", json_of_text(record->name),
			 "keys", keys, "value", value);
}

static json_t *describe_message(struct sink *sink, const struct record *record)
{
	struct buffer text = { 0 };
	json_t *values = json_array(), *object = NULL;
	if (format_message(sink->module, sink->references, record->message, record->size, &text,
			   &(struct value_receiver){ add_value, values })) {
		sink->is_within_line = !text.length || text.bytes[text.length - 1] != '\n';
		object = record->kind == RECORD_GLOBAL
				 ? describe_global(record, values)
				 : json_pack("{ss so sO}", "type", "printf", "text",
					     json_of_bytes(buffer_text(&text), text.length),
					     "values", values);
	}
	json_decref(values);
	buffer_release(&text);
	return object;
}

static json_t *describe_histogram(const struct record *record)
{
	json_t *buckets = json_array();
	for (uint32_t index = 0; index < record->shape->buckets; index++) {
		json_int_t count;
		memcpy(&count, (const char *)record->buckets + index * sizeof(count),
		       sizeof(count));
		struct bucket_range range = bucket_range(record->shape, index);
		if (count)
			json_array_append_new(
				buckets,
				json_pack("{so* so* sI}", "min",
					  range.least == INT64_MIN ? NULL
								   : json_integer(range.least),
					  "max",
					  range.most == INT64_MAX ? NULL : json_integer(range.most),
					  "count", count));
	}
	return json_pack("{ss so ss so}", "type", "histogram", "name", json_of_text(record->name),
			 "scale", record->shape->kind == HISTOGRAM_LOG ? "log" : "linear",
			 "buckets", buckets);
}

static json_t *describe(struct sink *sink, const struct record *record)
{
	switch (record->kind) {
	case RECORD_PRINT:
	case RECORD_GLOBAL:
		return describe_message(sink, record);
	case RECORD_HISTOGRAM:
		return describe_histogram(record);
	case RECORD_ELEMENT:
		break;
	case RECORD_WARNING:
	case RECORD_ERROR:
		return json_pack("{ss so}", "type",
				 record->kind == RECORD_ERROR ? "error" : "warning", "text",
				 json_of_text(record->text));
	case RECORD_LOSS:
		return json_pack("{ss ss so* sI so}", "type", "loss", "name", record->name, "place",
				 record->place ? json_of_text(record->place) : NULL, "count",
				 (json_int_t)record->count, "text", json_of_text(record->text));
	}
	return NULL;
}

static bool take(struct sink *sink, const struct record *record)
{
	sink->is_within_line = false;
	json_t *object = describe(sink, record);
	if (!object)
		return false;
	append_json(&sink->output->pending, object, 0);
	buffer_append_text(&sink->output->pending, "\n");
	/* The log may speak from within a write, which must not start another. */
	if (record->kind != RECORD_ERROR)
		output_appended(sink->output);
	return true;
}

const struct sink_format json_format = { .name = "json", .take = take, .shows_warnings = true };
