#include "runtime/globals/commit.h"

#include "runtime/globals/cut.h"
#include "runtime/globals/transfer.h"
#include "runtime/kernel/elements.h"

#include <bpf/bpf.h>
#include <errno.h>

struct change_list {
	const struct map *map;
	struct elements entries;
	uint32_t index; /* of the global that is being added */
	const struct module_global *global;
};

static int load_commit(struct shared_globals *shared, const struct module_program *program)
{
	return programs_load(shared->programs, (uint32_t)program->commit,
			     (struct program_use){ 0 });
}

bool commit_prepare(struct shared_globals *shared)
{
	VECTOR_EACH (program, shared->maps->module->programs) {
		int descriptor = program->commit == MODULE_NONE ? 0 : load_commit(shared, program);
		if (descriptor < 0)
			return descriptor != -ECANCELED && !shared->log->has_failed &&
			       log_kernel_error(shared->log, -descriptor, "load the commit of '%s'",
						program->name);
	}
	return true;
}

static void add_entry(struct change_list *list, enum change_kind kind, const void *key,
		      const void *value)
{
	const struct module_global *global = list->global;
	uint32_t position = (uint32_t)list->entries.count++;
	buffer_append(&list->entries.keys, &position, sizeof(position));
	char *entry = buffer_extend(&list->entries.values, map_stride(list->map));
	memset(entry, 0, map_stride(list->map));
	memcpy(entry, &(struct change_header){ list->index, kind }, sizeof(struct change_header));
	entry += sizeof(struct change_header);
	if (key)
		memcpy(entry, key, global->key_size);
	if (value)
		memcpy(entry + global->key_size, value, global->value_size);
}

static void add_change(void *list, const void *key, void *value)
{
	add_entry(list, value ? CHANGE_STORE : CHANGE_DELETE, key, value);
}

static void list_elements(struct change_list *list, struct store *store)
{
	store_flush_changes(store, add_change, list);
	if (!list->global->rosters[ROSTER_ORDER].length || !store_was_sorted(store))
		return;
	const void *key;
	void *value;
	for (size_t cursor = 0; store_next(store, &cursor, &key, &value);)
		add_entry(list, CHANGE_PUT_LAST, key, NULL);
}

static void list_changes(struct shared_globals *shared, struct change_list *list)
{
	const struct module_global *global = list->global;
	uint8_t *scalar = interpreter_globals(shared->interpreter) + global->offset;
	if (global->key_count)
		list_elements(list, interpreter_array(shared->interpreter, list->index));
	else if (memcmp(scalar, shared->scalars_before + global->offset, global->value_size) != 0)
		add_change(list, NULL, scalar);
}

static bool run_commit(struct shared_globals *shared, const struct module_program *program,
		       const struct change_list *list)
{
	shared->maps->control->change_count = list->entries.count;
	LIBBPF_OPTS(bpf_test_run_opts, options);
	int error = map_update_all(list->map, &list->entries);
	if (!error && bpf_prog_test_run_opts(load_commit(shared, program), &options) != 0)
		error = errno;
	if (error)
		log_kernel_error(shared->log, error, "commit the changes of '%s'", program->name);
	return cut_verdict(shared) & VERDICT_COMMITTED;
}

bool commit_changes(struct shared_globals *shared, const struct module_program *program)
{
	VECTOR_EACH (access, program->accesses)
		if (access->kind != ACCESS_TAKE &&
		    cut_verdict(shared) & VERDICT_SPOILED(access->global))
			return false;
	const struct module *module = shared->maps->module;
	struct change_list list = { .map = kernel_map(shared, module->changes) };
	VECTOR_EACH (access, program->accesses) {
		list.index = access->global;
		list.global = &module->globals.items[access->global];
		if (list.map && access->kind == ACCESS_WRITE && list.global->journal != MODULE_NONE)
			list_changes(shared, &list);
	}
	bool is_made = !list.entries.count || run_commit(shared, program, &list);
	elements_release(&list.entries);
	return is_made;
}
