#include "runtime/attach/definitions.h"

#include "common/kernel/features.h"
#include "runtime/attach/detaching.h"
#include "runtime/kernel/links.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define REMOVAL_INTERVAL (100 * MILLISECOND)

enum {
	REMOVAL_ATTEMPTS = 6000
};

/* False while the kernel still has one of them in use. */
static bool remove_group(const struct probe_definitions *definitions)
{
	char line[64];
	int length = snprintf(line, sizeof(line), "-:%s/\n", definitions->group);
	return write(definitions->file, line, (size_t)length) >= 0 || errno != EBUSY;
}

static void sweep(void *definitions)
{
	for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && !remove_group(definitions); attempt++)
		sleep_for(REMOVAL_INTERVAL);
}

/* Returns 0 or a negative errno value. */
static int start_sweeper(struct probe_definitions *definitions, struct arena *arena)
{
	definitions->folder =
		close_with_arena(arena, open_kernel_folder("tracefs", FOLDER_TO_WRITE));
	definitions->file = close_with_arena(arena, openat(definitions->folder, "kprobe_events",
							   O_WRONLY | O_APPEND | O_CLOEXEC));
	if (definitions->file < 0)
		return -errno;
	definitions->group = arena_printf(arena, "stap_%d_%" PRIx64, getpid(), now());
	struct number_list kept = { &definitions->file, 1, 1 };
	definitions->gate = leave_to_child(arena, kept, sweep, definitions);
	if (definitions->gate >= 0)
		return 0;
	definitions->group = NULL;
	return -EAGAIN;
}

int definitions_link(struct probe_definitions *definitions, struct arena *arena, int program,
		     const struct module_attachment *site, uint32_t room)
{
	/* A stored module could otherwise add commands of its own. */
	if (strpbrk(site->name, " \t\n#") || strpbrk(site->path, " \t\n#"))
		return -EINVAL;
	int error = definitions->group ? 0 : start_sweeper(definitions, arena);
	if (error)
		return error;
	const char *event =
		arena_printf(arena, "%s/probe_%u", definitions->group, definitions->count++);
	const char *kind = site->is_return ? arena_printf(arena, "r%.0" PRIu32, room) : "p";
	const char *line =
		arena_printf(arena, "%s:%s %s%s%s+%" PRIu64 "\n", kind, event, site->path,
			     *site->path ? ":" : "", site->name, site->offset);
	if (write(definitions->file, line, strlen(line)) < 0)
		return -errno;
	return link_trace_event(program, definitions->folder, event, site->cookie);
}

void definitions_remove(struct probe_definitions *definitions)
{
	if (!definitions->group)
		return;
	remove_group(definitions);
	close(definitions->gate);
	definitions->group = NULL;
}
