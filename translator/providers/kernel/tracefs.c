#include "translator/providers/kernel/tracefs.h"

#include "common/base/text.h"
#include "common/kernel/features.h"
#include "common/kernel/kernel_files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct tracefs {
	int folder; /* or -1 */
	struct table systems, traceable, forbidden;
	VECTOR(uint64_t) hooks; /* where the traceable functions call the tracer */
	bool has_read_systems, has_read_functions, has_read_hooks;
};

static void close_tracefs(void *object)
{
	close(((struct tracefs *)object)->folder);
}

TRANSLATION_STATE(struct tracefs *, opened_tracefs);

static struct tracefs *open_tracefs(struct translation *translation)
{
	struct tracefs **place = opened_tracefs(translation);
	if (*place)
		return *place;
	struct tracefs *tracefs = *place = ARENA_NEW(translation->arena, struct tracefs);
	enum folder_use use =
		translation->session->is_passive ? FOLDER_IF_MOUNTED : FOLDER_MAY_MOUNT;
	tracefs->folder =
		translation->settings->for_other_kernel ? -1 : open_kernel_folder("tracefs", use);
	if (tracefs->folder >= 0)
		arena_defer(translation->arena, close_tracefs, tracefs);
	return tracefs;
}

char *tracefs_read(struct translation *translation, const char *path)
{
	int folder = open_tracefs(translation)->folder;
	return folder < 0 ? NULL : read_whole_file(translation->arena, folder, path, NULL);
}

/* Most tracepoints start with their system's name.  These are the starts of those that do not. */
static const struct {
	const char *start, *system;
} irregular_systems[] = {
	{ "balance_dirty_pages", "writeback" },
	{ "consume_skb", "skb" },
	{ "contention_", "lock" },
	{ "cpu_frequency", "power" },
	{ "cpu_idle", "power" },
	{ "exit_mmap", "mmap" },
	{ "hrtimer_", "timer" },
	{ "inet_sock_set_state", "sock" },
	{ "io_uring_", "io_uring" },
	{ "itimer_", "timer" },
	{ "kfree_skb", "skb" },
	{ "kfree", "kmem" },
	{ "kmalloc", "kmem" },
	{ "local_timer_", "irq_vectors" },
	{ "mark_victim", "oom" },
	{ "mm_compaction_", "compaction" },
	{ "mm_filemap_", "filemap" },
	{ "mm_lru_", "pagemap" },
	{ "mm_migrate_", "migrate" },
	{ "mm_page_", "kmem" },
	{ "mm_shrink_slab_", "vmscan" },
	{ "mm_vmscan_", "vmscan" },
	{ "mmap_lock_", "mmap_lock" },
	{ "napi_gro_", "net" },
	{ "netif_", "net" },
	{ "page_fault_", "exceptions" },
	{ "rss_stat", "kmem" },
	{ "softirq_", "irq" },
	{ "sys_", "raw_syscalls" },
	{ "tasklet_", "irq" },
	{ "tick_stop", "timer" },
	{ "vm_unmapped_area", "mmap" },
};

static const char *guess_system(struct arena *arena, const char *name)
{
	for (size_t index = 0; index < ARRAY_LENGTH(irregular_systems); index++) {
		const char *start = irregular_systems[index].start;
		if (starts_with(name, start))
			return irregular_systems[index].system;
	}
	return arena_copy(arena, name, strcspn(name, "_"));
}

const char *tracepoint_system(struct translation *translation, const char *name, bool *is_certain)
{
	struct tracefs *tracefs = open_tracefs(translation);
	char *text =
		tracefs->has_read_systems ? NULL : tracefs_read(translation, "available_events");
	tracefs->has_read_systems = true;
	for (char *line; (line = strsep(&text, "\n"));) {
		char *system = strsep(&line, ":");
		if (line)
			*table_insert_name(translation->arena, &tracefs->systems, line) = system;
	}
	const char *system = table_find_name(&tracefs->systems, name);
	*is_certain = system;
	return system ? system : guess_system(translation->arena, name);
}

static unsigned number_after(const char *line, const char *label)
{
	const char *found = strstr(line, label);
	return found ? (unsigned)strtoul(found + strlen(label), NULL, 10) : 0;
}

/* LINE is like "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
static bool parse_field(struct arena *arena, char *line, const char *wanted,
			struct tracefs_field *field)
{
	char *declaration = strstr(line, "field:");
	char *end = strchr(line, ';');
	if (!declaration || !end || end < declaration)
		return false;
	declaration += strlen("field:");
	*end = '\0';
	char *name = strrchr(declaration, ' ');
	if (!name)
		return false;
	*name++ = '\0';
	size_t length = strcspn(name, "[");
	if (length != strlen(wanted) || strncmp(name, wanted, length) != 0)
		return false;
	field->type = arena_printf(arena, "%s%s", declaration, name + length);
	field->offset = number_after(end + 1, "offset:");
	field->size = number_after(end + 1, "size:");
	field->is_signed = number_after(end + 1, "signed:");
	return true;
}

bool tracefs_find_field(struct translation *translation, const char *system, const char *event,
			const char *name, struct tracefs_field *field)
{
	/* A BPF program finds something else where the common fields would be. */
	if (starts_with(name, "common_"))
		return false;
	char *text = tracefs_read(translation, arena_printf(translation->arena,
							    "events/%s/%s/format", system, event));
	field->event_id = text ? number_after(text, "\nID: ") : 0;
	for (char *line; (line = strsep(&text, "\n"));)
		if (parse_field(translation->arena, line, name, field))
			return true;
	return false;
}

/* Each line ends with a name, after any tab, and perhaps with " [module]". */
static void add_names(struct arena *arena, struct table *names, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		char *name = strchr(line, '\t') ? strchr(line, '\t') + 1 : line;
		if (*name)
			*table_insert(arena, names, name, strcspn(name, " ")) = names;
	}
}

bool tracefs_allows_function(struct translation *translation, const char *symbol)
{
	struct arena *arena = translation->arena;
	struct tracefs *tracefs = open_tracefs(translation);
	if (!tracefs->has_read_functions && tracefs->folder >= 0) {
		add_names(arena, &tracefs->traceable,
			  tracefs_read(translation, "available_filter_functions"));
		add_names(arena, &tracefs->forbidden,
			  read_whole_file(arena, AT_FDCWD, "/sys/kernel/debug/kprobes/blacklist",
					  NULL));
	}
	tracefs->has_read_functions = true;
	return (!tracefs->traceable.count || table_find_name(&tracefs->traceable, symbol)) &&
	       !table_find_name(&tracefs->forbidden, symbol);
}

bool tracefs_allows_address(struct translation *translation, uint64_t address)
{
	enum {
		FARTHEST_HOOK = 12 /* from the start of its function */
	};
	struct tracefs *tracefs = open_tracefs(translation);
	char *text = tracefs->has_read_hooks
			     ? NULL
			     : tracefs_read(translation, "available_filter_functions_addrs");
	tracefs->has_read_hooks = true;
	for (char *line; (line = strsep(&text, "\n")) && *line;)
		VECTOR_PUSH(translation->arena, tracefs->hooks, strtoull(line, NULL, 16));
	if (VECTOR_ANY(hook, tracefs->hooks, *hook - address <= FARTHEST_HOOK))
		return true;
	return !tracefs->hooks.count;
}
