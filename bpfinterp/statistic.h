/* statistic.h - reading statistics in the layout that a module gives them. */
#ifndef BPFTAP_STATISTIC_H
#define BPFTAP_STATISTIC_H
#include "common/base/buffer.h"
#include "common/module/host_calls.h"
#include "common/module/module.h"

/* EXTRACTOR is one of SORT_BY_VALUE to SORT_BY_VARIANCE.  An empty statistic gives 0. */
bool statistic_offers(const struct statistic_layout *layout, enum sort_order extractor);
int64_t statistic_extract(const struct statistic_layout *layout, const void *value,
			  enum sort_order extractor);

/* Whether GLOBAL is a statistic whose buckets draw_histogram() can draw. */
bool has_histogram(const struct module_global *global);

/* The values that fall into a bucket. */
struct bucket_range {
	int64_t least, most;
};
struct bucket_range bucket_range(const struct histogram_shape *shape, uint32_t bucket);

/* Appends the table, and the blank line that ends it. */
void draw_histogram(const struct histogram_shape *shape, const void *buckets, struct buffer *out);
#endif
