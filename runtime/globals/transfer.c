#include "runtime/globals/transfer.h"

#include "runtime/globals/rosters.h"
#include "runtime/stacks/references.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum {
	PREFETCH_DISTANCE = 8
};

/* Returns NULL if no kernel program uses the map. */
static const struct map *map_of(const struct shared_globals *shared,
				const struct module_global *global, unsigned generation)
{
	int32_t index = global->maps[generation];
	if (index == MODULE_NONE || shared->maps->descriptors[index] < 0)
		return NULL;
	return &shared->maps->items[index];
}

static struct store *store_of(const struct shared_globals *shared,
			      const struct module_global *global)
{
	return interpreter_array(shared->interpreter,
				 (uint32_t)(global - shared->maps->module->globals.items));
}

static void check(struct shared_globals *shared, const struct module_global *global, int error)
{
	if (error == E2BIG)
		shared->overflow(shared->data, global);
	else if (error)
		log_kernel_error(shared->log, error, "reach global '%s' in the kernel",
				 global->name);
}

static bool shares_slab(const struct module_global *global, const struct module_global *other)
{
	return other->sharing == SHARING_ACCUMULATED && !other->key_count &&
	       other->maps[0] == global->maps[0];
}

void transfer_merge_slab(struct shared_globals *shared, const struct module_global *global,
			 unsigned generation)
{
	const struct module *module = shared->maps->module;
	const struct map *slab = map_of(shared, global, 0);
	const struct module_global *first = module->globals.items;
	while (first < global && !shares_slab(global, first))
		first++;
	if (!slab || first != global)
		return;

	uint8_t *values = memory_array(slab->copies, map_stride(slab));
	uint8_t *scalars = interpreter_globals(shared->interpreter);
	check(shared, global, -bpf_map_lookup_elem(slab->descriptor, &generation, values));
	VECTOR_EACH (member, module->globals)
		for (size_t copy = 0; shares_slab(global, member) && copy < slab->copies; copy++)
			merge_accumulated(member, scalars + member->offset,
					  values + copy * map_stride(slab) + member->slab_offset);
	memset(values, 0, slab->copies * map_stride(slab));
	check(shared, global, -bpf_map_update_elem(slab->descriptor, &generation, values, BPF_ANY));
	free(values);
}

struct stamped {
	uint64_t stamp;
	size_t index;
};

/* A radix sort, which takes over ITEMS.  Stamps are dense, so few of their digits differ. */
static struct stamped *sort_by_stamp(struct stamped *items, size_t count)
{
	uint64_t differing = 0;
	for (size_t index = 0; index < count; index++)
		differing |= items[index].stamp ^ items[0].stamp;
	struct stamped *spare = memory_array(count + 1, sizeof(*spare));
	for (unsigned shift = 0; shift < 64 && differing >> shift; shift += CHAR_BIT) {
		size_t starts[UCHAR_MAX + 2] = { 0 };
		for (size_t index = 0; index < count; index++)
			starts[(uint8_t)(items[index].stamp >> shift) + 1]++;
		for (size_t digit = 0; digit <= UCHAR_MAX; digit++)
			starts[digit + 1] += starts[digit];
		for (size_t index = 0; index < count; index++)
			spare[starts[(uint8_t)(items[index].stamp >> shift)]++] = items[index];
		struct stamped *sorted = spare;
		spare = items;
		items = sorted;
	}
	free(spare);
	return items;
}

static char *value_at(const struct map *map, const struct elements *elements, size_t index,
		      size_t copy)
{
	return elements->values.bytes + (index * map->copies + copy) * map_stride(map);
}

/* Only the CPU that inserted an element has stamped its copy. */
static struct stamped *order_of_insertion(const struct module_global *global, const struct map *map,
					  const struct elements *elements)
{
	struct stamped *order = memory_array(elements->count + 1, sizeof(*order));
	for (size_t index = 0; index < elements->count; index++)
		order[index].index = index;
	if (global->stamp_offset == MODULE_NONE)
		return order;
	for (size_t index = 0; index < elements->count; index++)
		for (size_t copy = 0; copy < map->copies && !order[index].stamp; copy++)
			memcpy(&order[index].stamp,
			       value_at(map, elements, index, copy) + global->stamp_offset, 8);
	return sort_by_stamp(order, elements->count);
}

