/* histogram.c - draws @hist_log and @hist_linear as SystemTap does, character for character. */
#include "bpfinterp/statistic.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	MOST_BUCKETS = 128,
	ZERO_BUCKET = 64, /* of a logarithmic histogram */
	CONTEXT_ROWS = 2, /* empty rows that show beside one that is not */
	BAR_WIDTH = 50,
	NARROWEST_LABEL = 5,
};

struct drawing {
	const struct histogram_shape *shape;
	uint64_t counts[MOST_BUCKETS];
	int last_bucket;
	int first, last; /* the rows shown */
	uint64_t largest;
	int label_width;
};

bool has_histogram(const struct module_global *global)
{
	const struct histogram_shape *shape = &global->statistic.histogram;
	return global->type == MODULE_STATISTIC && global->statistic.buckets != MODULE_NONE &&
	       shape->kind != HISTOGRAM_NONE && shape->buckets >= 3 &&
	       shape->buckets <= MOST_BUCKETS;
}

static int decimal_width(int64_t value)
{
	return snprintf(NULL, 0, "%" PRId64, value);
}

static int64_t log_label(int bucket)
{
	if (bucket == ZERO_BUCKET)
		return 0;
	if (bucket > ZERO_BUCKET)
		return (int64_t)(1ULL << (bucket - ZERO_BUCKET - 1));
	return (int64_t)(UINT64_MAX << (ZERO_BUCKET - 1 - bucket));
}

static int64_t linear_label(const struct histogram_shape *shape, int steps)
{
	return (int64_t)((uint64_t)shape->low + (uint64_t)shape->step * (uint64_t)steps);
}

struct bucket_range bucket_range(const struct histogram_shape *shape, uint32_t bucket)
{
	int index = (int)bucket;
	bool is_first = bucket == 0, is_last = bucket == shape->buckets - 1;
	if (shape->kind != HISTOGRAM_LOG)
		return (struct bucket_range){
			is_first ? INT64_MIN : linear_label(shape, index - 1),
			is_last ? INT64_MAX : (int64_t)((uint64_t)linear_label(shape, index) - 1)
		};
	/* A label is the value that is nearest to zero. */
	if (index < ZERO_BUCKET)
		return (struct bucket_range){ is_first ? INT64_MIN : log_label(index - 1) + 1,
					      log_label(index) };
	return (struct bucket_range){ log_label(index),
				      is_last ? INT64_MAX : log_label(index + 1) - 1 };
}

static void choose_rows(struct drawing *drawing)
{
	bool is_log = drawing->shape->kind == HISTOGRAM_LOG;
	int first = 0, last = drawing->last_bucket;
	while (first < last && !drawing->counts[first])
		first++;
	while (last > first && !drawing->counts[last])
		last--;

	/* The rows for underflow and overflow are never mere context. */
	int lowest = !is_log ? 1 : first >= ZERO_BUCKET ? ZERO_BUCKET : 0;
	int highest = drawing->last_bucket - !is_log;
	for (int row = 0; row < CONTEXT_ROWS; row++) {
		first -= first > lowest;
		last += last < highest;
	}
	drawing->first = first;
	drawing->last = last;
}

static void measure(struct drawing *drawing)
{
	const struct histogram_shape *shape = drawing->shape;
	int low, high;
	if (shape->kind == HISTOGRAM_LOG) {
		low = decimal_width(log_label(drawing->first));
		high = decimal_width(log_label(drawing->last));
	} else {
		low = decimal_width(shape->low) + (drawing->first == 0);
		high = decimal_width(linear_label(shape, drawing->last)) +
		       (drawing->last == drawing->last_bucket);
	}
	int width = MAX(low, high);
	drawing->label_width = MAX(width, NARROWEST_LABEL);

	for (int bucket = drawing->first; bucket <= drawing->last; bucket++)
		drawing->largest = MAX(drawing->largest, drawing->counts[bucket]);
}

static bool is_shown(const struct drawing *drawing, int bucket)
{
	for (int near = bucket - CONTEXT_ROWS; near <= bucket + CONTEXT_ROWS; near++)
		if (near >= 0 && near <= drawing->last_bucket && drawing->counts[near])
			return true;
	return false;
}

static void draw_row(const struct drawing *drawing, int bucket, struct buffer *out)
{
	const struct histogram_shape *shape = drawing->shape;
	char label[24];
	if (shape->kind == HISTOGRAM_LOG)
		snprintf(label, sizeof(label), "%" PRId64, log_label(bucket));
	else if (bucket == 0)
		snprintf(label, sizeof(label), "<%" PRId64, shape->low);
	else if (bucket == drawing->last_bucket)
		snprintf(label, sizeof(label), ">%" PRId64, linear_label(shape, bucket - 2));
	else
		snprintf(label, sizeof(label), "%" PRId64, linear_label(shape, bucket - 1));

	uint64_t scale = (drawing->largest - 1) / BAR_WIDTH + 1;
	int bar = (int)(drawing->counts[bucket] / scale);
	int count_width = BAR_WIDTH + 1 + decimal_width((int64_t)drawing->largest) - bar;
	buffer_printf(out, "%*s |", drawing->label_width, label);
	buffer_repeat(out, '@', (size_t)bar);
	buffer_printf(out, "%*" PRIu64 "\n", count_width, drawing->counts[bucket]);
}

void draw_histogram(const struct histogram_shape *shape, const void *buckets, struct buffer *out)
{
	struct drawing drawing = { .shape = shape, .last_bucket = (int)shape->buckets - 1 };
	memcpy(drawing.counts, buckets, shape->buckets * sizeof(uint64_t));
	choose_rows(&drawing);
	measure(&drawing);

	buffer_printf(out, "%*s |", drawing.label_width, "value");
	buffer_repeat(out, '-', BAR_WIDTH);
	buffer_append_text(out, " count\n");
	for (int bucket = drawing.first; drawing.largest && bucket <= drawing.last; bucket++) {
		if (is_shown(&drawing, bucket))
			draw_row(&drawing, bucket, out);
		else if (is_shown(&drawing, bucket - 1))
			buffer_printf(out, "%*s ~\n", drawing.label_width, "");
	}
	buffer_append_text(out, "\n");
}
