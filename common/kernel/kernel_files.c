#include "common/kernel/kernel_files.h"

#include "common/base/buffer.h"
#include "common/base/table.h"
#include "common/base/text.h"
#include "common/kernel/btf.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	READ_SIZE = 64 << 10
};

static void close_keeping_errno(int descriptor)
{
	int error = errno;
	close(descriptor);
	errno = error;
}

static char *read_to_end(struct arena *arena, int descriptor, size_t *size)
{
	struct buffer contents = { 0 };
	char piece[READ_SIZE];
	for (ssize_t count; (count = read(descriptor, piece, sizeof(piece))) != 0;) {
		if (count > 0) {
			buffer_append(&contents, piece, (size_t)count);
		} else if (errno != EINTR) {
			buffer_release(&contents);
			return NULL;
		}
	}
	if (size)
		*size = contents.length;
	if (contents.length < READ_SIZE)
		return buffer_finish(&contents, arena);
	arena_defer(arena, free, contents.bytes);
	return contents.bytes;
}

char *read_whole_file(struct arena *arena, int folder, const char *path, size_t *size)
{
	int descriptor = openat(folder, path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return NULL;
	char *bytes = read_to_end(arena, descriptor, size);
	close_keeping_errno(descriptor);
	return bytes;
}

static bool is_padding(const char *name)
{
	return name[0] == '_' && (starts_with(name, "__pfx_") || starts_with(name, "__cfi_"));
}

/* LINE is "ADDRESS TYPE NAME", then a tab and "[MODULE]" for a module's.  SYMBOL holds the line
 * before. */
static bool parse_symbol(char *line, struct kernel_symbol *symbol)
{
	uint64_t address = 0;
	for (; (*line >= '0' && *line <= '9') || (*line >= 'a' && *line <= 'f'); line++)
		address = address << 4 | (uint64_t)(*line <= '9' ? *line - '0' : *line - 'a' + 10);
	if (line[0] != ' ' || !line[1] || line[2] != ' ')
		return false;
	symbol->address = address;
	symbol->type = line[1];
	symbol->name = line + 3;

	const char *module = "";
	char *tab = strchr(line, '\t');
	if (tab && tab[1] == '[') {
		*tab = '\0';
		*strchrnul(tab + 2, ']') = '\0';
		module = tab + 2;
	}
	if (strcmp(module, symbol->module) != 0)
		symbol->module = module;
	return true;
}

/* A kernel whose data section is marked executable, as Debian's 7.2 is, lists its variables with
 * the letters of code. */
static void mark_variables(struct kernel_symbol_list *symbols)
{
	bool is_data = false;
	VECTOR_EACH (symbol, *symbols) {
		if (symbol->name[0] == '_' && strcmp(symbol->name, "_sdata") == 0)
			is_data = true;
		else if (symbol->name[0] == '_' && strcmp(symbol->name, "_edata") == 0)
			return;
		if (is_data && !*symbol->module && kernel_symbol_is_code(symbol))
			symbol->type = symbol->type == 't' ? 'd' : 'D';
	}
}

struct kernel_symbol_list *kernel_symbols_read(struct arena *arena, const char *path,
					       const char **why)
{
	char *text = read_whole_file(arena, AT_FDCWD, path, NULL);
	if (!text) {
		*why = arena_printf(arena, "cannot read %s: %s", path, strerror(errno));
		return NULL;
	}
	struct kernel_symbol_list *symbols = ARENA_NEW(arena, struct kernel_symbol_list);
	symbols->capacity = 1;
	for (const char *line = text; (line = strchr(line, '\n')); line++)
		symbols->capacity++;
	symbols->items = arena_array(arena, symbols->capacity, sizeof(*symbols->items));

	struct kernel_symbol symbol = { .module = "" };
	for (char *line; (line = strsep(&text, "\n"));)
		if (!parse_symbol(line, &symbol))
			continue;
		else if (is_padding(symbol.name))
			VECTOR_PUSH(arena, symbols->paddings, symbol.address);
		else
			symbols->items[symbols->count++] = symbol;
	mark_variables(symbols);
	return symbols;
}

const struct kernel_symbol *kernel_symbol_named(const struct kernel_symbol_list *symbols,
						const char *name, size_t *count)
{
	const struct kernel_symbol *first = NULL;
	size_t found = 0;
	VECTOR_EACH (symbol, *symbols) {
		if (symbol->name[0] != name[0] || strcmp(symbol->name, name) != 0)
			continue;
		if (!count)
			return symbol;
		if (found++ == 0)
			first = symbol;
	}
	if (count)
		*count = found;
	return first;
}

/* Recent kernels let their own BTF be mapped, which saves a thousand reads. */
static const void *map_whole_file(struct arena *arena, int descriptor, size_t *size)
{
	struct stat status;
	if (fstat(descriptor, &status) != 0 || status.st_size <= 0)
		return NULL;
	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
	if (bytes == MAP_FAILED)
		return NULL;
	*size = (size_t)status.st_size;
	return unmap_with_arena(arena, bytes, *size);
}

const void *kernel_btf_bytes(struct arena *arena, const char *subject, size_t *size)
{
	if (strchr(subject, '/')) {
		errno = ENOENT;
		return NULL;
	}
	int descriptor =
		open(arena_printf(arena, "/sys/kernel/btf/%s", subject), O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return NULL;
	const void *bytes = map_whole_file(arena, descriptor, size);
	if (!bytes)
		bytes = read_to_end(arena, descriptor, size);
	close_keeping_errno(descriptor);
	return bytes;
}

struct btf_file *running_kernel_types(struct arena *arena)
{
	size_t size;
	const void *bytes = kernel_btf_bytes(arena, "vmlinux", &size);
	return bytes ? btf_file_parse(arena, bytes, size, NULL) : NULL;
}

int kernel_btf_object(const char *module)
{
	for (uint32_t id = 0; bpf_btf_get_next_id(id, &id) == 0;) {
		int object = bpf_btf_get_fd_by_id(id);
		if (object < 0)
			continue;
		char name[64] = "";
		struct bpf_btf_info information = { .name = (uintptr_t)name,
						    .name_len = sizeof(name) };
		uint32_t size = sizeof(information);
		if (bpf_obj_get_info_by_fd(object, &information, &size) == 0 &&
		    information.kernel_btf && strcmp(name, module) == 0)
			return object;
		close(object);
	}
	return -errno;
}

const char *kernel_btf_identity(struct arena *arena, const void *bytes, size_t size)
{
	return arena_printf(arena, "%016" PRIx64, hash_bytes(bytes, size));
}
