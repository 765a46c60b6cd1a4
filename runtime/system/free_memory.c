#include "runtime/system/free_memory.h"

#include "runtime/system/machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The two versions of control groups. */
static const struct hierarchy {
	const char *mark; /* before our group in /proc/self/cgroup */
	const char *root;
	const char *limits[2], *usage;
	const char *caches[2]; /* lines of memory.stat, for what the kernel can drop */
} hierarchies[] = {
	{ "\n0::",
	  "/sys/fs/cgroup",
	  { "memory.max", "memory.high" },
	  "memory.current",
	  { "\ninactive_file ", "\nactive_file " } },
	{ ":memory:",
	  "/sys/fs/cgroup/memory",
	  { "memory.limit_in_bytes" },
	  "memory.usage_in_bytes",
	  { "\ntotal_inactive_file ", "\ntotal_active_file " } },
};

static uint64_t lower(uint64_t first, uint64_t second)
{
	return MIN(first, second);
}

/* The number after LABEL in FILE of FOLDER; or FALLBACK. */
static uint64_t read_number(const char *folder, const char *file, const char *label,
			    uint64_t fallback)
{
	char path[2 * PATH_MAX], text[4096], *end;
	snprintf(path, sizeof(path), "%s/%s", folder, file);
	const char *found = read_short_file(path, text, sizeof(text)) ? strstr(text, label) : NULL;
	if (!found)
		return fallback;
	found += strlen(label);
	uint64_t number = strtoull(found, &end, 10);
	return end == found ? fallback : number;
}

static uint64_t free_in_group(const struct hierarchy *hierarchy, const char *folder)
{
	uint64_t limit = UINT64_MAX;
	for (size_t index = 0; index < 2 && hierarchy->limits[index]; index++)
		limit = lower(limit, read_number(folder, hierarchy->limits[index], "", UINT64_MAX));
	if (limit > INT64_MAX / 2)
		return limit;
	uint64_t used = read_number(folder, hierarchy->usage, "", 0);
	for (size_t index = 0; index < 2; index++)
		used -= lower(used,
			      read_number(folder, "memory.stat", hierarchy->caches[index], 0));
	return limit - lower(limit, used);
}

/* In a container, the root may be all that is left of the path. */
static uint64_t free_in_groups(const struct hierarchy *hierarchy, const char *groups)
{
	const char *group = strstr(groups, hierarchy->mark);
	if (!group)
		return UINT64_MAX;
	group += strlen(hierarchy->mark);
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s%.*s", hierarchy->root, (int)strcspn(group, "\n"),
		 group);
	uint64_t least = free_in_group(hierarchy, folder);
	for (char *end; (end = strrchr(folder + strlen(hierarchy->root), '/'));) {
		*end = '\0';
		least = lower(least, free_in_group(hierarchy, folder));
	}
	return least;
}

uint64_t available_memory(void)
{
	uint64_t least = read_number("/proc", "meminfo", "MemAvailable:", UINT64_MAX >> 10) << 10;
	char groups[4096] = "\n";
	read_short_file("/proc/self/cgroup", groups + 1, sizeof(groups) - 1);
	for (size_t index = 0; index < ARRAY_LENGTH(hierarchies); index++)
		least = lower(least, free_in_groups(&hierarchies[index], groups));
	return least / 4 * 3;
}
