/* partition.c - keeps programs within what the kernel allows, by dealing the handlers of an event
 * out to several.  The runtime attaches those in order, so the handlers still run in source order.
 */
#include "translator/analysis/uses.h"
#include "translator/place/passes.h"

/* Of the kernel's 64 maps, the rest are enough for all the module's own and the library's. */
enum {
	MOST_ARRAY_MAPS = 32,
	MOST_HANDLERS = 1000
};

struct partition {
	struct translation *translation;
	struct program_plan *program; /* that is being filled */
	struct table arrays;
	unsigned maps, handlers;
};

/* At most: its generations, its journal, its rosters, and a copy for a loop around a sort. */
static unsigned maps_of(const struct use *use)
{
	const struct variable_plan *plan = use->global->plan;
	return 1 + (plan->generation_bit != MODULE_NONE) + plan->is_watched + use->global->wraps +
	       (plan->is_iterated && plan->sharing == SHARING_RESIDENT) + !!(use->kinds & USE_SORT);
}

static unsigned new_maps(const struct partition *partition, struct use_list uses)
{
	unsigned count = 0;
	VECTOR_EACH (use, uses)
		if (use->global->key_count && !table_find_pointer(&partition->arrays, use->global))
			count += maps_of(use);
	return count;
}

/* Each part keeps the companion, since one that is joined to an earlier part may not run. */
static void start_program(struct partition *partition, struct program_plan like)
{
	struct translation *translation = partition->translation;
	memset(&like.rounds, 0, sizeof(like.rounds));
	*partition = (struct partition){ translation, .program = arena_copy(translation->arena,
									    &like, sizeof(like)) };
	VECTOR_PUSH(translation->arena, translation->plan->programs, partition->program);
}

static void add_handler(struct partition *partition, struct handler *handler, bool starts_round)
{
	struct arena *arena = partition->translation->arena;
	struct use_list uses = collect_uses(partition->translation, handler->body);
	if (partition->handlers == MOST_HANDLERS ||
	    (partition->maps && partition->maps + new_maps(partition, uses) > MOST_ARRAY_MAPS))
		start_program(partition, *partition->program);
	if (starts_round || !partition->handlers)
		VECTOR_PUSH(arena, partition->program->rounds, (struct handler_list){ 0 });
	VECTOR_PUSH(arena, VECTOR_LAST(partition->program->rounds), handler);
	partition->handlers++;
	partition->maps += new_maps(partition, uses);
	VECTOR_EACH (use, uses)
		*table_insert_pointer(arena, &partition->arrays, use->global) = use->global;
}

/* Where several calls end at one event, each part would go through all of them before the next. */
static bool needs_one_program(const struct site *site)
{
	return attachment_is(site->event.kind, TRAIT_INDIVISIBLE) ||
	       (site->event.is_return && attachment_is(site->event.kind, TRAIT_RETURN_UNORDERED)) ||
	       (site->returns && site->returns->repeats);
}

void partition_programs(struct translation *translation)
{
	struct plan whole = *translation->plan;
	memset(&translation->plan->programs, 0, sizeof(whole.programs));
	struct partition partition = { .translation = translation };
	VECTOR_EACH (program, whole.programs) {
		if (VECTOR_ANY(site, (*program)->events, needs_one_program(*site))) {
			VECTOR_PUSH(translation->arena, translation->plan->programs, *program);
			continue;
		}
		start_program(&partition, **program);
		VECTOR_EACH (round, (*program)->rounds)
			VECTOR_EACH (handler, *round)
				add_handler(&partition, *handler, handler == round->items);
	}
}
