/* Finding shared libraries as the dynamic loader does, without running anything. */
#include "common/base/buffer.h"
#include "translator/debuginfo/dwarf/user_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define DEFAULT_FOLDERS "/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib"

enum {
	LARGEST_CACHE = 64 << 20,
	MOST_LIBRARIES = 4096,
};

/* /etc/ld.so.cache.  Strings are given by their distance from the header. */
struct cache_header {
	char magic[sizeof(CACHE_MAGIC) - 1];
	uint32_t count;
	uint32_t unused[6];
};
struct cache_entry {
	uint32_t flags, name, path, os_version;
	uint64_t capabilities;
};

struct library_use {
	const char *name; /* as it was asked for */
	struct elf_file *file;
};

struct dependencies {
	VECTOR(struct library_use) uses;
	struct table seen;
};

struct mapping {
	uint64_t start, end, offset, inode;
	bool is_code;
	const char *path, *range;
};
struct mapping_list {
	VECTOR_FIELDS(struct mapping);
};

/* Returns the entries of FILE's dynamic section, and the section that holds their strings. */
static Elf_Data *dynamic_entries(const struct elf_file *file, size_t *strings)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".dynamic", &header);
	*strings = section ? header.sh_link : 0;
	return section ? elf_getdata(section, NULL) : NULL;
}

static struct string_list dynamic_strings(const struct elf_file *file, int64_t tag)
{
	struct string_list texts = { 0 };
	size_t strings;
	GElf_Dyn entry;
	Elf_Data *data = dynamic_entries(file, &strings);
	for (int index = 0; data && gelf_getdyn(data, index, &entry) && entry.d_tag; index++) {
		const char *text = entry.d_tag == tag
					   ? elf_strptr(file->elf, strings, entry.d_un.d_val)
					   : NULL;
		if (text)
			VECTOR_PUSH(file->arena, texts, text);
	}
	return texts;
}

bool user_file_is_program(const struct elf_file *file)
{
	size_t strings;
	GElf_Dyn entry;
	Elf_Data *data = dynamic_entries(file, &strings);
	for (int index = 0; data && gelf_getdyn(data, index, &entry) && entry.d_tag; index++)
		if (entry.d_tag == DT_DEBUG ||
		    (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE))
			return true;
	return file->header.e_type == ET_EXEC;
}

static const char *expand_origin(const struct elf_file *user, const char *folder)
{
	static const char *const spellings[] = { "$ORIGIN", "${ORIGIN}" };
	for (size_t index = 0; index < ARRAY_LENGTH(spellings); index++)
		if (strncmp(folder, spellings[index], strlen(spellings[index])) == 0)
			return arena_printf(user->arena, "%.*s%s",
					    (int)(last_path_component(user->name) - user->name),
					    user->name, folder + strlen(spellings[index]));
	return folder;
}

/* USER, unless NULL, is the file that $ORIGIN refers to. */
static struct elf_file *search_folders(struct translation *translation, const char *root,
				       const char *folders, const struct elf_file *user,
				       const char *name)
{
	struct arena *arena = translation->arena;
	for (const char *end; folders && *folders; folders = *end ? end + 1 : end) {
		end = strchrnul(folders, ':');
		const char *why, *folder = arena_copy(arena, folders, end - folders);
		if (user)
			folder = expand_origin(user, folder);
		struct elf_file *file = user_file_open(
			translation, root,
			arena_printf(arena, "%s/%s", *folder ? folder : ".", name), &why);
		if (file)
			return file;
	}
	return NULL;
}

static void read_cache(struct arena *arena, const char *root, struct buffer *contents)
{
	struct stat status;
	const char *name = path_in_root(arena, root, "/etc/ld.so.cache");
	const char *path = name ? arena_printf(arena, "%s%s", root, name) : "";
	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_CACHE)
		return;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	if (descriptor < 0)
		return;
	ssize_t size = read(descriptor, buffer_extend(contents, status.st_size), status.st_size);
	buffer_truncate(contents, size < 0 ? 0 : size);
	close(descriptor);
}

