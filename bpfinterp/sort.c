/* sort.c - puts an array in order, stably and in linear time.
 * Each element gets a 64-bit rank, and a radix sort orders the ranks.  Strings are ranked by eight
 * characters at a time, and each run that still ties is sorted again by the next eight. */
#include "bpfinterp/machine.h"
#include "bpfinterp/statistic.h"
#include "bpfinterp/store_layout.h"
#include "common/module/host_calls.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
	SHORT_RUN = 48
};

struct item {
	uint64_t rank;
	uint32_t element;
};

struct text {
	const char *characters;
	size_t length;
};

struct sorting {
	struct item *spare; /* as many as there are items */
	uint64_t flip;      /* all ones to descend */
	struct text *texts; /* by element */
};

static void sort_short_run(struct item *items, size_t count)
{
	for (size_t next = 1; next < count; next++) {
		struct item item = items[next];
		size_t place = next;
		for (; place && items[place - 1].rank > item.rank; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

static void distribute(const struct item *from, struct item *into, size_t count, unsigned shift)
{
	uint32_t places[256] = { 0 }, total = 0;
	for (size_t index = 0; index < count; index++)
		places[from[index].rank >> shift & 0xff]++;
	for (size_t digit = 0; digit < ARRAY_LENGTH(places); digit++) {
		total += places[digit];
		places[digit] = total - places[digit];
	}
	for (size_t index = 0; index < count; index++)
		into[places[from[index].rank >> shift & 0xff]++] = from[index];
}

static void sort_ranks(struct item *items, struct item *spare, size_t count)
{
	if (count <= SHORT_RUN) {
		sort_short_run(items, count);
		return;
	}
	uint64_t varying = 0;
	for (size_t index = 1; index < count; index++)
		varying |= items[index].rank ^ items[0].rank;

	struct item *from = items, *into = spare;
	for (unsigned shift = 0; shift < 64; shift += 8) {
		if (!(varying >> shift & 0xff))
			continue;
		distribute(from, into, count, shift);
		struct item *sorted = into;
		into = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
}

static uint64_t rank_text(const struct text *text, size_t depth)
{
	uint64_t word = 0;
	size_t left = text->length > depth ? text->length - depth : 0;
	if (left >= sizeof(word))
		memcpy(&word, text->characters + depth, sizeof(word));
	else if (left)
		memcpy(&word, text->characters + depth, left);
	return be64toh(word);
}

/* The items agree in their first DEPTH characters.  A run of more than half of them is left to the
 * loop, which keeps the recursion shallow however long the strings are. */
static void sort_texts(const struct sorting *sorting, struct item *items, size_t count,
		       size_t depth)
{
	for (; count > 1; depth += sizeof(uint64_t)) {
		for (size_t index = 0; index < count; index++)
			items[index].rank =
				rank_text(&sorting->texts[items[index].element], depth) ^
				sorting->flip;
		sort_ranks(items, sorting->spare, count);

		size_t long_start = 0, long_count = 0;
		for (size_t start = 0, end; start < count; start = end) {
			for (end = start + 1; end < count && items[end].rank == items[start].rank;)
				end++;
			if (!((items[start].rank ^ sorting->flip) & 0xff))
				continue; /* these strings have ended */
			if (end - start > count / 2) {
				long_start = start;
				long_count = end - start;
			} else {
				sort_texts(sorting, items + start, end - start,
					   depth + sizeof(uint64_t));
			}
		}
		items += long_start;
		count = long_count;
	}
}

static void sort_by_text(const struct store *store, struct sorting *sorting, struct item *items,
			 size_t offset, size_t size)
{
	const struct reference_service *references =
		store->global->has_references ? *store->references : NULL;
	struct arena *expansions = arena_create();
	struct buffer expansion = { 0 };
	sorting->texts = memory_array(store->used, sizeof(*sorting->texts));
	for (size_t index = 0; index < store->count; index++) {
		struct text *text = &sorting->texts[items[index].element];
		text->characters = (const char *)element_key(store, items[index].element) + offset;
		text->length = strnlen(text->characters, size);
		if (expand_if_referring(references, text->characters, text->length, &expansion)) {
			text->length = expansion.length;
			text->characters = buffer_finish(&expansion, expansions);
		}
	}
	sort_texts(sorting, items, store->count, 0);
	free(sorting->texts);
	buffer_release(&expansion);
	arena_destroy(expansions);
}

/* Sorts by the word at OFFSET in each element or, unless EXTRACTOR is SORT_NONE, by the statistic
 * there. */
static void sort_by_number(const struct store *store, const struct sorting *sorting,
			   struct item *items, size_t offset, enum sort_order extractor)
{
	for (size_t index = 0; index < store->count; index++) {
		const uint8_t *field = element_key(store, items[index].element) + offset;
		int64_t number;
		if (extractor == SORT_NONE)
			memcpy(&number, field, sizeof(number));
		else
			number = statistic_extract(&store->global->statistic, field, extractor);
		items[index].rank = (uint64_t)number ^ (1ULL << 63) ^ sorting->flip;
	}
	sort_ranks(items, sorting->spare, store->count);
}

static bool can_sort(const struct module_global *global, enum sort_order order)
{
	if (order >= SORT_BY_KEY)
		return order - SORT_BY_KEY < global->key_count;
	if (global->type == MODULE_STATISTIC)
		return statistic_offers(&global->statistic, order);
	return order == SORT_BY_VALUE;
}

/* Takes over ELEMENTS, which lists them all. */
static void set_order(struct store *store, uint32_t *elements)
{
	free(store->order);
	store->order = elements;
	store->order_count = store->count;
	store->order_end = store->used;
}

/* FIELD's offset counts from the start of an element. */
static void sort_by_field(struct store *store, struct module_key field, enum sort_order extractor,
			  bool descends)
{
	size_t count = store->count;
	if (count < 2)
		return;

	uint32_t *elements = memory_resize(NULL, count, sizeof(*elements));
	struct item *items = memory_resize(NULL, 2 * count, sizeof(*items));
	struct sorting sorting = { .spare = items + count, .flip = descends ? UINT64_MAX : 0 };
	store_select(store, NULL, 0, elements, count);
	for (size_t index = 0; index < count; index++)
		items[index].element = elements[index];
	if (field.type == MODULE_STRING)
		sort_by_text(store, &sorting, items, field.offset, field.size);
	else
		sort_by_number(store, &sorting, items, field.offset,
			       field.type == MODULE_STATISTIC ? extractor : SORT_NONE);
	for (size_t index = 0; index < count; index++)
		elements[index] = items[index].element;
	free(items);
	set_order(store, elements);
}

bool store_sort(struct store *store, unsigned order)
{
	const struct module_global *global = store->global;
	enum sort_order by = order & ~(unsigned)SORT_DESCENDING;
	if (by == SORT_NONE)
		return true;
	if (!can_sort(global, by))
		return false;
	struct module_key value = { .type = global->type,
				    .offset = (uint32_t)store->value_offset,
				    .size = global->value_size };
	sort_by_field(store, by >= SORT_BY_KEY ? global->keys[by - SORT_BY_KEY] : value, by,
		      order & SORT_DESCENDING);
	store->was_sorted = true;
	return true;
}

void store_sort_by_word(struct store *store, int32_t offset)
{
	struct module_key word = { .type = MODULE_LONG,
				   .offset = (uint32_t)store->value_offset + (uint32_t)offset,
				   .size = 8 };
	sort_by_field(store, word, SORT_NONE, false);
}

bool store_was_sorted(struct store *store)
{
	bool was_sorted = store->was_sorted;
	store->was_sorted = false;
	return was_sorted;
}

static uint64_t stamp_of(const void *value, int32_t offset)
{
	uint64_t stamp;
	memcpy(&stamp, (const char *)value + offset, sizeof(stamp));
	return stamp;
}

void store_follow(struct store *store, const struct store *model, int32_t offset, uint64_t newest)
{
	if (store->count < 2)
		return;
	uint32_t *elements = memory_array(2 * store->count, sizeof(*elements));
	bool *is_placed = memory_array(store->used, sizeof(*is_placed));
	size_t placed = 0;
	const void *key;
	void *value;
	for (size_t cursor = 0;
	     placed < store->count && store_next(model, &cursor, &key, &value);) {
		const uint8_t *ours = store_find(store, key);
		uint64_t stamp = stamp_of(value, offset);
		if (!ours ||
		    (stamp ? stamp_of(ours, offset) != stamp : stamp_of(ours, offset) > newest))
			continue;
		size_t element = (size_t)(ours - store->elements) / store->stride;
		if (!is_placed[element])
			elements[placed++] = (uint32_t)element;
		is_placed[element] = true;
	}
	uint32_t *all = elements + store->count;
	store_select(store, NULL, 0, all, store->count);
	for (size_t index = 0; index < store->count; index++)
		if (!is_placed[all[index]])
			elements[placed++] = all[index];
	free(is_placed);
	set_order(store, elements);
}
