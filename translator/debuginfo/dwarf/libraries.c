/* The libraries that a program needs, or that a process has. */
#include "common/elf/libraries.h"
#include "common/kernel/process_maps.h"
#include "common/kernel/processes.h"
#include "translator/debuginfo/dwarf/user_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_LIBRARIES = 4096,
};

struct library_use {
	const char *name; /* as it was asked for */
	struct elf_file *file;
};

struct dependencies {
	VECTOR(struct library_use) uses;
	struct table seen;
};

static struct elf_file *open_candidate(const struct library_search *search, const char *path)
{
	const char *why;
	return user_file_open(search->data, search->root, path, &why);
}

struct elf_file *user_library_named(struct translation *translation, const char *root,
				    const char *name)
{
	return find_library(&(struct library_search){ translation->arena, root, open_candidate,
						      translation,
						      target_variable(translation->settings,
								      "LD_LIBRARY_PATH") },
			    NULL, NULL, name);
}

static struct elf_file *find_needed(struct translation *translation, const struct elf_file *program,
				    const struct elf_file *user, const char *name)
{
	return find_library(&(struct library_search){ translation->arena, program->root,
						      open_candidate, translation,
						      target_variable(translation->settings,
								      "LD_LIBRARY_PATH") },
			    program, user, name);
}

static void add_use(struct dependencies *all, const char *name, struct elf_file *file)
{
	if (!file || table_find_name(&all->seen, name) || all->uses.count >= MOST_LIBRARIES)
		return;
	*table_insert_name(file->arena, &all->seen, name) = file;
	VECTOR_PUSH(file->arena, all->uses, (struct library_use){ name, file });
}

/* A library that an upgrade has replaced can still be reached through the process. */
static struct elf_file *open_mapped(struct translation *translation, const char *root, int pid,
				    const struct mapping *mapping)
{
	struct arena *arena = translation->arena;
	if (mapping->path[0] != '/')
		return NULL;
	const char *path = path_seen_by_process(arena, pid, mapping->path);
	const char *why, *mark = strstr(path, " (deleted)");
	if (!mark)
		return user_file_open(translation, root, path, &why);
	struct stat status;
	const char *link = arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
					mapping->start, mapping->end);
	bool is_regular = stat(link, &status) == 0 && S_ISREG(status.st_mode);
	int descriptor = is_regular ? open(link, O_RDONLY | O_CLOEXEC) : -1;
	if (descriptor < 0)
		return NULL;
	const char *name = arena_copy(arena, path, mark - path);
	struct elf_file *file = elf_file_adopt(arena, descriptor, root, name, &why);
	if (file)
		file->path = link;
	return file;
}

static void add_mapped(struct translation *translation, const struct elf_file *program, int pid,
		       struct dependencies *all)
{
	struct mapping_list mappings = read_mappings(translation->arena, pid);
	VECTOR_EACH (mapping, mappings) {
		struct elf_file *file =
			mapping->is_code ? open_mapped(translation, program->root, pid, mapping)
					 : NULL;
		if (!file || strcmp(file->name, program->name) == 0)
			continue;
		struct string_list names = dynamic_strings(file, DT_SONAME);
		add_use(all, names.count ? names.items[0] : last_path_component(file->name), file);
	}
}

TRANSLATION_STATE_BY_KEY(struct dependencies *, known_dependencies);

static const struct dependencies *dependencies_of(struct translation *translation,
						  struct elf_file *program, int pid)
{
	struct arena *arena = translation->arena;
	const char *key = arena_printf(arena, "%d %s", pid, program->path);
	struct dependencies *all = *known_dependencies(translation, key);
	if (all)
		return all;
	all = ARENA_NEW(arena, struct dependencies);
	*known_dependencies(translation, key) = all;

	if (pid)
		add_mapped(translation, program, pid, all);
	for (size_t index = 0; index <= all->uses.count; index++) {
		const struct elf_file *user = index ? all->uses.items[index - 1].file : program;
		struct string_list needed = dynamic_strings(user, DT_NEEDED);
		VECTOR_EACH (name, needed)
			if (!table_find_name(&all->seen, *name))
				add_use(all, *name, find_needed(translation, program, user, *name));
	}
	return all;
}

/* "libc" stands for "libc.so.6", and not for "libcrypt.so.1". */
static bool names_library(const char *pattern, const char *name)
{
	size_t length = strlen(pattern);
	return fnmatch(pattern, name, 0) == 0 || (strncmp(pattern, name, length) == 0 &&
						  (name[length] == '.' || name[length] == '-'));
}

