/* Finding programs by path, by pattern and by process. */
#include "translator/debuginfo/dwarf/user_files.h"

#include "common/architectures/cpu.h"
#include "common/base/text.h"
#include "translator/architectures/architecture.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MOST_INTERPRETERS = 4, /* as the kernel allows */
	LONGEST_SCRIPT_LINE = 256,
	NATIVE_FOLDERS = 2, /* /usr/lib and /lib, which are one folder unless the system is old */
};

static struct elf_file *if_native(struct elf_file *file, const char **why)
{
	if (!file)
		return NULL;
	const char *fault = NULL;
	if (file->header.e_machine != architecture_for(elf_file_word_size(file))->elf_machine)
		fault = arena_printf(file->arena, "is for another architecture than %s", cpu_name);
	else if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
		fault = "is neither a program nor a shared library";
	else if (!file->segments.count)
		fault = "is damaged: it has nothing to load";
	if (!fault)
		return file;
	*why = arena_printf(file->arena, "'%s' %s", file->name, fault);
	return NULL;
}

TRANSLATION_STATE_BY_KEY(struct elf_file *, opened_inode);

/* By root and path, but the last by process id. */
TRANSLATION_STATE_BY_KEY(struct elf_file *, opened_file);
TRANSLATION_STATE_BY_KEY(struct elf_file *, found_file);
TRANSLATION_STATE_BY_KEY(bool, is_file_assumed);
TRANSLATION_STATE_BY_KEY(bool, is_inode_assumed);
TRANSLATION_STATE_BY_KEY(struct elf_file *, executable);

/* Breakpoints belong to the inode, so its hard links are one file, under the first name given. */
static struct elf_file *first_link(struct translation *translation, const char *root,
				   struct elf_file *file)
{
	struct stat status;
	if (!file || fstat(file->descriptor, &status) != 0)
		return file;
	struct elf_file **first =
		opened_inode(translation, arena_printf(translation->arena, "%ju %ju %s",
						       (uintmax_t)status.st_dev,
						       (uintmax_t)status.st_ino, root));
	return *first = *first ?: file;
}

struct elf_file *user_file_open(struct translation *translation, const char *root, const char *path,
				const char **why)
{
	struct arena *arena = translation->arena;
	const char *name = path_in_root(arena, root, path);
	struct elf_file **entry =
		opened_file(translation, arena_printf(arena, "%s%s", root, name ? name : path));
	if (!*entry)
		*entry = first_link(translation, root, elf_file_open(arena, root, path, why));
	return if_native(*entry, why);
}

void user_file_assume(struct translation *translation, const struct elf_file *file)
{
	bool *entry = is_file_assumed(translation, file->path);
	if (*entry)
		return;
	*entry = true;
	VECTOR_PUSH(translation->arena, translation->module->assumptions,
		    (struct module_assumption){ ASSUME_FILE, file->path, elf_file_identity(file) });
}

struct stat user_file_assume_inode(struct translation *translation, const struct elf_file *file)
{
	struct stat status = { 0 };
	fstat(file->descriptor, &status);
	user_file_assume(translation, file);
	bool *entry = is_inode_assumed(translation, file->path);
	const char *number = arena_printf(translation->arena, "%ju", (uintmax_t)status.st_ino);
	if (!*entry)
		VECTOR_PUSH(translation->arena, translation->module->assumptions,
			    (struct module_assumption){ ASSUME_INODE, file->path, number });
	*entry = true;
	return status;
}

static bool is_regular_file(struct arena *arena, const char *root, const char *path)
{
	struct stat status;
	const char *name = path_in_root(arena, root, path);
	return name && stat(arena_printf(arena, "%s%s", root, name), &status) == 0 &&
	       S_ISREG(status.st_mode);
}