static struct elf_file *search_cache(struct translation *translation, const char *root,
				     const char *name)
{
	struct buffer contents = { 0 };
	struct cache_header header = { 0 };
	struct elf_file *file = NULL;
	read_cache(translation->arena, root, &contents);
	const char *start =
		memmem(buffer_text(&contents), contents.length, CACHE_MAGIC, sizeof(header.magic));
	size_t size = start ? contents.length - (start - contents.bytes) : 0;
	if (size >= sizeof(header))
		memcpy(&header, start, sizeof(header));
	for (size_t index = 0; index < header.count && !file; index++) {
		struct cache_entry entry;
		const char *why;
		size_t offset = sizeof(header) + index * sizeof(entry);
		if (offset + sizeof(entry) > size)
			break;
		memcpy(&entry, start + offset, sizeof(entry));
		if (entry.name < size && entry.path < size && strcmp(start + entry.name, name) == 0)
			file = user_file_open(translation, root, start + entry.path, &why);
	}
	buffer_release(&contents);
	return file;
}

struct elf_file *user_library_named(struct translation *translation, const char *root,
				    const char *name)
{
	struct elf_file *file =
		*root ? NULL
		      : search_folders(translation, root, getenv("LD_LIBRARY_PATH"), NULL, name);
	if (!file)
		file = search_cache(translation, root, name);
	return file ? file : search_folders(translation, root, DEFAULT_FOLDERS, NULL, name);
}

static struct elf_file *search_tag(struct translation *translation, const struct elf_file *user,
				   int64_t tag, const char *name)
{
	struct string_list lists = dynamic_strings(user, tag);
	return lists.count ? search_folders(translation, user->root, lists.items[0], user, name)
			   : NULL;
}

static struct elf_file *find_needed(struct translation *translation, const struct elf_file *program,
				    const struct elf_file *user, const char *name)
{
	const char *why, *root = program->root;
	if (strchr(name, '/'))
		return user_file_open(translation, root, name, &why);
	struct elf_file *file = search_tag(translation, user, DT_RPATH, name);
	if (!file)
		file = search_tag(translation, program, DT_RPATH, name);
	if (!file && !*root)
		file = search_folders(translation, root, getenv("LD_LIBRARY_PATH"), NULL, name);
	if (!file)
		file = search_tag(translation, user, DT_RUNPATH, name);
	return file ? file : user_library_named(translation, root, name);
}

static void add_use(struct dependencies *all, const char *name, struct elf_file *file)
{
	if (!file || table_find_name(&all->seen, name) || all->uses.count >= MOST_LIBRARIES)
		return;
	*table_insert_name(file->arena, &all->seen, name) = file;
	VECTOR_PUSH(file->arena, all->uses, (struct library_use){ name, file });
}

static struct mapping_list read_mappings(struct arena *arena, int pid)
{
	struct mapping_list mappings = { 0 };
	FILE *stream = fopen(arena_printf(arena, "/proc/%d/maps", pid), "re");
	char *line = NULL;
	size_t capacity = 0;
	while (stream && getline(&line, &capacity, stream) > 0) {
		struct mapping mapping;
		char access[5];
		int length = 0;
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.inode,
			   &length) != 5 ||
		    line[length] != '/')
			continue;
		mapping.is_code = strchr(access, 'x');
		mapping.path = arena_copy(arena, line + length, strcspn(line + length, "\n"));
		mapping.range =
			arena_printf(arena, "%" PRIx64 "-%" PRIx64, mapping.start, mapping.end);
		VECTOR_PUSH(arena, mappings, mapping);
	}
	free(line);
	if (stream)
		fclose(stream);
	return mappings;
}

/* A library that an upgrade has replaced can still be reached through the process. */
static struct elf_file *open_mapped(struct translation *translation, const char *root, int pid,
				    const struct mapping *mapping)
{
	struct arena *arena = translation->arena;
	const char *path = path_seen_by_process(arena, pid, mapping->path);
	const char *why, *mark = strstr(path, " (deleted)");
	if (!mark)
		return user_file_open(translation, root, path, &why);
	struct stat status;
	const char *link = arena_printf(arena, "/proc/%d/map_files/%s", pid, mapping->range);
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

struct file_list user_libraries_matching(struct translation *translation, struct elf_file *program,
					 int pid, const char *pattern, const char **why)
{
	struct arena *arena = translation->arena;
	struct file_list files = { 0 };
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
