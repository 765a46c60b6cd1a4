#include "translator/driver/folders.h"

#include "common/base/diagnostics.h"
#include "translator/driver/locations.h"
#include "translator/driver/options.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char system_suffix[] = "/systemtap/tapset";

bool is_folder(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *resolved_path(struct arena *arena, const char *path)
{
	char resolved[PATH_MAX];
	return realpath(path, resolved) ? arena_string(arena, resolved) : NULL;
}

/* Returns NULL if there is no such file. */
static const char *beside_program(struct arena *arena, const char *relative)
{
	char program[PATH_MAX] = "";
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) <= 0)
		return NULL;
	int length = (int)(strrchr(program, '/') - program);
	return resolved_path(arena, arena_printf(arena, "%.*s/%s", length, program, relative));
}

/* The build leaves a link to the source's tapsets beside stap. */
static const char *uninstalled_tapsets(struct arena *arena)
{
	return beside_program(arena, "source-tapsets");
}

static const char *installed_data(struct arena *arena, const char *name)
{
	const char *moved = beside_program(arena, arena_printf(arena, "../share/bpftap/%s", name));
	return moved ? moved : arena_printf(arena, "%s/%s", DATA_FOLDER, name);
}

static bool is_system_folder(struct arena *arena, const char *path)
{
	const char *resolved = resolved_path(arena, path);
	const char *found = resolved ? strstr(resolved, system_suffix) : NULL;
	return found && strcmp(found, system_suffix) == 0;
}

static void choose_built_in(struct arena *arena, struct settings *settings, const char *replacement)
{
	struct string_list *folders = &settings->tapset_folders[FOLDER_BUILT_IN];
	const char *source = replacement ? NULL : uninstalled_tapsets(arena);
	if (!source) {
		const char *folder = replacement ? replacement : installed_data(arena, "tapsets");
		VECTOR_PUSH(arena, *folders, folder);
		settings->tapset_index = arena_printf(arena, "%s/.index", folder);
		return;
	}
	VECTOR_PUSH(arena, *folders, source);
	const char *generated = beside_program(arena, "tapsets");
	if (generated && strcmp(generated, source) != 0)
		VECTOR_PUSH(arena, *folders, generated);
	settings->tapset_index = beside_program(arena, "tapsets.index");
}

void choose_tapset_folders(struct arena *arena, struct settings *settings)
{
	struct string_list *system = &settings->tapset_folders[FOLDER_SYSTEM];
	const char *named = getenv("SYSTEMTAP_TAPSET");
	if (named && !named[0])
		named = NULL;

	/* Wrappers such as QEMU's name SystemTap's folder, and expect the standard library in it.
	 */
	if (named && is_system_folder(arena, named)) {
		VECTOR_PUSH(arena, *system, named);
		named = NULL;
	}
	choose_built_in(arena, settings, named);

	const char *data = getenv("XDG_DATA_DIRS");
	char *rest = arena_string(arena, data && data[0] ? data : "/usr/local/share:/usr/share");
	for (const char *entry; (entry = strsep(&rest, ":"));)
		if (entry[0])
			VECTOR_PUSH(arena, *system,
				    arena_printf(arena, "%s%s", entry, system_suffix));
}

const char *default_cache_folder(struct arena *arena)
{
	const char *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");
	if (cache && cache[0] == '/')
		return arena_printf(arena, "%s/bpftap", cache);
	return home && home[0] == '/' ? arena_printf(arena, "%s/.cache/bpftap", home) : NULL;
}

static bool names_example(const char *name, const char *path)
{
	size_t length = strlen(name);
	size_t end = strlen(path);
	if (length < 4 || strcmp(name + length - 4, ".stp") != 0)
		end -= 4;
	return end > length && path[end - length - 1] == '/' &&
	       strncmp(path + end - length, name, length) == 0;
}

static const char *examples_folder(struct arena *arena)
{
	const char *source = uninstalled_tapsets(arena);
	if (!source)
		return installed_data(arena, "examples");
	return arena_printf(arena, "%.*s/examples", (int)(strrchr(source, '/') - source), source);
}

static int compare_entries(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

struct string_list example_paths(struct arena *arena)
{
	struct string_list paths = { 0 };
	char *roots[] = { (char *)examples_folder(arena), NULL };
	FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
	if (!walk)
		return paths;
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		const char *suffix = strrchr(entry->fts_name, '.');
		if (entry->fts_info == FTS_F && suffix && strcmp(suffix, ".stp") == 0)
			VECTOR_PUSH(arena, paths, arena_string(arena, entry->fts_path));
	}
	fts_close(walk);
	return paths;
}

const char *find_example(struct arena *arena, const char *name)
{
	struct string_list paths = example_paths(arena);
	struct string_list names = { 0 };
	VECTOR_EACH (path, paths) {
		if (names_example(name, *path))
			return *path;
		VECTOR_PUSH(arena, names, strrchr(*path, '/') + 1);
	}
	complain("there is no example '%s' in %s%s", name, examples_folder(arena),
		 similar_names(arena, name, &names));
	return NULL;
}
