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

static __int128 sum_of(const struct statistic_layout *layout, const void *value)
{
	if (layout->sum == MODULE_NONE)
		return 0;
	uint64_t low = word_at(value, layout->sum);
	if (!layout->sum_high)
		return (int64_t)low;
	return (__int128)((unsigned __int128)word_at(value, layout->sum_high) << 64 | low);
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
	merge_sum(into, from, layout->count);
	if (layout->sum_high)
		set_word(into, layout->sum_high,
			 (uint64_t)(((unsigned __int128)sum_of(layout, into) +
				     (unsigned __int128)sum_of(layout, from)) >>
				    64));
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

/* As in common/routines/system/variance.c. */
static int64_t variance(const struct statistic_layout *layout, const void *value, int64_t count)
{
	if (count < 2)
		return 0;
	__int128 signed_sum = sum_of(layout, value);
	unsigned __int128 sum =
		signed_sum < 0 ? -(unsigned __int128)signed_sum : (unsigned __int128)signed_sum;
	unsigned __int128 mean = sum / count, rest = sum % count;
	unsigned __int128 squares = squares_of(layout, value) - mean * (sum + rest);
	return (int64_t)((squares - (rest * rest + count - 1) / count) / (count - 1));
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