/* Keys that only read alike meet in one element, where counts must add up. */
static bool adds_up(const struct module_global *global)
{
	return global->type != MODULE_STRING && global->sharing != SHARING_OVERWRITTEN;
}

/* In the order of insertion, each element of a large array would otherwise miss the cache thrice.
 */
static void look_ahead(const struct store *store, const struct map *map,
		       const struct elements *elements, const struct stamped *order,
		       size_t position)
{
	size_t key_size = map->definition->key_size;
	if (position + 2 * PREFETCH_DISTANCE >= elements->count)
		return;
	size_t near = order[position + PREFETCH_DISTANCE].index,
	       far = order[position + 2 * PREFETCH_DISTANCE].index;
	__builtin_prefetch(elements->keys.bytes + far * key_size);
	__builtin_prefetch(value_at(map, elements, far, 0));
	store_prefetch(store, elements->keys.bytes + near * key_size);
}

static void absorb(struct shared_globals *shared, const struct module_global *global,
		   const struct map *map, bool and_delete)
{
	struct elements elements = { 0 };
	check(shared, global, map_read_all(map, and_delete, &elements));
	struct stamped *order = order_of_insertion(global, map, &elements);
	struct store *store = store_of(shared, global);
	bool has_overflowed = false;
	for (size_t position = 0; position < elements.count; position++) {
		size_t index = order[position].index, count = store_count(store);
		char *key = elements.keys.bytes + index * global->key_size;
		look_ahead(store, map, &elements, order, position);
		void *value = store_obtain(store, key);
		has_overflowed |= !value;
		bool replaces = store_count(store) > count || !adds_up(global);
		for (size_t copy = 0; value && copy < map->copies; copy++) {
			if (copy == 0 && replaces)
				memcpy(value, value_at(map, &elements, index, 0),
				       global->value_size);
			else if (adds_up(global))
				merge_accumulated(global, value,
						  value_at(map, &elements, index, copy));
		}
	}
	free(order);
	elements_release(&elements);
	if (has_overflowed)
		shared->overflow(shared->data, global);
}

void transfer_merge_array(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation)
{
	const struct map *map = map_of(shared, global, generation);
	/* Emptying a map takes twice as long, and serves nothing when no handler will fill it. */
	bool is_last = shared->is_quiet && global->generation_bit == MODULE_NONE;
	if (map)
		absorb(shared, global, map, !is_last);
	rosters_clear(shared->maps, global, generation);
}

void transfer_array_in(struct shared_globals *shared, const struct module_global *global,
		       unsigned generation, enum access_kind access)
{
	const struct map *map = map_of(shared, global, generation);
	if (!map)
		return;
	struct store *store = store_of(shared, global);
	store_clear(store);
	absorb(shared, global, map, access == ACCESS_TAKE);
	if (access == ACCESS_TAKE)
		rosters_clear(shared->maps, global, generation);
	if (has_two_stamps(global))
		store_sort_by_word(store, global->rosters[ROSTER_ORDER].stamp_offset);
	store_flush_changes(store, NULL, NULL);
}

/* Gathers changes of one kind into a batch. */
struct write_back {
	struct shared_globals *shared;
	const struct module_global *global;
	const struct map *map;
	unsigned generation;
	struct elements batch;
	bool is_deleting;
	struct arena *arena; /* if the keys may hold references */
	struct table changed;
};

static void send_batch(struct write_back *back)
{
	check(back->shared, back->global,
	      (back->is_deleting ? map_delete_all : map_update_all)(back->map, &back->batch));
	elements_release(&back->batch);
}