struct elf_file_list user_libraries_matching(struct translation *translation,
					     struct elf_file *program, int pid, const char *pattern,
					     const char **why)
{
	struct arena *arena = translation->arena;
	struct elf_file_list files = { 0 };
	struct table seen = { 0 };
	const struct dependencies *all = dependencies_of(translation, program, pid);
	VECTOR_EACH (use, all->uses) {
		if (table_find_pointer(&seen, use->file) ||
		    !(names_library(pattern, use->name) ||
		      names_library(pattern, use->file->name) ||
		      names_library(pattern, last_path_component(use->file->name))))
			continue;
		*table_insert_pointer(arena, &seen, use->file) = use->file;
		VECTOR_PUSH(arena, files, use->file);
	}
	if (files.count)
		return files;
	if (strchr(pattern, '/'))
		return user_files_matching(translation, pid, pattern, why);

	struct elf_file *file = find_needed(translation, program, program, pattern);
	if (file)
		VECTOR_PUSH(arena, files, file);
	else
		*why = arena_printf(arena, "'%s' uses no library that matches '%s'", program->name,
				    pattern);
	return files;
}

bool user_file_bias_in_process(struct arena *arena, const struct elf_file *file, int pid,
			       uint64_t *bias)
{
	struct stat status;
	if (fstat(file->descriptor, &status) < 0)
		return false;
	struct mapping_list mappings = read_mappings(arena, pid);
	uint64_t page_mask = sysconf(_SC_PAGESIZE) - 1;
	VECTOR_EACH (mapping, mappings) {
		if (!mapping->is_code || mapping->inode != status.st_ino)
			continue;
		VECTOR_EACH (segment, file->segments)
			if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
			    (segment->p_offset & ~page_mask) == mapping->offset) {
				*bias = mapping->start - (segment->p_vaddr & ~page_mask);
				return true;
			}
	}
	return false;
}

struct elf_file *user_file_at_address(struct translation *translation, int pid, uint64_t *address)
{
	struct arena *arena = translation->arena;
	struct mapping_list mappings = read_mappings(arena, pid);
	VECTOR_EACH (mapping, mappings) {
		if (!mapping->is_code || *address < mapping->start || *address >= mapping->end)
			continue;
		struct elf_file *file =
			open_mapped(translation, root_of_process(arena, pid), pid, mapping);
		if (file &&
		    elf_file_address_of(file, *address - mapping->start + mapping->offset, address))
			return file;
	}
	return NULL;
}

static bool is_replaced_version(const char *shown, const char *path,
				const struct elf_file_list *files)
{
	const char *mark = strstr(shown, " (deleted)");
	size_t length = mark ? (size_t)(mark - shown) : 0;
	bool is_named = mark && strlen(path) == length && memcmp(path, shown, length) == 0;
	VECTOR_EACH (file, *files)
		is_named |= mark && strlen((*file)->name) == length &&
			    memcmp((*file)->name, shown, length) == 0;
	return is_named;
}

static void add_replaced_in(struct translation *translation, int pid, const char *path,
			    struct elf_file_list *files, struct table *inodes)
{
	struct arena *arena = translation->arena;
	struct mapping_list mappings = read_mappings(arena, pid);
	VECTOR_EACH (mapping, mappings) {
		if (!mapping->is_code ||
		    table_find(inodes, &mapping->inode, sizeof(mapping->inode)) ||
		    !strstr(mapping->path, " (deleted)") ||
		    !is_replaced_version(path_seen_by_process(arena, pid, mapping->path), path,
					 files))
			continue;
		struct elf_file *file =
			open_mapped(translation, root_of_process(arena, pid), pid, mapping);
		*table_insert(arena, inodes, &mapping->inode, sizeof(mapping->inode)) = file;
		if (file)
			VECTOR_PUSH(arena, *files, file);
	}
}

void user_files_add_replaced(struct translation *translation, const char *path,
			     struct elf_file_list *files)
{
	struct arena *arena = translation->arena;
	int target = translation->settings->target_pid;
	if (translation->settings->command)
		return;
	struct number_list processes =
		target ? descendants_of(arena, target) : all_processes(arena);
	if (target)
		VECTOR_PUSH(arena, processes, target);
	struct table inodes = { 0 };
	VECTOR_EACH (pid, processes) {
		char shown[PATH_MAX] = "";
		if (target ||
		    (readlink(arena_printf(arena, "/proc/%d/exe", *pid), shown, sizeof(shown) - 1) >
			     0 &&
		     is_replaced_version(shown, path, files) && !*root_of_process(arena, *pid)))
			add_replaced_in(translation, *pid, path, files, &inodes);
	}
}
