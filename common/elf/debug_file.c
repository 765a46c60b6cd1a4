/* Opening ELF files, and finding things in them by address. */
#include "common/elf/debug_file.h"

#include "common/base/buffer.h"
#include "common/base/descriptors.h"
#include "common/base/table.h"
#include "common/base/text.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_LINKS = 40
};

const char *path_in_root(struct arena *arena, const char *root, const char *path)
{
	char text[PATH_MAX];
	if (!*root)
		return realpath(path, text) ? arena_string(arena, text) : NULL;

	const char *done = "", *rest = path;
	for (unsigned links = 0; *(rest += strspn(rest, "/"));) {
		int length = strcspn(rest, "/");
		const char *next = arena_printf(arena, "%s/%.*s", done, length, rest);
		if (length == 2 && starts_with(rest, ".."))
			next = arena_copy(arena, done, *done ? strrchr(done, '/') - done : 0);
		else if (length == 1 && *rest == '.')
			next = done;
		rest += length;

		ssize_t size =
			readlink(arena_printf(arena, "%s/%s", root, next), text, sizeof(text));
		if (size < 0 && errno != EINVAL)
			return NULL;
		if (size < 0) {
			done = next;
			continue;
		}
		if (++links > MOST_LINKS) {
			errno = ELOOP;
			return NULL;
		}
		rest = arena_printf(arena, "%.*s%s", (int)size, text, rest);
		if (*rest == '/')
			done = "";
	}
	return *done ? done : "/";
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat first, second;
	return stat(one, &first) == 0 && stat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *root_of_process(struct arena *arena, int pid)
{
	const char *root = arena_printf(arena, "/proc/%d/root", pid);
	if (access(root, X_OK) != 0)
		return "";
	bool shares_mounts =
		is_same_file(arena_printf(arena, "/proc/%d/ns/mnt", pid), "/proc/self/ns/mnt");
	return shares_mounts && is_same_file(root, "/") ? "" : root;
}

const char *path_seen_by_process(struct arena *arena, int pid, const char *path)
{
	char root[PATH_MAX];
	ssize_t length = readlink(arena_printf(arena, "/proc/%d/root", pid), root, sizeof(root));
	bool is_inside = length > 1 && strncmp(path, root, length) == 0 && path[length] == '/';
	return arena_string(arena, is_inside ? path + length : path);
}

int locate_in_root(const char *root, const char *name, int flags)
{
	flags |= O_PATH | O_CLOEXEC;
	if (!*root)
		return open(name, flags);
	int folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return -1;
	struct open_how how = { .flags = flags, .resolve = RESOLVE_IN_ROOT };
	int place = syscall(SYS_openat2, folder, name, &how, sizeof(how));
	int error = errno;
	close(folder);
	errno = error;
	return place;
}

struct elf_file *elf_file_open(struct arena *arena, const char *root, const char *path,
			       const char **why)
{
	const char *name = path_in_root(arena, root, path);
	int place = name ? locate_in_root(root, name, 0) : -1;
	if (place < 0) {
		*why = arena_printf(arena, "cannot open '%s': %s", path, strerror(errno));
		return NULL;
	}

	/* Merely opening a FIFO or a device can block, or have effects. */
	struct stat status;
	if (fstat(place, &status) < 0 || !S_ISREG(status.st_mode)) {
		close(place);
		*why = arena_printf(arena, "'%s' is not a regular file", path);
		return NULL;
	}
	int descriptor = reopen(place, O_RDONLY);
	if (descriptor < 0 && errno == ENOENT && !*root)
		descriptor = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int error = errno;
	close(place);
	if (descriptor < 0) {
		*why = arena_printf(arena, "cannot open '%s': %s", path, strerror(error));
		return NULL;
	}
	return elf_file_adopt(arena, descriptor, root, name, why);
}

static void close_file(void *object)
{
	struct elf_file *file = object;
	elf_end(file->elf);
	if (file->descriptor >= 0)
		close(file->descriptor);
}

static bool fits(uint64_t offset, uint64_t size, uint64_t total)
{
	return offset <= total && size <= total - offset;
}

/* Returns NULL, or else what is wrong with the file. */
static const char *read_headers(struct elf_file *file)
{
	size_t size = 0, count = 0;
	const char *image = file->elf ? elf_rawfile(file->elf, &size) : NULL;
	char magic[SELFMAG] = "";
	if (image && size >= SELFMAG)
		memcpy(magic, image, SELFMAG);
	if ((!image && pread(file->descriptor, magic, SELFMAG, 0) < 0) ||
	    memcmp(magic, ELFMAG, SELFMAG) != 0)
		return "is not an ELF file";
	const GElf_Ehdr *header = &file->header;
	if (!image || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
		return "is truncated or damaged: its ELF header is unreadable";
	if (!fits(header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize, size) ||
	    !fits(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize, size))
		return "is truncated: its headers lie beyond its end";

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr extent;
		if (!gelf_getshdr(section, &extent) ||
		    (extent.sh_type != SHT_NOBITS && !fits(extent.sh_offset, extent.sh_size, size)))
			return "is truncated or damaged: a section lies beyond its end";
	}
	elf_getphdrnum(file->elf, &count);
	for (size_t index = 0; index < count; index++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(file->elf, index, &segment))
			return "is damaged: its program headers are unreadable";
		VECTOR_PUSH(file->arena, file->segments, segment);
	}
	return NULL;
}

