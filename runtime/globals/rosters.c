#include "runtime/globals/rosters.h"

#include <string.h>

/* Returns NULL if no kernel program uses the roster. */
static struct roster_state *state_of(const struct maps *maps, const struct module_roster *roster,
				     unsigned generation)
{
	if (!roster->length || !maps->kernel_globals || !maps->items[roster->map].contents)
		return NULL;
	return (struct roster_state *)(maps->kernel_globals + roster->state_offset) + generation;
}

static void enrol(const struct maps *maps, const struct module_roster *roster, unsigned generation,
		  const void *key, uint64_t *stamp)
{
	*stamp = __atomic_add_fetch(&maps->control->insertions, 1, __ATOMIC_RELAXED);
	struct roster_state *state = state_of(maps, roster, generation);
	if (!state)
		return;
	const struct map *map = &maps->items[roster->map];
	uint64_t index = (uint64_t)generation * roster->length + state->tail++ % roster->length;
	uint8_t *entry = map->contents + index * map_stride(map);
	memcpy(entry, stamp, sizeof(*stamp));
	memcpy(entry + sizeof(*stamp), key, map->definition->value_size - sizeof(*stamp));
}

static uint64_t *word_at(void *value, int32_t offset)
{
	return (uint64_t *)((char *)value + offset);
}

void rosters_put_last(const struct maps *maps, const struct module_global *global,
		      unsigned generation, const void *key, void *value)
{
	const struct module_roster *roster = &global->rosters[ROSTER_ORDER];
	if (roster->stamp_offset)
		enrol(maps, roster, generation, key, word_at(value, roster->stamp_offset));
}

void rosters_enrol(const struct maps *maps, const struct module_global *global, unsigned generation,
		   const void *key, void *value)
{
	int32_t order = global->rosters[ROSTER_ORDER].stamp_offset;
	if (order && !*word_at(value, order))
		rosters_put_last(maps, global, generation, key, value);
	if (global->stamp_offset != MODULE_NONE && !*word_at(value, global->stamp_offset))
		enrol(maps, &global->rosters[ROSTER_AGE], generation, key,
		      word_at(value, global->stamp_offset));
}

void rosters_clear(const struct maps *maps, const struct module_global *global, unsigned generation)
{
	for (enum roster_kind kind = 0; kind < ROSTER_COUNT; kind++) {
		struct roster_state *state = state_of(maps, &global->rosters[kind], generation);
		if (state)
			*state = (struct roster_state){ 0 };
	}
}
