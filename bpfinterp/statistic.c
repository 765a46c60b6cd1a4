/* statistic.c - merging statistics, and extracting the numbers to sort them by. */
#include "bpfinterp/statistic.h"

#include "bpfinterp/store.h"

#include <string.h>

static uint64_t word_at(const void *value, int32_t offset)
{
	uint64_t word;
	memcpy(&word, (const char *)value + offset, sizeof(word));
	return word;
}

static void set_word(void *value, int32_t offset, uint64_t word)
{
	memcpy((char *)value + offset, &word, sizeof(word));
}

static unsigned __int128 squares_of(const struct statistic_layout *layout, const void *value)
{
	return (unsigned __int128)word_at(value, layout->squares + 8) << 64 |
	       word_at(value, layout->squares);
}

static void merge_sum(void *into, const void *from, int32_t offset)
{
	if (offset != MODULE_NONE)
		set_word(into, offset, word_at(into, offset) + word_at(from, offset));
}

static void merge_extreme(void *into, const void *from, int32_t offset)
{
	if (offset != MODULE_NONE && word_at(from, offset) > word_at(into, offset))
		set_word(into, offset, word_at(from, offset));
}

static void merge_statistic(const struct statistic_layout *layout, void *into, const void *from)
{
	/* In any other case, INTO's estimate stays whole or falls behind the count. */
	if (layout->estimate != MODULE_NONE && word_at(into, layout->count) == 0)
		memcpy((char *)into + layout->estimate, (const char *)from + layout->estimate,
		       sizeof(struct variance_estimate));
	merge_sum(into, from, layout->count);
	merge_sum(into, from, layout->sum);
	merge_extreme(into, from, layout->minimum);
	merge_extreme(into, from, layout->maximum);
	if (layout->squares != MODULE_NONE) {
		unsigned __int128 squares = squares_of(layout, into) + squares_of(layout, from);
		set_word(into, layout->squares, (uint64_t)squares);
		set_word(into, layout->squares + 8, (uint64_t)(squares >> 64));
	}
	if (layout->buckets != MODULE_NONE)
		for (uint32_t bucket = 0; bucket < layout->histogram.buckets; bucket++)
			merge_sum(into, from, layout->buckets + 8 * (int32_t)bucket);
}

void merge_accumulated(const struct module_global *global, void *into, const void *from)
{
	if (global->type == MODULE_STATISTIC)
		merge_statistic(&global->statistic, into, from);
	else
		merge_sum(into, from, 0);
}

bool statistic_offers(const struct statistic_layout *layout, enum sort_order extractor)
{
	switch (extractor) {
	case SORT_BY_VALUE:
		return true;
	case SORT_BY_SUM:
	case SORT_BY_AVERAGE:
		return layout->sum != MODULE_NONE;
	case SORT_BY_MINIMUM:
		return layout->minimum != MODULE_NONE;
	case SORT_BY_MAXIMUM:
		return layout->maximum != MODULE_NONE;
	case SORT_BY_VARIANCE:
		return layout->sum != MODULE_NONE && layout->squares != MODULE_NONE;
	default:
		return false;
	}
}

/* Of an array's element. */
static int64_t variance(const struct statistic_layout *layout, const void *value, int64_t count)
{
	if (count < 2)
		return 0;
	if (layout->estimate != MODULE_NONE) {
		struct variance_estimate estimate;
		memcpy(&estimate, (const char *)value + layout->estimate, sizeof(estimate));
		if (estimate.samples == count)
			return estimate.deviations / (count - 1) >> 2 * layout->estimate_shift;
	}
	int64_t sum = (int64_t)word_at(value, layout->sum);
	unsigned __int128 squares = squares_of(layout, value);
	unsigned __int128 square_of_sum = (unsigned __int128)((__int128)sum * sum);
	return (int64_t)((squares - (square_of_sum + count - 1) / count) / (count - 1));
}

int64_t statistic_extract(const struct statistic_layout *layout, const void *value,
			  enum sort_order extractor)
{
	int64_t count = (int64_t)word_at(value, layout->count);
	if (count <= 0)
		return 0;
	switch (extractor) {
	case SORT_BY_SUM:
		return (int64_t)word_at(value, layout->sum);
	case SORT_BY_MINIMUM:
		return (int64_t)(word_at(value, layout->minimum) ^ STATISTIC_MINIMUM_MASK);
	case SORT_BY_MAXIMUM:
		return (int64_t)(word_at(value, layout->maximum) ^ STATISTIC_MAXIMUM_MASK);
	case SORT_BY_AVERAGE:
		return (int64_t)word_at(value, layout->sum) / count;
	case SORT_BY_VARIANCE:
		return variance(layout, value, count);
	default:
		return count;
	}
}
