/* Arrays in the interpreter, against a plain list that does the same things slowly. */
#include "bpfinterp/statistic.h"
#include "bpfinterp/store_layout.h"
#include "common/module/host_calls.h"
#include "testsuite/unit/seeded.h"

#include <stdio.h>
#include <string.h>

enum {
	CAPACITY = 150
};

struct key {
	int64_t number;
	char text[40];
};

struct row {
	struct key key;
	int64_t value;
	unsigned age;
};

struct model {
	struct row rows[CAPACITY];
	size_t count;
	unsigned insertions;
};

static const struct reference_service *const no_references;

static struct module_global array_of_longs(bool wraps)
{
	return (struct module_global){
		.name = "array",
		.type = MODULE_LONG,
		.sharing = SHARING_RESIDENT,
		.value_size = 8,
		.key_count = 2,
		.key_size = sizeof(struct key),
		.keys = { { MODULE_LONG, 0, 8 }, { MODULE_STRING, 8, 40 } },
		.capacity = CAPACITY,
		.wraps = wraps,
		.stamp_offset = MODULE_NONE,
	};
}

static struct key draw_key(uint64_t *seed)
{
	struct key key = { .number = (int64_t)draw_below(seed, 9) - 4 };
	int shared = (int)draw_below(seed, 4) * 8;
	snprintf(key.text, sizeof(key.text), "%.*s%c", shared, "a prefix that many strings share",
		 (char)(draw_below(seed, 8) * 35));
	return key;
}

static struct row *model_find(struct model *model, const void *key)
{
	for (size_t index = 0; index < model->count; index++)
		if (!memcmp(&model->rows[index].key, key, sizeof(struct key)))
			return &model->rows[index];
	return NULL;
}

static void model_delete(struct model *model, struct row *row)
{
	if (row)
		memmove(row, row + 1, (size_t)(model->rows + --model->count - row) * sizeof(*row));
}

static struct row *model_obtain(struct model *model, const struct key *key, bool wraps)
{
	struct row *row = model_find(model, key);
	if (row || (model->count == CAPACITY && !wraps))
		return row;
	if (model->count == CAPACITY) {
		struct row *oldest = model->rows;
		for (row = model->rows; row < model->rows + CAPACITY; row++)
			oldest = row->age < oldest->age ? row : oldest;
		model_delete(model, oldest);
	}
	model->rows[model->count] = (struct row){ *key, 0, model->insertions++ };
	return &model->rows[model->count++];
}

static bool belongs_before(const struct row *row, const struct row *other, unsigned order)
{
	if (order & SORT_DESCENDING)
		return belongs_before(other, row, order & ~SORT_DESCENDING);
	if (order == SORT_BY_VALUE)
		return row->value < other->value;
	return order == SORT_BY_KEY ? row->key.number < other->key.number
				    : strcmp(row->key.text, other->key.text) < 0;
}

static void model_sort(struct model *model, unsigned order)
{
	for (size_t next = 1; next < model->count; next++) {
		for (struct row *row = model->rows + next;
		     row > model->rows && belongs_before(row, row - 1, order); row--) {
			struct row moved = row[0];
			row[0] = row[-1];
			row[-1] = moved;
		}
	}
}

static void change_both(struct store *store, struct model *model, uint64_t *seed)
{
	static const unsigned orders[] = { SORT_BY_VALUE, SORT_BY_KEY, SORT_BY_KEY + 1 };
	struct key key = draw_key(seed);
	unsigned choice = draw_below(seed, 1000);
	if (choice < 750) {
		struct row *row = model_obtain(model, &key, store->global->wraps);
		int64_t *value = store_obtain(store, &key);
		assert_int_equal(!value, !row);
		if (value)
			*value = row->value = choice % 2 ? *value ^ 1 : draw_number(seed);
	} else if (choice < 975) {
		model_delete(model, model_find(model, &key));
		store_delete(store, &key);
	} else if (choice < 995) {
		unsigned order = orders[choice % 3] | (choice % 2 ? SORT_DESCENDING : 0);
		model_sort(model, order);
		assert_true(store_sort(store, order));
	} else if (choice < 999) {
		for (size_t index = model->count; index--;)
			if (model->rows[index].key.number == key.number)
				model_delete(model, &model->rows[index]);
		store_delete_matching(store, &key, 1);
	} else {
		model->count = 0;
		store_clear(store);
	}
}

static void assert_same_order(const struct store *store, const struct model *model)
{
	size_t cursor = 0;
	const void *key;
	void *value;
	assert_int_equal(store_count(store), model->count);
	for (const struct row *row = model->rows; row < model->rows + model->count; row++) {
		assert_true(store_next(store, &cursor, &key, &value));
		assert_memory_equal(key, &row->key, sizeof(row->key));
		assert_int_equal(*(int64_t *)value, row->value);
		assert_ptr_equal(store_find(store, key), value);
	}
	assert_false(store_next(store, &cursor, &key, &value));
}

static void write_back(void *data, const void *key, void *value)
{
	if (!value) {
		assert_non_null(model_find(data, key));
		model_delete(data, model_find(data, key));
		return;
	}
	struct row *row = model_obtain(data, key, false);
	assert_non_null(row);
	row->value = *(int64_t *)value;
}

/* COPY plays the kernel's map, which hears only of the changes. */
static void follow_model(bool wraps)
{
	struct module_global global = array_of_longs(wraps);
	struct store *store = store_create(&global, &no_references);
	struct model model = { 0 }, copy = { 0 };
	uint64_t seed = 1;
	for (int round = 0; round < 400; round++) {
		for (int step = 0; step < 50; step++)
			change_both(store, &model, &seed);
		assert_same_order(store, &model);
		store_flush_changes(store, write_back, &copy);
		assert_int_equal(copy.count, model.count);
		for (const struct row *row = copy.rows; row < copy.rows + copy.count; row++)
			assert_int_equal(*(int64_t *)store_find(store, &row->key), row->value);
	}
	store_destroy(store);
}

static void a_full_array_refuses(void **state)
{
	(void)state;
	follow_model(false);
}

static void a_wrapping_array_drops_its_oldest(void **state)
{
	(void)state;
	follow_model(true);
}

static void statistics_merge_word_by_word(void **state)
{
	(void)state;
	struct module_global global = {
		.type = MODULE_STATISTIC,
		.key_count = 1,
		.statistic = { 0, 8, 16, 24, 32, 48, 64, { .buckets = 2 } },
	};
	uint64_t into[] = { 1, 5, 9, 2, UINT64_MAX, 1, 1, 0, 0 };
	const uint64_t from[] = { 2, (uint64_t)-7, 3, 8, 2, 1, 0, 2, UINT64_MAX };
	const uint64_t merged[] = { 3, (uint64_t)-2, 9, 8, 1, 3, 1, 2, UINT64_MAX };
	merge_accumulated(&global, into, from);
	assert_memory_equal(into, merged, sizeof(merged));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_array_refuses),
		cmocka_unit_test(a_wrapping_array_drops_its_oldest),
		cmocka_unit_test(statistics_merge_word_by_word),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
