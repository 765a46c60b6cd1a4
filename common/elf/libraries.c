#include "common/elf/libraries.h"

#include "common/architectures/cpu.h"
#include "common/base/buffer.h"
#include "common/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE_MAGIC "glibc-ld.so.cache1.1"

enum {
	LARGEST_CACHE = 64 << 20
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

/* Returns the entries of FILE's dynamic section, and the section that holds their strings. */
static Elf_Data *dynamic_entries(const struct elf_file *file, size_t *strings)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".dynamic", &header);
	*strings = section ? header.sh_link : 0;
	return section ? elf_getdata(section, NULL) : NULL;
}

struct string_list dynamic_strings(const struct elf_file *file, int64_t tag)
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

bool elf_file_is_program(const struct elf_file *file)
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
		if (starts_with(folder, spellings[index]))
			return arena_printf(user->arena, "%.*s%s",
					    (int)(basename(user->name) - user->name), user->name,
					    folder + strlen(spellings[index]));
	return folder;
}

/* USER, unless NULL, is the file that $ORIGIN refers to. */
static struct elf_file *search_folders(const struct library_search *search, const char *folders,
				       const struct elf_file *user, const char *name)
{
	struct arena *arena = search->arena;
	for (const char *end; folders && *folders; folders = *end ? end + 1 : end) {
		end = strchrnul(folders, ':');
		const char *folder = arena_copy(arena, folders, end - folders);
		if (user)
			folder = expand_origin(user, folder);
		struct elf_file *file = search->open(
			search, arena_printf(arena, "%s/%s", *folder ? folder : ".", name));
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
	buffer_truncate(contents, MAX(size, 0));
	close(descriptor);
}

static struct elf_file *search_cache(const struct library_search *search, const char *name)
{
	struct buffer contents = { 0 };
	struct cache_header header = { 0 };
	struct elf_file *file = NULL;
	read_cache(search->arena, search->root, &contents);
	const char *start =
		memmem(buffer_text(&contents), contents.length, CACHE_MAGIC, sizeof(header.magic));
	size_t size = start ? contents.length - (start - contents.bytes) : 0;
	if (size >= sizeof(header))
		memcpy(&header, start, sizeof(header));
	for (size_t index = 0; index < header.count && !file; index++) {
		struct cache_entry entry;
		size_t offset = sizeof(header) + index * sizeof(entry);
		if (offset + sizeof(entry) > size)
			break;
		memcpy(&entry, start + offset, sizeof(entry));
		if (entry.name < size && entry.path < size && strcmp(start + entry.name, name) == 0)
			file = search->open(search, start + entry.path);
	}
	buffer_release(&contents);
	return file;
}

static struct elf_file *search_tag(const struct library_search *search, const struct elf_file *user,
				   int64_t tag, const char *name)
{
	struct string_list lists = user ? dynamic_strings(user, tag) : (struct string_list){ 0 };
	return lists.count ? search_folders(search, lists.items[0], user, name) : NULL;
}

struct elf_file *find_library(const struct library_search *search, const struct elf_file *program,
			      const struct elf_file *user, const char *name)
{
	if (strchr(name, '/'))
		return search->open(search, name);
	struct elf_file *file = search_tag(search, user, DT_RPATH, name);
	if (!file)
		file = search_tag(search, program, DT_RPATH, name);
	if (!file && (search->folders || !*search->root))
		file = search_folders(search,
				      search->folders ? search->folders : getenv("LD_LIBRARY_PATH"),
				      NULL, name);
	if (!file)
		file = search_tag(search, user, DT_RUNPATH, name);
	if (!file)
		file = search_cache(search, name);
	return file ? file : search_folders(search, system_library_folders, NULL, name);
}
