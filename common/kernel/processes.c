#include "common/kernel/processes.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

struct number_list threads_of(struct arena *arena, int pid)
{
	struct number_list threads = { 0 };
	DIR *folder = opendir(arena_printf(arena, "/proc/%d/task", pid));
	if (!folder)
		return threads;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			VECTOR_PUSH(arena, threads, (int)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return threads;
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

struct number_list descendants_of(struct arena *arena, int pid)
{
	struct number_list found = { 0 };
	add_children(arena, pid, &found);
	for (size_t index = 0; index < found.count; index++)
		add_children(arena, found.items[index], &found);
	return found;
}
