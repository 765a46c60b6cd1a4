/* module_copy.c - a module that owes nothing to the arena that it was made in. */
#include "common/base/table.h"
#include "common/stored/module_file.h"
#include "common/stored/module_schema.h"

struct copier {
	struct arena *arena, *scratch;
	struct table strings; /* by their address: thousands of rows share one path */
};

static void copy_string(struct copier *copier, const char **member)
{
	if (!*member)
		return;
	void **copy = table_insert_pointer(copier->scratch, &copier->strings, *member);
	if (!*copy)
		*copy = arena_string(copier->arena, *member);
	*member = *copy;
}

static void *copy_items(struct copier *copier, enum module_section section, const void *items,
			size_t count);

static void copy_list(struct copier *copier, enum module_section section, void *member)
{
	struct any_vector list;
	memcpy(&list, member, sizeof(list));
	list.items = list.count ? copy_items(copier, section, list.items, list.count) : NULL;
	list.capacity = list.count;
	memcpy(member, &list, sizeof(list));
}

static void *copy_items(struct copier *copier, enum module_section section, const void *items,
			size_t count)
{
	const struct section_schema *schema = &module_schema[section];
	char *copy = arena_copy(copier->arena, items, count * schema->item_size);
	for (size_t number = 0; number < schema->column_count; number++) {
		const struct column *column = &schema->columns[number];
		for (size_t index = 0; index < count; index++) {
			void *member = copy + index * schema->item_size + column->offset;
			if (column->kind == COLUMN_STRING)
				copy_string(copier, member);
			else if (column->kind == COLUMN_LIST)
				copy_list(copier, column->section, member);
		}
	}
	return copy;
}

struct module *module_copy(struct arena *arena, const struct module *module)
{
	struct copier copier = { arena, arena_create(), { 0 } };
	struct module *copy = copy_items(&copier, SECTION_MODULE, module, 1);
	arena_destroy(copier.scratch);
	return copy;
}
