/* Which files of a folder belong to the library. */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/syntax/catalogue.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
	MOST_FOLDER_DEPTH = 32
};

struct search {
	struct translation *translation;
	enum folder_role role;
	struct table *seen;
	const char *root;
	struct tapset_list files;
};

/* Returns whether KEY is new. */
static bool claim(struct search *search, const void *key, size_t size)
{
	void **place = table_insert(search->translation->arena, search->seen, key, size);
	bool is_new = !*place;
	*place = search->seen;
	return is_new;
}

static bool claim_inode(struct search *search, const struct stat *status)
{
	uint64_t identity[] = { status->st_dev, status->st_ino };
	return claim(search, identity, sizeof(identity));
}

/* bpf/NAME and linux/NAME are two versions of one file.  The names of built-in files are ours
 * alone, so they hide nobody's. */
static bool claim_name(struct search *search, const char *name)
{
	if (search->role == FOLDER_BUILT_IN)
		return true;
	if (starts_with(name, "linux/"))
		name = arena_printf(search->translation->arena, "bpf/%s", name + 6);
	return claim(search, name, strlen(name));
}

static void add_file(struct search *search, const char *name, const struct stat *status)
{
	struct arena *arena = search->translation->arena;
	if (!claim_inode(search, status) || !claim_name(search, name))
		return;
	struct tapset_file *file = ARENA_NEW(arena, struct tapset_file);
	file->path = arena_printf(arena, "%s/%s", search->root, name);
	file->relative_name = name;
	file->holds_macros = ends_with(name, ".stpm");
	file->is_built_in = search->role == FOLDER_BUILT_IN;
	file->is_alias_list = file->is_built_in && ends_with(name, ".aliases.stp");
	file->size = status->st_size;
	file->modified = status->st_mtim;
	if (starts_with(name, "PATH/") && strchr(name + 5, '/'))
		file->process_path =
			arena_copy(arena, name + 4, (size_t)(strrchr(name, '/') - name - 4));
	VECTOR_PUSH(arena, search->files, file);
}

static bool is_for_other_target(const char *name)
{
	static const char *const targets[] = { "dyninst", "x86_64",  "i386",     "arm",
					       "arm64",   "powerpc", "s390",     "ia64",
					       "mips",    "riscv",   "loongarch" };
	for (size_t index = 0; index < ARRAY_LENGTH(targets); index++)
		if (strcmp(name, targets[index]) == 0)
			return true;
	return name[0] >= '0' && name[0] <= '9';
}

static bool is_searched(const struct search *search, const char *parent, const char *name)
{
	const char *release = search->translation->settings->kernel_release;
	size_t length = strlen(name);
	if (starts_with(parent, "PATH/") || (!parent[0] && strcmp(name, "PATH") == 0))
		return true;
	if (!release && is_for_other_target(name))
		return true;
	if (release && strncmp(release, name, length) == 0 && strchr(".-", release[length]))
		return true;
	if (strcmp(name, "bpf") == 0 || strcmp(name, "linux") == 0 || strcmp(name, cpu_name) == 0)
		return true;
	return search->role == FOLDER_BUILT_IN && !is_for_other_target(name);
}

static struct string_list sorted_entries(struct arena *arena, DIR *folder)
{
	struct string_list names = { 0 };
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.' &&
		    (entry->d_type != DT_REG || ends_with(entry->d_name, ".stp") ||
		     ends_with(entry->d_name, ".stpm")))
			VECTOR_PUSH(arena, names, arena_string(arena, entry->d_name));
	VECTOR_SORT(names, compare_strings);
	return names;
}

/* PREFIX is empty, or ends with a slash. */
static void search_folder(struct search *search, const char *prefix, unsigned depth)
{
	struct arena *arena = search->translation->arena;
	DIR *folder = opendir(arena_printf(arena, "%s/%s", search->root, prefix));
	if (!folder)
		return;
	struct string_list names = sorted_entries(arena, folder);
	VECTOR_EACH (name, names) {
		struct stat status;
		if (fstatat(dirfd(folder), *name, &status, 0) != 0)
			continue;
		if (S_ISREG(status.st_mode) &&
		    (ends_with(*name, ".stp") || ends_with(*name, ".stpm")))
			add_file(search, arena_printf(arena, "%s%s", prefix, *name), &status);
		else if (S_ISDIR(status.st_mode) && depth < MOST_FOLDER_DEPTH &&
			 is_searched(search, prefix, *name) && claim_inode(search, &status))
			search_folder(search, arena_printf(arena, "%s%s/", prefix, *name),
				      depth + 1);
	}
	closedir(folder);
}

struct tapset_list find_tapset_files(struct translation *translation, enum folder_role role,
				     struct table *seen)
{
	const struct settings *settings = translation->settings;
	struct search search = { .translation = translation, .role = role, .seen = seen };

	/* With `-I .`, the script itself is in a searched folder. */
	struct stat status;
	if (role == FOLDER_GIVEN && settings->script_path && !stat(settings->script_path, &status))
		claim_inode(&search, &status);

	VECTOR_EACH (root, settings->tapset_folders[role]) {
		search.root = *root;
		search_folder(&search, "", 0);
	}
	return search.files;
}
