#include "runtime/run/roots.h"

#include "common/routines/routines.h"
#include "runtime/kernel/elements.h"
#include "runtime/messages/rings.h"
#include "runtime/stacks/references.h"

#include <stdlib.h>
#include <string.h>

static void wait_for_handlers(void *data)
{
	struct handlers *handlers = data;
	if (handlers->rings)
		maps_wait_for_handlers(handlers->maps);
}

static void deliver_messages(void *data)
{
	struct handlers *handlers = data;
	if (handlers->rings)
		rings_deliver(handlers->rings, DELIVER_TO_NOW);
}

static bool mark_map(struct handlers *handlers, int32_t index)
{
	if (index == MODULE_NONE || handlers->maps->items[index].descriptor < 0)
		return true;
	struct elements elements = { 0 };
	int error = map_read_all(&handlers->maps->items[index], false, &elements);
	references_mark(handlers->references, elements.keys.bytes, elements.keys.length);
	references_mark(handlers->references, elements.values.bytes, elements.values.length);
	elements_release(&elements);
	return !error;
}

static bool mark_array(struct handlers *handlers, uint32_t index)
{
	const struct module_global *global = &handlers->maps->module->globals.items[index];
	const struct store *store = interpreter_array(handlers->interpreter, index);
	const void *key;
	void *value;
	for (size_t cursor = 0; store_next(store, &cursor, &key, &value);) {
		references_mark(handlers->references, key, global->key_size);
		if (global->type == MODULE_STRING)
			references_mark(handlers->references, value, global->value_size);
	}
	return global->sharing == SHARING_PRIVATE ||
	       (mark_map(handlers, global->maps[0]) && mark_map(handlers, global->maps[1]));
}

struct note {
	struct note_key key;
	char bytes[NOTE_SIZE];
};

static int compare_notes(const void *one, const void *other)
{
	const struct note_key *left = one, *right = other;
	int order = memcmp(left, right, offsetof(struct note_key, part));
	return order ? order : COMPARE(left->part, right->part);
}

/* A reference that @entry has saved may lie across two parts of its text. */
static bool mark_notes(struct handlers *handlers, const struct map *map)
{
	struct elements elements = { 0 };
	int error = map_read_all(map, false, &elements);
	struct note *notes = memory_array(elements.count + 1, sizeof(*notes));
	for (size_t index = 0; index < elements.count; index++) {
		memcpy(&notes[index].key, elements.keys.bytes + index * sizeof(notes->key),
		       sizeof(notes->key));
		memcpy(notes[index].bytes, elements.values.bytes + index * NOTE_SIZE, NOTE_SIZE);
	}
	qsort(notes, elements.count, sizeof(*notes), compare_notes);
	for (size_t index = 0; index < elements.count; index++)
		memcpy(elements.values.bytes + index * NOTE_SIZE, notes[index].bytes, NOTE_SIZE);
	references_mark(handlers->references, elements.values.bytes, elements.values.length);
	free(notes);
	elements_release(&elements);
	return !error;
}

static bool is_notes(const struct map *map)
{
	return map->descriptor >= 0 && strcmp(map->definition->name, "notes") == 0 &&
	       map->type == BPF_MAP_TYPE_HASH && map->definition->flags & BPF_F_NO_PREALLOC &&
	       map->definition->key_size == sizeof(struct note_key) &&
	       map->definition->value_size == NOTE_SIZE;
}

static bool mark_globals(void *data)
{
	struct handlers *handlers = data;
	const struct maps *maps = handlers->maps;
	size_t size = maps->module->maps.items[MAP_GLOBALS].value_size;
	references_mark(handlers->references, interpreter_globals(handlers->interpreter), size);
	if (maps->kernel_globals)
		references_mark(handlers->references, maps->kernel_globals, size);
	for (uint32_t index = 0; index < maps->module->globals.count; index++) {
		const struct module_global *global = &maps->module->globals.items[index];
		if (global->key_count && global->has_references && !mark_array(handlers, index))
			return false;
	}
	for (size_t index = 0; index < maps->module->maps.count; index++)
		if (is_notes(&maps->items[index]) && !mark_notes(handlers, &maps->items[index]))
			return false;
	return true;
}

void collect_references(struct handlers *handlers)
{
	if (!handlers->references || !references_should_collect(handlers->references))
		return;
	references_collect(handlers->references,
			   &(struct reference_roots){ handlers, wait_for_handlers, mark_globals,
						      deliver_messages });
}
