/* Opening and numbering binaries. */
#include "runtime/symbols/binaries.h"
#include "common/base/text.h"
#include "runtime/kernel/elements.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
	MOST_SEARCHES = 4,
	LARGEST_COPY = 8 << 20,
	BINARY_OVERHEAD = 64 << 10,
};

void binaries_warn(struct binaries *binaries, struct binary *binary, const char *format, ...)
{
	if (binary && binary->has_warned)
		return;
	if (binary)
		binary->has_warned = true;
	struct arena *arena = arena_create();
	for (const char *text = ARENA_FORMAT(arena, format); *text; text++)
		buffer_repeat(&binaries->warnings, harmless_byte(*text), 1);
	buffer_repeat(&binaries->warnings, 0, 1);
	arena_destroy(arena);
}

struct binary *binaries_numbered(struct binaries *binaries, uint16_t number)
{
	return binaries->by_number[number];
}

static void give_number(struct binaries *binaries, struct binary *binary, uint16_t number)
{
	binaries->by_number[number] = binary;
	VECTOR_PUSH(binary->arena, binary->numbers, number);
	if (!binary->number)
		binary->number = number;
}

void binaries_index(struct binaries *binaries, struct binary *binary)
{
	uint64_t key = file_key(&binary->identity);
	*table_insert(binaries->index_arena, &binaries->by_key, &key, sizeof(key)) = binary;
	VECTOR_PUSH(binaries->index_arena, binaries->list, binary);
}

static void add_size(struct binaries *binaries, struct binary *binary, size_t size)
{
	binary->size += size;
	binaries->size += size;
}

static struct binary *obtain(struct binaries *binaries, const struct file_identity *identity)
{
	uint64_t key = file_key(identity);
	struct binary *binary = table_find(&binaries->by_key, &key, sizeof(key));
	if (!binary) {
		struct arena *arena = arena_create();
		binary = ARENA_NEW(arena, struct binary);
		*binary = (struct binary){ .arena = arena, .identity = *identity };
		binaries_index(binaries, binary);
		add_size(binaries, binary, BINARY_OVERHEAD);
	}
	binary->epoch = binaries->epoch;
	return binary;
}

/* Every 64-bit process has the same one as we do. */
static void open_vdso(struct binaries *binaries)
{
	struct binary *binary = obtain(binaries, &(struct file_identity){ 0 });
	binary->name = "vdso";
	binary->is_copy = binary->is_lasting = true;
	give_number(binaries, binary, FILE_VDSO);
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	if (!image)
		return;
	size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	binary->elf = elf_file_from_memory(binary->arena, arena_copy(binary->arena, image, size),
					   size, binary->name, &binary->failure);
}

void binaries_start(struct binaries *binaries)
{
	binaries->roots.arena = binaries->arena;
	binaries->index_arena = arena_create();
	binaries->by_number = memory_array(LAST_FILE + 1, sizeof(struct binary *));
	for (uint32_t number = FIRST_NOTICED_FILE;
	     binaries->file_numbers && number < STACK_MOST_FILES; number++)
		binaries->file_numbers[number - FIRST_NOTICED_FILE] = number;
	open_vdso(binaries);
}

void binaries_finish(struct binaries *binaries)
{
	VECTOR_EACH (binary, binaries->list)
		arena_destroy((*binary)->arena);
	arena_destroy(binaries->index_arena);
	free(binaries->by_number);
	buffer_release(&binaries->warnings);
}

/* Package managers replace files; `cp` overwrites them, which would take our names away. */
static bool may_be_overwritten(const char *name)
{
	static const char *const packaged[] = { "/usr/", "/lib", "/bin/", "/sbin/", "/nix/" };
	for (size_t index = 0; index < ARRAY_LENGTH(packaged); index++)
		if (starts_with(name, packaged[index]))
			return false;
	return true;
}

static bool replace_by_copy(struct found_file *found)
{
	off_t size = found->status.st_size;
	int copy = size <= LARGEST_COPY ? memfd_create("binary", MFD_CLOEXEC) : -1;
	if (copy < 0)
		return false;
	bool is_whole = sendfile(copy, found->descriptor, &(off_t){ 0 }, size) == size;
	close(is_whole ? found->descriptor : copy);
	if (is_whole)
		found->descriptor = copy;
	return is_whole;
}

