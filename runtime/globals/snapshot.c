/* A handler notes a value before it changes it.  So the global is read first and its journal then:
 * a value that has no note by that time had not been changed. */
#include "runtime/globals/snapshot.h"

#include "runtime/globals/cut.h"
#include "runtime/globals/transfer.h"
#include "runtime/kernel/elements.h"

/* Looking up one element takes about as long as reading so many with the rest. */
enum {
	LOOKUP_COST = 32
};

static const struct map *live_map(const struct shared_globals *shared,
				  const struct module_global *global)
{
	return kernel_map(shared, global->maps[generation_in_use(shared, global)]);
}

/* Returns NULL if it has no notes. */
static const struct map *journal_of(const struct shared_globals *shared,
				    const struct module_global *global)
{
	return cut_verdict(shared) & VERDICT_NOTED ? kernel_map(shared, global->journal) : NULL;
}

static bool is_present(const struct module_global *global, const char *note)
{
	uint64_t stamp;
	memcpy(&stamp, note + global->stamp_offset, sizeof(stamp));
	return stamp;
}

static void snapshot_scalar(struct shared_globals *shared, const struct module_global *global,
			    uint64_t index)
{
	transfer_scalar_in(shared, global, generation_in_use(shared, global), ACCESS_READ);
	const struct map *journal = journal_of(shared, global);
	char *note = journal ? arena_array(shared->arena, map_stride(journal), 1) : NULL;
	if (journal && map_lookup(journal->descriptor, &index, note) == 0)
		memcpy(interpreter_globals(shared->interpreter) + global->offset, note,
		       global->value_size);
}

static void keep_element(const struct module_global *global, struct elements *into, const char *key,
			 const char *value)
{
	buffer_append(&into->keys, key, global->key_size);
	buffer_append(&into->values, value, global->value_size);
	into->count++;
}

static struct elements read_at_cut(struct shared_globals *shared,
				   const struct module_global *global)
{
	struct elements live = { 0 }, notes = { 0 }, at_cut = { 0 };
	transfer_check(shared, global, map_read_all(live_map(shared, global), false, &live));
	const struct map *journal = journal_of(shared, global);
	if (!journal)
		return live;
	transfer_check(shared, global, map_read_all(journal, false, &notes));
	struct table noted = { 0 };
	for (size_t index = 0; index < notes.count; index++) {
		const char *key = notes.keys.bytes + index * global->key_size;
		const char *note = notes.values.bytes + index * global->value_size;
		*table_insert(shared->arena, &noted, key, global->key_size) = shared;
		if (is_present(global, note))
			keep_element(global, &at_cut, key, note);
	}
	for (size_t index = 0; index < live.count; index++) {
		const char *key = live.keys.bytes + index * global->key_size;
		if (!table_find(&noted, key, global->key_size))
			keep_element(global, &at_cut, key,
				     live.values.bytes + index * global->value_size);
	}
	elements_release(&live);
	elements_release(&notes);
	return at_cut;
}

void snapshot_global(struct shared_globals *shared, const struct module_access *access)
{
	const struct module_global *global = &shared->maps->module->globals.items[access->global];
	if (!global->key_count) {
		snapshot_scalar(shared, global, access->global);
		return;
	}
	if (!live_map(shared, global))
		return;
	struct elements elements = { 0 };
	shared->fetched[access->global].is_partial = access->is_by_element;
	if (!access->is_by_element)
		elements = read_at_cut(shared, global);
	transfer_replace_array(shared, global, live_map(shared, global), &elements);
	elements_release(&elements);
}

static void adopt(struct shared_globals *shared, uint32_t index, const void *key, const void *value)
{
	if (!store_adopt(interpreter_array(shared->interpreter, index), key, value))
		shared->overflow(shared->data, &shared->maps->module->globals.items[index]);
}

static void fetch_the_rest(struct shared_globals *shared, uint32_t index)
{
	const struct module_global *global = &shared->maps->module->globals.items[index];
	struct fetched *fetched = &shared->fetched[index];
	struct elements all = read_at_cut(shared, global);
	for (size_t element = 0; element < all.count; element++) {
		const char *key = all.keys.bytes + element * global->key_size;
		if (!table_find(&fetched->keys, key, global->key_size))
			adopt(shared, index, key, all.values.bytes + element * global->value_size);
	}
	elements_release(&all);
	fetched->is_partial = false;
}

void snapshot_element(struct shared_globals *shared, uint32_t index, const void *key)
{
	const struct module_global *global = &shared->maps->module->globals.items[index];
	struct fetched *fetched = shared->fetched ? &shared->fetched[index] : NULL;
	if (!fetched || !fetched->is_partial || table_find(&fetched->keys, key, global->key_size))
		return;
	if (fetched->keys.count > global->capacity / LOOKUP_COST) {
		fetch_the_rest(shared, index);
		return;
	}
	*table_insert(shared->arena, &fetched->keys, key, global->key_size) = shared;
	char *value = arena_array(shared->arena, global->value_size, 1);
	bool is_found = map_lookup(live_map(shared, global)->descriptor, key, value) == 0;
	const struct map *journal = journal_of(shared, global);
	if (journal && map_lookup(journal->descriptor, key, value) == 0)
		is_found = is_present(global, value);
	if (is_found)
		adopt(shared, index, key, value);
}