/* Returns the path that NAME stands for under ROOT, or NULL if nothing is there. */
static const char *locate(struct translation *translation, const char *root, const char *name)
{
	struct arena *arena = translation->arena;
	if (strchr(name, '/'))
		return path_in_root(arena, root, name) || errno == EACCES ? name : NULL;
	const char *folders = target_variable(translation->settings, "PATH");
	folders = folders ? folders : getenv("PATH");
	folders = arena_printf(arena, "%s:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:.",
			       folders ? folders : "/usr/bin");
	for (const char *end; *folders; folders = *end ? end + 1 : end) {
		end = strchrnul(folders, ':');
		const char *path =
			arena_printf(arena, "%.*s/%s", (int)(end - folders), folders, name);
		if (end > folders && is_regular_file(arena, root, path))
			return path;
	}
	return NULL;
}

/* Returns the program that a script's first line names, or NULL for any other file. */
static const char *interpreter_of(struct translation *translation, const char *root,
				  const char *path)
{
	struct arena *arena = translation->arena;
	char line[LONGEST_SCRIPT_LINE + 1] = "", *rest;
	if (!is_regular_file(arena, root, path))
		return NULL;
	int descriptor = open(arena_printf(arena, "%s%s", root, path_in_root(arena, root, path)),
			      O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	if (descriptor < 0)
		return NULL;
	ssize_t length = read(descriptor, line, LONGEST_SCRIPT_LINE);
	close(descriptor);
	if (length < 2 || !starts_with(line, "#!"))
		return NULL;
	line[strcspn(line, "\r\n")] = '\0';
	const char *word = strtok_r(line + 2, " \t", &rest);
	if (word && strcmp(last_path_component(word), "env") == 0)
		do
			word = strtok_r(NULL, " \t", &rest);
		while (word && (*word == '-' || strchr(word, '=')));
	return word ? locate(translation, root, arena_string(arena, word)) : NULL;
}

static struct elf_file *open_program(struct translation *translation, const char *root,
				     const char *path, const char **why)
{
	for (unsigned depth = 0; path && depth <= MOST_INTERPRETERS; depth++) {
		struct elf_file *file = user_file_open(translation, root, path, why);
		if (file)
			return file;
		path = interpreter_of(translation, root, path);
	}
	return NULL;
}

static const char *first_root(struct translation *translation, int pid)
{
	const char *root = pid ? root_of_process(translation->arena, pid) : "";
	return *root ? root : translation->settings->sysroot;
}

/* Other distributions keep in /lib64 or /usr/lib what Debian keeps in a folder for the
 * architecture. Returns where PATTERN leads there, by way of the WHICH-th such folder; or NULL. */
static const char *in_native_folder(struct arena *arena, const char *pattern, size_t which)
{
	static const char *const folders[] = { "/usr/lib", "/lib", "/usr/lib64", "/lib64" };
	for (const char *end = pattern; *end && (end = strchr(end + 1, '/'));)
		for (size_t index = 0; index < ARRAY_LENGTH(folders); index++)
			if (fnmatch(arena_copy(arena, pattern, (size_t)(end - pattern)),
				    folders[index], FNM_PATHNAME) == 0)
				return arena_printf(arena, "%s/%s%s", folders[which],
						    multiarch_name, end);
	return NULL;
}

static struct elf_file *find_under(struct translation *translation, const char *root,
				   const char *name, const char **why)
{
	const char *path = locate(translation, root, name);
	for (size_t which = 0; !path && which < NATIVE_FOLDERS; which++) {
		const char *native = in_native_folder(translation->arena, name, which);
		path = native ? locate(translation, root, native) : NULL;
	}
	if (path)
		return open_program(translation, root, path, why);
	return strchr(name, '/') ? NULL : user_library_named(translation, root, name);
}

struct elf_file *user_file_find(struct translation *translation, int pid, const char *path,
				const char **why)
{
	const char *root = first_root(translation, pid), *sysroot = translation->settings->sysroot;
	struct elf_file **entry =
		found_file(translation, arena_printf(translation->arena, "%s%s", root, path));
	struct elf_file *file = *entry;
	if (file)
		return file;

	const char *fault = NULL;
	file = find_under(translation, root, path, &fault);
	if (!file && !fault && strcmp(root, sysroot) != 0)
		file = find_under(translation, sysroot, path, &fault);
	if (!file)
		*why = fault ? fault
			     : arena_printf(translation->arena, "cannot find executable '%s'",
					    path);
	*entry = file;
	return file;
}

static void add_matches(struct translation *translation, const char *root, const char *pattern,
			struct elf_file_list *files)
{
	struct arena *arena = translation->arena;
	struct table seen = { 0 };
	glob_t found = { 0 };
	glob(arena_printf(arena, "%s%s%s", root, *root && *pattern != '/' ? "/" : "", pattern), 0,
	     NULL, &found);
	for (size_t which = 0; which < NATIVE_FOLDERS; which++) {
		const char *native = in_native_folder(arena, pattern, which);
		if (native)
			glob(arena_printf(arena, "%s%s", root, native), GLOB_APPEND, NULL, &found);
	}
	for (size_t index = 0; index < found.gl_pathc; index++) {
		const char *ignored, *path = found.gl_pathv[index] + strlen(root);
		struct elf_file *file = user_file_open(translation, root, path, &ignored);
		struct stat status;
		if (!file || fstat(file->descriptor, &status) != 0)
			continue;
		/* A probe is on the file, so a second name for it would make each event two. */
		uint64_t key[] = { status.st_dev, status.st_ino };
		void **first = table_insert(arena, &seen, key, sizeof(key));
		if (!*first)
			VECTOR_PUSH(arena, *files, file);
		*first = file;
	}
	globfree(&found);
}

struct elf_file_list user_files_matching(struct translation *translation, int pid,
					 const char *pattern, const char **why)
{
	struct elf_file_list files = { 0 };
	struct elf_file *file = user_file_find(translation, pid, pattern, why);
	if (file)
		VECTOR_PUSH(translation->arena, files, file);
	if (file || !has_wildcard(pattern))
		return files;
	add_matches(translation, first_root(translation, pid), pattern, &files);
	if (!files.count)
		*why = arena_printf(translation->arena, "no program or library matches '%s'",
				    pattern);
	return files;
}

static bool is_open_on(const struct elf_file *file, const char *path)
{
	struct stat opened, named;
	return fstat(file->descriptor, &opened) == 0 && stat(path, &named) == 0 &&
	       opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool process_exists(struct arena *arena, int pid)
{
	return access(arena_printf(arena, "/proc/%d", pid), F_OK) == 0;
}

static struct elf_file *open_executable(struct translation *translation, int pid, const char **why)
{
	struct arena *arena = translation->arena;
	const char *link = arena_printf(arena, "/proc/%d/exe", pid);
	char shown[PATH_MAX] = "";
	if (readlink(link, shown, sizeof(shown) - 1) < 0) {
		int error = errno;
		*why = process_exists(arena, pid)
			       ? arena_printf(arena, "cannot find the program of process %d: %s",
					      pid, strerror(error))
			       : arena_printf(arena, "there is no process %d", pid);
		return NULL;
	}
	const char *root = root_of_process(arena, pid),
		   *name = path_seen_by_process(arena, pid, shown);
	struct elf_file *file = user_file_open(translation, root, name, why);
	if (file && is_open_on(file, link))
		return file;

	int descriptor = open(link, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0) {
		*why = arena_printf(arena, "cannot open '%s': %s", link, strerror(errno));
		return NULL;
	}
	const char *mark = strstr(name, " (deleted)");
	file = elf_file_adopt(arena, descriptor, root,
			      mark ? arena_copy(arena, name, mark - name) : name, why);
	if (file)
		file->path = link;
	return if_native(file, why);
}

struct elf_file *user_file_of_process(struct translation *translation, int pid, const char **why)
{
	const char *name = arena_printf(translation->arena, "%d", pid);
	struct elf_file *file = *executable(translation, name);
	if (!file)
		file = open_executable(translation, pid, why);
	*executable(translation, name) = file;
	return file;
}

struct elf_file *user_file_of_target(struct translation *translation, const char **why)
{
	const struct settings *settings = translation->settings;
	if (settings->target_pid)
		return user_file_of_process(translation, settings->target_pid, why);
	if (settings->command)
		return user_file_find(translation, 0, settings->command, why);
	*why = "unspecified process probe is invalid without a -c COMMAND or -x PID";
	return NULL;
}
