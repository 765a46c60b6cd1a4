#include "runtime/globals/orders.h"

struct kept_order {
	struct store *sorted;
	uint64_t newest; /* no element that the interpreter had inserted got a later stamp */
};

static void release(void *data)
{
	store_destroy(((struct kept_order *)data)->sorted);
}

static const struct module_roster *roster_of(const struct shared_globals *shared, uint32_t global)
{
	return &shared->maps->module->globals.items[global].rosters[ROSTER_ORDER];
}

void order_keep(struct shared_globals *shared, uint32_t global)
{
	const struct module_roster *roster = roster_of(shared, global);
	struct store *store = interpreter_array(shared->interpreter, global);
	if (!store || !store_was_sorted(store) || !roster->stamp_offset || roster->length)
		return;
	struct arena *arena = shared->maps->arena;
	void **place = table_insert(arena, &shared->kept_orders, &global, sizeof(global));
	if (!*place)
		arena_defer(arena, release, *place = ARENA_NEW(arena, struct kept_order));
	release(*place);
	*(struct kept_order *)*place = (struct kept_order){
		store_copy(store),
		__atomic_load_n(&shared->maps->control->insertions, __ATOMIC_RELAXED),
	};
}

void order_restore(struct shared_globals *shared, uint32_t global)
{
	const struct kept_order *kept = table_find(&shared->kept_orders, &global, sizeof(global));
	struct store *store = interpreter_array(shared->interpreter, global);
	int32_t offset = roster_of(shared, global)->stamp_offset;
	if (has_two_stamps(&shared->maps->module->globals.items[global]))
		store_sort_by_word(store, offset);
	if (kept)
		store_follow(store, kept->sorted, offset, kept->newest);
}
