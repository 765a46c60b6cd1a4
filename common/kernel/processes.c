#include "common/kernel/processes.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define INITIAL_PID_NAMESPACE_INODE 0xeffffffcU

uint64_t own_pid_namespace(void)
{
	struct stat status;
	bool is_known = stat("/proc/self/ns/pid", &status) == 0;
	return is_known && status.st_ino != INITIAL_PID_NAMESPACE_INODE ? status.st_ino : 0;
}

static struct number_list numbers_in(struct arena *arena, const char *path)
{
	struct number_list numbers = { 0 };
	DIR *folder = opendir(path);
	if (!folder)
		return numbers;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			VECTOR_PUSH(arena, numbers, (int)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return numbers;
}

struct number_list all_processes(struct arena *arena)
{
	return numbers_in(arena, "/proc");
}

struct number_list threads_of(struct arena *arena, int pid)
{
	return numbers_in(arena, arena_printf(arena, "/proc/%d/task", pid));
}

static void add_children(struct arena *arena, int pid, struct number_list *processes)
{
	struct number_list threads = threads_of(arena, pid);
	char *word = NULL;
	size_t capacity = 0;
	VECTOR_EACH (thread, threads) {
		FILE *file =
			fopen(arena_printf(arena, "/proc/%d/task/%d/children", pid, *thread), "re");
		if (!file)
			continue;
		while (getdelim(&word, &capacity, ' ', file) > 1)
			VECTOR_PUSH(arena, *processes, (int)strtol(word, NULL, 10));
		fclose(file);
	}
	free(word);
}

struct number_list children_of(struct arena *arena, int pid)
{
	struct number_list found = { 0 };
	add_children(arena, pid, &found);
	return found;
}

struct number_list descendants_of(struct arena *arena, int pid)
{
	struct number_list found = children_of(arena, pid);
	for (size_t index = 0; index < found.count; index++)
		add_children(arena, found.items[index], &found);
	return found;
}
