/* Preparing the libraries of a program before it runs.  A wrong guess costs only time: frames find
 * their tables by the identity of the file. */
#include "common/architectures/cpu.h"
#include "runtime/symbols/binaries.h"

#include <limits.h>
#include <stdlib.h>

#define ORIGIN "$ORIGIN"

enum {
	MOST_PRELOADED = 64
};

struct preload {
	struct binaries *binaries;
	struct arena *arena;
	VECTOR(struct binary *) queue;
};

static bool enqueue(struct preload *preload, const char *path)
{
	struct binary *binary = binaries_open_path(preload->binaries, path);
	if (!binary || !binary->elf)
		return false;
	VECTOR_EACH (queued, preload->queue)
		if (*queued == binary)
			return true;
	if (!binary->is_prepared && preload->queue.count < MOST_PRELOADED)
		VECTOR_PUSH(preload->arena, preload->queue, binary);
	return true;
}

static bool search_folders(struct preload *preload, const char *user, const char *folders,
			   const char *name)
{
	while (folders && *folders) {
		int length = strcspn(folders, ":");
		const char *path = arena_printf(preload->arena, "%.*s/%s", length, folders, name);
		if (strncmp(path, ORIGIN, strlen(ORIGIN)) == 0)
			path = arena_printf(preload->arena, "%.*s%s",
					    (int)(strrchr(user, '/') - user), user,
					    path + strlen(ORIGIN));
		if (enqueue(preload, path))
			return true;
		folders += length + (folders[length] == ':');
	}
	return false;
}

static void enqueue_libraries(struct preload *preload, const struct elf_file *file)
{
	GElf_Shdr header;
	GElf_Dyn entry;
	Elf_Scn *section = elf_file_section(file, ".dynamic", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	struct string_list names = { 0 };
	const char *own_folders = NULL;
	for (int index = 0; data && gelf_getdyn(data, index, &entry); index++) {
		const char *text = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
		if (entry.d_tag == DT_NEEDED && text && names.count < MOST_PRELOADED)
			VECTOR_PUSH(preload->arena, names, text);
		if ((entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH) && text &&
		    strlen(text) < PATH_MAX)
			own_folders = text;
	}
	VECTOR_EACH (name, names)
		if (!search_folders(preload, file->name, getenv("LD_LIBRARY_PATH"), *name) &&
		    !search_folders(preload, file->name, own_folders, *name))
			search_folders(preload, file->name, system_library_folders, *name);
}

void binaries_preload(struct binaries *binaries, const char *path)
{
	struct preload preload = { .binaries = binaries, .arena = arena_create() };
	enqueue(&preload, path);
	for (size_t index = 0; index < preload.queue.count; index++) {
		binaries_prepare(binaries, preload.queue.items[index]);
		enqueue_libraries(&preload, preload.queue.items[index]->elf);
	}
	arena_destroy(preload.arena);
}
