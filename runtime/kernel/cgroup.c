#include "runtime/kernel/cgroup.h"

#include "common/base/text.h"
#include "common/kernel/kernel_files.h"
#include "runtime/kernel/elements.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/statfs.h>
#include <unistd.h>

/* Returns NULL if version 2 is not mounted. */
static const char *hierarchy_root(struct arena *arena)
{
	const char *root = NULL;
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	for (const struct mntent *mount; mounts && !root && (mount = getmntent(mounts));)
		if (strcmp(mount->mnt_type, "cgroup2") == 0)
			root = arena_string(arena, mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return root;
}

static const char *cgroup_of_process(struct arena *arena, const char *pid)
{
	char *text =
		read_whole_file(arena, AT_FDCWD, arena_printf(arena, "/proc/%s/cgroup", pid), NULL);
	for (const char *line; (line = strsep(&text, "\n"));)
		if (starts_with(line, "0::"))
			return line + strlen("0::");
	return NULL;
}

static bool is_cgroup(const char *path)
{
	struct statfs system;
	return statfs(path, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC;
}

bool choose_cgroup(struct maps *maps, const char *name, struct log *log)
{
	struct arena *arena = maps->arena;
	int map = maps_descriptor_named(maps, "chosen_cgroup");
	if (!name || map < 0)
		return (!name && map < 0) ||
		       log_error(log, name ? "the module has no probe that --cgroup could confine; "
					     "give it to stap -p4 too"
					   : "the module was translated with --cgroup, and needs "
					     "it to run");
	const char *root = hierarchy_root(arena);
	if (!root)
		return log_error(log, "--cgroup needs version 2 of cgroups, which is not mounted");
	const char *path =
		*name && !name[strspn(name, "0123456789")] ? cgroup_of_process(arena, name) : name;
	if (!path)
		return log_error(log, "--cgroup %s: there is no such process", name);
	if (!is_cgroup(path))
		path = arena_printf(arena, "%s/%s", root, path + (*path == '/'));
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error = folder < 0 ? errno : -map_update(map, &(uint32_t){ 0 }, &folder);
	if (folder >= 0)
		close(folder);
	return !error || log_error(log, "cannot use the cgroup %s: %s", path, strerror(error));
}