static void add_change(void *data, const void *key, void *value)
{
	struct write_back *back = data;
	const struct module_global *global = back->global;
	if (back->is_deleting != !value)
		send_batch(back);
	back->is_deleting = !value;
	back->batch.count++;
	if (back->arena)
		*table_insert(back->arena, &back->changed, key, global->key_size) = back;
	buffer_append(&back->batch.keys, key, global->key_size);
	if (!value)
		return;
	rosters_enrol(back->shared->maps, global, back->generation, key, value);
	buffer_append(&back->batch.values, value, global->value_size);
	buffer_repeat(&back->batch.values, 0,
		      back->map->copies * map_stride(back->map) - global->value_size);
}

void transfer_array_out(struct shared_globals *shared, const struct module_global *global,
			unsigned generation)
{
	struct write_back back = { .shared = shared,
				   .global = global,
				   .map = map_of(shared, global, generation),
				   .generation = generation };
	if (!back.map)
		return;
	struct store *store = store_of(shared, global);
	const void *key;
	void *value;
	for (size_t cursor = 0; store_next(store, &cursor, &key, &value);)
		rosters_put_last(shared->maps, global, generation, key, value);
	store_flush_changes(store, add_change, &back);
	send_batch(&back);
}

static void make_canonical(const struct write_back *back, char *key)
{
	const struct module_key *fields = back->global->keys;
	for (size_t index = 0; index < back->global->key_count; index++)
		if (fields[index].type == MODULE_STRING)
			references_make_canonical(back->shared->references,
						  key + fields[index].offset, fields[index].size);
}

/* The interpreter knows an element under one key, and the kernel perhaps under several that read
 * alike.  Those must go when it has changed. */
static void delete_aliases(struct write_back *back)
{
	size_t size = back->global->key_size;
	char *canonical = arena_array(back->arena, size, 1);
	struct elements elements = { 0 };
	check(back->shared, back->global, map_read_all(back->map, false, &elements));
	for (size_t index = 0; index < elements.count; index++) {
		const char *key = elements.keys.bytes + index * size;
		make_canonical(back, memcpy(canonical, key, size));
		if (memcmp(canonical, key, size) != 0 &&
		    table_find(&back->changed, canonical, size))
			bpf_map_delete_elem(back->map->descriptor, key);
	}
	elements_release(&elements);
}

void transfer_changes_out(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation)
{
	struct write_back back = { .shared = shared,
				   .global = global,
				   .map = map_of(shared, global, generation),
				   .generation = generation };
	if (!back.map)
		return;
	if (global->has_references && shared->references)
		back.arena = arena_create();
	store_flush_changes(store_of(shared, global), add_change, &back);
	send_batch(&back);
	if (back.changed.count)
		delete_aliases(&back);
	if (back.arena)
		arena_destroy(back.arena);
}

void transfer_scalar_in(struct shared_globals *shared, const struct module_global *global,
			enum access_kind access)
{
	uint64_t *theirs = (uint64_t *)(shared->maps->kernel_globals + global->offset);
	uint64_t *ours = (uint64_t *)(interpreter_globals(shared->interpreter) + global->offset);
	for (size_t word = 0; word < global->value_size / 8; word++)
		ours[word] = access == ACCESS_TAKE
				     ? __atomic_exchange_n(&theirs[word], 0, __ATOMIC_SEQ_CST)
				     : __atomic_load_n(&theirs[word], __ATOMIC_SEQ_CST);
	memcpy(shared->snapshot + global->offset, ours, global->value_size);
}

void transfer_scalar_out(struct shared_globals *shared, const struct module_global *global,
			 enum access_kind access)
{
	uint64_t *theirs = (uint64_t *)(shared->maps->kernel_globals + global->offset);
	const uint64_t *before = (const uint64_t *)(shared->snapshot + global->offset);
	const uint64_t *ours =
		(const uint64_t *)(interpreter_globals(shared->interpreter) + global->offset);
	if (memcmp(ours, before, global->value_size) == 0)
		return;
	for (size_t word = 0; word < global->value_size / 8; word++) {
		if (access == ACCESS_ADD)
			__atomic_add_fetch(&theirs[word], ours[word] - before[word],
					   __ATOMIC_SEQ_CST);
		else
			__atomic_store_n(&theirs[word], ours[word], __ATOMIC_SEQ_CST);
	}
}