const char *spell_build_id(struct arena *arena, const void *bytes, ssize_t size)
{
	struct buffer text = { 0 };
	for (ssize_t index = 0; index < size; index++)
		buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[index]);
	return buffer_finish(&text, arena);
}

static struct elf_file *finish_opening(struct arena *arena, struct elf_file fields,
				       const char **why)
{
	struct elf_file *file = ARENA_NEW(arena, struct elf_file);
	*file = fields;
	file->arena = arena;
	file->root = arena_string(arena, fields.root);
	file->name = arena_string(arena, fields.name);
	file->path = arena_printf(arena, "%s%s", file->root, file->name);
	const char *fault = read_headers(file);
	if (fault) {
		*why = arena_printf(arena, "'%s' %s", file->name, fault);
		close_file(file);
		return NULL;
	}
	arena_defer(arena, close_file, file);

	const void *bytes = NULL;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &bytes);
	file->build_id = spell_build_id(arena, bytes, length);
	return file;
}

/* The kernel writes the breakpoints of all tracers into every private mapping of a file, and
 * libelf's is one.  A shared mapping in its place shows the code as it is on disk. */
static void hide_breakpoints(Elf *elf, int descriptor)
{
	size_t size;
	char *image = elf_rawfile(elf, &size);
	if (!image || (uintptr_t)image % (uintptr_t)getpagesize())
		return;
	void *shared = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
	if (shared != MAP_FAILED &&
	    mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, image) == MAP_FAILED)
		munmap(shared, size);
}

struct elf_file *elf_file_adopt(struct arena *arena, int descriptor, const char *root,
				const char *name, const char **why)
{
	elf_version(EV_CURRENT);
	struct elf_file file = { .root = root, .name = name, .descriptor = descriptor };
	file.elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	hide_breakpoints(file.elf, descriptor);
	return finish_opening(arena, file, why);
}

struct elf_file *elf_file_from_memory(struct arena *arena, void *image, size_t size,
				      const char *name, const char **why)
{
	elf_version(EV_CURRENT);
	struct elf_file file = { .root = "", .name = name, .descriptor = -1 };
	file.elf = elf_memory(image, size);
	return finish_opening(arena, file, why);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;
	GElf_Shdr unwanted;
	if (!header)
		header = &unwanted;
	if (elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		const char *found = elf_strptr(file->elf, names, header->sh_name);
		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	return false;
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	return false;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size)
{
	size_t total;
	uint64_t offset;
	const char *image = elf_rawfile(file->elf, &total);
	if (!image || !elf_file_offset_of(file, address, &offset) || !fits(offset, size, total))
		return NULL;
	return (const uint8_t *)image + offset;
}

struct code elf_file_code(const struct elf_file *file, uint64_t address, uint64_t size)
{
	VECTOR_EACH (segment, file->segments) {
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) ||
		    !fits(address - segment->p_vaddr, size, segment->p_filesz))
			continue;
		const uint8_t *bytes = elf_file_bytes(file, address, size);
		return (struct code){ bytes, address, bytes ? size : 0,
				      elf_file_word_size(file) == 4, file };
	}
	return (struct code){ .address = address };
}

static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)path, (void)link, (void)checksum, (void)found;
	return -1;
}

static void end_session(void *session)
{
	dwfl_end(session);
}

bool elf_file_lay_out(struct elf_file *file, const char **why)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_file,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl *session = dwfl_begin(&callbacks);
	if (!session)
		memory_exhausted();
	arena_defer(file->arena, end_session, session);
	Dwfl_Module *module = dwfl_report_offline(session, file->name, file->path, -1);
	dwfl_report_end(session, NULL, NULL);
	Dwarf_Addr bias;
	file->dwarf = module ? dwfl_module_getdwarf(module, &bias) : NULL;
	if (!file->dwarf) {
		*why = arena_printf(file->arena, "cannot read the debug information in '%s': %s",
				    file->name, dwfl_errmsg(-1));
		return false;
	}
	file->debuginfo = file;
	file->laid_out = dwarf_getelf(file->dwarf);
	return true;
}

const char *elf_file_identity(const struct elf_file *file)
{
	if (*file->build_id)
		return file->build_id;
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);
	return arena_printf(file->arena, "hash-%016" PRIx64, hash_bytes(image, size));
}
