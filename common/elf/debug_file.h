/* debug_file.h - ELF files, their symbols, and the debug information that belongs to them.
 * The files come from traced programs and containers, so nothing in them is trusted.  Everything is
 * read on first use, and lives as long as the arena.  A failure sets *WHY to a sentence that names
 * the file. */
#ifndef BPFTAP_DEBUG_FILE_H
#define BPFTAP_DEBUG_FILE_H
#include "common/base/vector.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>
#include <string.h>

/* A defined function, object or thread-local variable. */
struct elf_symbol {
	const char *name;       /* without any @VERSION */
	const char *source;     /* the file that the symbol table gives for a local, or NULL */
	uint64_t address, size; /* as linked; for STT_TLS, the offset in the file's block */
	uint8_t type, binding;  /* STT_* and STB_*; a label in code counts as STT_FUNC */
	bool is_label;          /* it has no type, so it may be data among the code */
};

struct elf_symbol_list {
	VECTOR_FIELDS(struct elf_symbol);
};

struct elf_file {
	struct arena *arena;
	const char *root; /* "", a sysroot, or "/proc/PID/root" */
	const char *name; /* its absolute path under `root`, free of symbolic links */
	const char *path; /* the two together: how this process reaches it */
	int descriptor;   /* -1 for an image in memory */
	Elf *elf;
	GElf_Ehdr header;
	VECTOR(GElf_Phdr) segments;
	const char *build_id; /* in hexadecimal, or "" */

	/* Private. */
	struct elf_symbol_list symbols;
	struct elf_file *debuginfo;
	Dwarf *dwarf;
	Elf *laid_out;
	const char *debuginfo_failure;
	const struct go_table *go_table;
	bool has_read_symbols, has_sought_go_table;
};

static inline const char *last_path_component(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

/* Returns PATH with its symbolic links followed as a process confined to ROOT would, or NULL with
 * errno set. */
const char *path_in_root(struct arena *arena, const char *root, const char *path);

/* Returns an O_PATH descriptor.  A container may swap in a link after path_in_root() has looked, so
 * the kernel is asked to keep the lookup inside ROOT. */
int locate_in_root(const char *root, const char *name, int flags);

/* Returns "/proc/PID/root" if that process sees other files than we do, and "" otherwise. */
const char *root_of_process(struct arena *arena, int pid);

/* Returns what process PID itself calls the file that /proc/PID/exe or /proc/PID/maps shows as
 * PATH. The two differ if it has changed its root. */
const char *path_seen_by_process(struct arena *arena, int pid, const char *path);

/* Opens PATH, as seen from ROOT.  Refuses all but a complete, regular ELF file. */
struct elf_file *elf_file_open(struct arena *arena, const char *root, const char *path,
			       const char **why);

/* The same for a file that is already open, as through /proc/PID/map_files, and takes over the
 * descriptor.  NAME, which need not exist any more, guides the search for debug information. */
struct elf_file *elf_file_adopt(struct arena *arena, int descriptor, const char *root,
				const char *name, const char **why);

/* The same for bytes in memory, which must be writable and outlive the arena. */
struct elf_file *elf_file_from_memory(struct arena *arena, void *image, size_t size,
				      const char *name, const char **why);

static inline unsigned elf_file_word_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

/* Returns the section if it has contents, or else NULL.  HEADER may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* Between linked addresses and offsets in the file.  False where no loaded byte is. */
bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset);
bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* Returns the SIZE bytes that are loaded at ADDRESS, or NULL. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size);

/* The pointer that is loaded at ADDRESS, or 0; and the first address past AFTER that has VALUE, or
 * 0. */
uint64_t elf_file_pointer_at(const struct elf_file *file, uint64_t address);
uint64_t elf_file_find_pointer(const struct elf_file *file, uint64_t value, uint64_t after);

/* A run of instructions. */
struct code {
	const uint8_t *bytes; /* NULL if the file has no such code */
	uint64_t address, size;
	bool is_32_bit;
	const struct elf_file *file; /* or NULL */
};
struct code elf_file_code(const struct elf_file *file, uint64_t address, uint64_t size);

/* Gives the sections of a kernel module addresses, and applies its relocations to its DWARF.  Call
 * it before reading symbols or DWARF. */
bool elf_file_lay_out(struct elf_file *file, const char **why);

/* The build id, or without one a hash of the contents: the value of ASSUME_FILE. */
const char *elf_file_identity(const struct elf_file *file);

/* Every symbol of the file, of its MiniDebugInfo, its debug file or Go's table, by rising address.
 * At one address, the name that a reader would expect comes first. */
const struct elf_symbol_list *elf_file_symbols(struct elf_file *file);

/* Returns the symbol of that name that the file exports, or one whose address is 0. */
struct elf_symbol elf_file_export(const struct elf_file *file, const char *name);

/* Returns the first of the symbols that cover ADDRESS, or NULL. */
const struct elf_symbol *elf_file_symbol_at(struct elf_file *file, uint64_t address);

/* Returns the file that holds FILE's DWARF, which may be FILE itself.  It is sought by build id and
 * by debug link, under the file's root and then ours, and last from the servers in DEBUGINFOD_URLS.
 * A file that belongs to another build is refused. */
struct elf_file *elf_file_debuginfo(struct elf_file *file, const char **why);

/* Returns FILE, or a copy with the sections unpacked that Zstandard has compressed. */
struct elf_file *elf_file_without_zstd(struct elf_file *file, const char **why);

/* Returns the debug file of that build, from our own root or the servers; or NULL. */
struct elf_file *elf_file_by_build_id(struct arena *arena, const char *build_id);
const char *spell_build_id(struct arena *arena, const void *bytes, ssize_t size);

/* Returns FILE's DWARF, joined with the file that dwz moved its shared parts to. */
Dwarf *elf_file_dwarf(struct elf_file *file, const char **why);

/* Returns the C++ or Rust name behind SYMBOL, or NULL if it is not mangled. */
const char *demangle(struct arena *arena, const char *symbol, bool with_parameters);
#endif
