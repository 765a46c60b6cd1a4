#include "runtime/globals/transfer.h"

#include "runtime/globals/orders.h"
#include "runtime/globals/rosters.h"
#include "runtime/kernel/elements.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum {
	PREFETCH_DISTANCE = 8
};

const struct map *kernel_map(const struct shared_globals *shared, int32_t index)
{
	if (index == MODULE_NONE || shared->maps->descriptors[index] < 0)
		return NULL;
	return &shared->maps->items[index];
}

static const struct map *map_of(const struct shared_globals *shared,
				const struct module_global *global, unsigned generation)
{
	return kernel_map(shared, global->maps[generation]);
}

unsigned generation_in_use(const struct shared_globals *shared, const struct module_global *global)
{
	return global->generation_bit != MODULE_NONE &&
	       (shared->maps->control->generation >> global->generation_bit & 1);
}

static struct store *store_of(const struct shared_globals *shared,
			      const struct module_global *global)
{
	return interpreter_array(shared->interpreter,
				 (uint32_t)(global - shared->maps->module->globals.items));
}

void transfer_check(struct shared_globals *shared, const struct module_global *global, int error)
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
	transfer_check(shared, global, -map_lookup(slab->descriptor, &generation, values));
	VECTOR_EACH (member, module->globals)
		for (size_t copy = 0; shares_slab(global, member) && copy < slab->copies; copy++)
			merge_accumulated(member, scalars + member->offset,
					  values + copy * map_stride(slab) + member->slab_offset);
	memset(values, 0, slab->copies * map_stride(slab));
	transfer_check(shared, global, -map_update(slab->descriptor, &generation, values));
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
		   const struct map *map, const struct elements *elements)
{
	struct stamped *order = order_of_insertion(global, map, elements);
	struct store *store = store_of(shared, global);
	bool has_overflowed = false;
	for (size_t position = 0; position < elements->count; position++) {
		size_t index = order[position].index, count = store_count(store);
		char *key = elements->keys.bytes + index * global->key_size;
		look_ahead(store, map, elements, order, position);
		void *value = store_obtain(store, key);
		has_overflowed |= !value;
		bool replaces = store_count(store) > count || !adds_up(global);
		for (size_t copy = 0; value && copy < map->copies; copy++) {
			if (copy == 0 && replaces)
				memcpy(value, value_at(map, elements, index, 0),
				       global->value_size);
			else if (adds_up(global))
				merge_accumulated(global, value,
						  value_at(map, elements, index, copy));
		}
	}
	free(order);
	if (has_overflowed)
		shared->overflow(shared->data, global);
}

void transfer_merge_array(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation)
{
	const struct map *map = map_of(shared, global, generation);
	/* Emptying a map takes twice as long, and serves nothing when no handler will fill it. */
	bool is_last = shared->is_quiet && global->generation_bit == MODULE_NONE;
	if (!map)
		return;
	struct elements elements = { 0 };
	transfer_check(shared, global, map_read_all(map, !is_last, &elements));
	absorb(shared, global, map, &elements);
	elements_release(&elements);
}

void transfer_replace_array(struct shared_globals *shared, const struct module_global *global,
			    const struct map *map, const struct elements *elements)
{
	struct store *store = store_of(shared, global);
	uint32_t index = (uint32_t)(global - shared->maps->module->globals.items);
	order_keep(shared, index);
	store_clear(store);
	absorb(shared, global, map, elements);
	order_restore(shared, index);
	store_flush_changes(store, NULL, NULL);
}

void transfer_array_in(struct shared_globals *shared, const struct module_global *global,
		       unsigned generation, enum access_kind access)
{
	const struct map *map = map_of(shared, global, generation);
	if (!map)
		return;
	struct elements elements = { 0 };
	transfer_check(shared, global, map_read_all(map, access == ACCESS_TAKE, &elements));
	transfer_replace_array(shared, global, map, &elements);
	elements_release(&elements);
	if (access == ACCESS_TAKE)
		rosters_clear(shared->maps, global, generation);
}

struct publication {
	const struct maps *maps;
	const struct module_global *global;
	const struct map *map;
	unsigned generation;
	struct elements elements;
};

static void publish_element(void *data, const void *key, void *value)
{
	struct publication *out = data;
	if (!value)
		return;
	rosters_enrol(out->maps, out->global, out->generation, key, value);
	out->elements.count++;
	buffer_append(&out->elements.keys, key, out->global->key_size);
	buffer_append(&out->elements.values, value, out->global->value_size);
	buffer_repeat(&out->elements.values, 0,
		      out->map->copies * map_stride(out->map) - out->global->value_size);
}

void transfer_array_out(struct shared_globals *shared, const struct module_global *global,
			unsigned generation)
{
	struct publication out = { shared->maps, global, map_of(shared, global, generation),
				   .generation = generation };
	if (!out.map)
		return;
	struct store *store = store_of(shared, global);
	const void *key;
	void *value;
	for (size_t cursor = 0; store_next(store, &cursor, &key, &value);)
		rosters_put_last(shared->maps, global, generation, key, value);
	store_flush_changes(store, publish_element, &out);
	transfer_check(shared, global, map_update_all(out.map, &out.elements));
	elements_release(&out.elements);
}

void transfer_scalar_in(struct shared_globals *shared, const struct module_global *global,
			unsigned generation, enum access_kind access)
{
	if (!shared->maps->kernel_globals)
		return;
	uint64_t *theirs = (uint64_t *)(shared->maps->kernel_globals + global->offset +
					(size_t)generation * global->value_size);
	uint64_t *ours = (uint64_t *)(interpreter_globals(shared->interpreter) + global->offset);
	for (size_t word = 0; word < global->value_size / 8; word++)
		ours[word] = access == ACCESS_TAKE
				     ? __atomic_exchange_n(&theirs[word], 0, __ATOMIC_SEQ_CST)
				     : __atomic_load_n(&theirs[word], __ATOMIC_SEQ_CST);
}