/* Takes over the descriptor, and keeps only a mapping: there may be thousands of files. */
static void adopt(struct binaries *binaries, struct binary *binary, struct found_file *found)
{
	char magic[SELFMAG];
	binary->name = arena_string(binary->arena, found->name);
	binary->searches = MOST_SEARCHES;
	binary->failure = NULL;
	if (pread(found->descriptor, magic, SELFMAG, 0) != SELFMAG ||
	    memcmp(magic, ELFMAG, SELFMAG) != 0) {
		close(found->descriptor);
		return;
	}
	binary->is_copy = may_be_overwritten(found->name) && replace_by_copy(found);
	add_size(binaries, binary, binary->is_copy ? (size_t)found->status.st_size : 0);
	binary->elf = elf_file_adopt(binary->arena, found->descriptor, found->root, found->name,
				     &binary->failure);
	if (binary->elf && elf_cntl(binary->elf->elf, ELF_C_FDDONE) == 0) {
		close(binary->elf->descriptor);
		binary->elf->descriptor = -1;
	}
}

static void write_path(const struct file_notice *notice, size_t size, struct buffer *path)
{
	for (const char *end = notice->path + size; end > notice->path;) {
		const char *before = memrchr(notice->path, 0, end - 1 - notice->path);
		const char *name = before ? before + 1 : notice->path;
		if (*name != '/')
			buffer_printf(path, "/%.*s", (int)(end - 1 - name), name);
		end = name;
	}
}

static void search_for(struct binaries *binaries, struct binary *binary,
		       const struct file_notice *notice, size_t path_size)
{
	struct buffer path = { 0 };
	write_path(notice, path_size, &path);
	struct mapped_file mapped = { (int)notice->process, notice->start, notice->end,
				      buffer_text(&path), notice->identity };
	struct found_file found;
	binary->searches++;
	if (file_search(&binaries->roots, &mapped, &found)) {
		adopt(binaries, binary, &found);
	} else {
		binary->name = arena_string(binary->arena, mapped.path);
		binary->failure =
			arena_printf(binary->arena, "'%s' is gone or out of reach", mapped.path);
	}
	buffer_release(&path);
}

void binaries_take_notice(struct binaries *binaries, const struct file_notice *notice, size_t size)
{
	if (size < offsetof(struct file_notice, path) || notice->number < FIRST_NOTICED_FILE)
		return;
	struct binary *binary = obtain(binaries, &notice->identity);
	give_number(binaries, binary, notice->number);
	if (binary->searches < MOST_SEARCHES)
		search_for(binaries, binary, notice, size - offsetof(struct file_notice, path));
	/* Without its entry the kernel tells us again, perhaps of a process that still lives. */
	if (binary->searches < MOST_SEARCHES)
		map_delete(binaries->files_map, &(uint64_t){ file_key(&binary->identity) });
	else
		binaries_prepare(binaries, binary);
}

static struct binary *take_found(struct binaries *binaries, struct found_file *found)
{
	struct file_identity identity = identity_of_status(&found->status);
	struct binary *binary = obtain(binaries, &identity);
	if (!binary->number && binaries->spare_own.count)
		give_number(binaries, binary,
			    binaries->spare_own.items[--binaries->spare_own.count]);
	if (!binary->number && binaries->own_count <= LAST_FILE - FIRST_OWN_FILE)
		give_number(binaries, binary, FIRST_OWN_FILE + binaries->own_count++);
	if (binary->number && binary->searches < MOST_SEARCHES)
		adopt(binaries, binary, found);
	else
		close(found->descriptor);
	return binary->number ? binary : NULL;
}

struct binary *binaries_open_mapped(struct binaries *binaries, const struct mapped_file *mapped)
{
	struct found_file found;
	return file_search(&binaries->roots, mapped, &found) ? take_found(binaries, &found) : NULL;
}

struct binary *binaries_open_path(struct binaries *binaries, const char *path)
{
	char name[PATH_MAX];
	struct found_file found = { .root = "", .name = name };
	/* Another process's view is for its own notices and mappings to describe. */
	if (starts_with(path, "/proc/") || !realpath(path, name))
		return NULL;
	found.descriptor = open_regular_file("", name, true, &found.status);
	return found.descriptor < 0 ? NULL : take_found(binaries, &found);
}

static bool is_overwritten(const struct binary *binary)
{
	struct stat status;
	if (binary->is_copy || stat(binary->elf->path, &status) < 0)
		return false;
	struct file_identity now = identity_of_status(&status);
	return (uint32_t)now.inode == (uint32_t)binary->identity.inode &&
	       file_key(&now) != file_key(&binary->identity);
}

struct elf_file *binaries_readable(struct binaries *binaries, struct binary *binary)
{
	if (binary->elf && is_overwritten(binary)) {
		binary->elf = NULL;
		binary->failure = arena_printf(binary->arena, "'%s' has changed", binary->name);
	}
	if (!binary->elf && binary->failure)
		binaries_warn(binaries, binary, "%s, so its frames have no names or callers",
			      binary->failure);
	return binary->elf;
}
