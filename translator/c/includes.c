#include "translator/c/includes.h"

#include "common/architectures/cpu.h"
#include "common/kernel/kernel_files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
	LARGEST_HEADER = 16 << 20
};

struct source *c_read_source(struct c_unit *unit, const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_HEADER)
		return NULL;
	struct source *source = ARENA_NEW(unit->arena, struct source);
	source->name = path;
	source->text = read_whole_file(unit->arena, AT_FDCWD, path, &source->length);
	return source->text ? source : NULL;
}

TRANSLATION_STATE(struct string_list, header_folders);

static void add_from_environment(struct arena *arena, struct string_list *folders, const char *name)
{
	char *rest = getenv(name) ? arena_string(arena, getenv(name)) : NULL;
	for (const char *folder; (folder = strsep(&rest, ":"));)
		VECTOR_PUSH(arena, *folders, *folder ? folder : ".");
}

/* A compiler's, with our own stand-ins for the headers that come with one. */
static struct string_list search_path(struct c_unit *unit)
{
	struct arena *arena = unit->arena;
	const struct settings *settings = unit->translation->settings;
	struct string_list *folders = header_folders(unit->translation);
	if (folders->count)
		return *folders;
	add_from_environment(arena, folders, "CPATH");
	add_from_environment(arena, folders, "C_INCLUDE_PATH");
	VECTOR_EACH (folder, settings->tapset_folders[FOLDER_BUILT_IN])
		VECTOR_PUSH(arena, *folders, arena_printf(arena, "%s/c/compiler", *folder));
	const char *root = settings->sysroot;
	VECTOR_PUSH(arena, *folders, arena_printf(arena, "%s/usr/local/include", root));
	VECTOR_PUSH(arena, *folders,
		    arena_printf(arena, "%s/usr/include/%s", root, multiarch_name));
	VECTOR_PUSH(arena, *folders, arena_printf(arena, "%s/usr/include", root));
	return *folders;
}

const struct source *c_find_header(struct c_unit *unit, struct c_header *header)
{
	struct source *found = NULL;
	if (header->includer) {
		const char *path = header->includer->name, *slash = strrchr(path, '/');
		int length = slash && header->name[0] != '/' ? (int)(slash + 1 - path) : 0;
		found = c_read_source(
			unit, arena_printf(unit->arena, "%.*s%s", length, path, header->name));
		if (found)
			found->is_library = header->includer->is_library;
	}
	if (found || unit->is_embedded)
		return found;
	if (header->name[0] == '/')
		return c_read_source(unit, header->name);
	struct string_list folders = search_path(unit);
	while (!found && header->folder < folders.count)
		found = c_read_source(unit,
				      arena_printf(unit->arena, "%s/%s",
						   folders.items[header->folder++], header->name));
	return found;
}
