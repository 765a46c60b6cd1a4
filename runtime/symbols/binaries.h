/* binaries.h - the files that frames lie in, and their tables in the kernel.
 * Each is opened once, when first seen, and shared by all processes that map it. */
#ifndef BPFTAP_BINARIES_H
#define BPFTAP_BINARIES_H
#include "common/elf/debug_file.h"
#include "common/routines/stacks/unwind_table.h"
#include "runtime/symbols/file_search.h"

struct binary {
	uint16_t number; /* the one that canonical frames use */
	const char *name;
	struct file_identity identity;
	struct elf_file *elf; /* NULL if it could not be read */
	const char *failure;  /* why not; NULL if it is no ELF file at all */
	uint32_t levels;
	unsigned searches;
	bool is_prepared, is_copy, has_warned;

	/* For names.c. */
	bool has_checked_symbols;
	struct source_index *source;
};

struct binaries {
	struct arena *arena;
	int files_map, blocks_map; /* -1 if the module has none */
	struct file_roots roots;
	struct table by_key, by_number;
	uint32_t own_count, block_count;
	struct string_list warnings; /* not yet shown */
};

void binaries_start(struct binaries *binaries, struct arena *arena, int files_map, int blocks_map);

/* Returns NULL if the number is no file's. */
struct binary *binaries_numbered(struct binaries *binaries, uint16_t number);

/* Opens the file, and answers the kernel.  SIZE is that of the record. */
void binaries_take_notice(struct binaries *binaries, const struct file_notice *notice, size_t size);

/* For files that the runtime learns of by itself.  They return NULL if there is none. */
struct binary *binaries_open_mapped(struct binaries *binaries, const struct mapped_file *mapped);
struct binary *binaries_open_path(struct binaries *binaries, const char *path);

/* Gives the kernel BINARY's number and table, unless it has them. */
void binaries_prepare(struct binaries *binaries, struct binary *binary);

/* Prepares the file at PATH, and the libraries that it is likely to load. */
void binaries_preload(struct binaries *binaries, const char *path);

/* The rule that the kernel would find. */
struct unwind_rule binaries_find_rule(struct binaries *binaries, const struct binary *binary,
				      uint32_t offset);

/* Returns the file, or else NULL after a warning: also if it has been overwritten since. */
struct elf_file *binaries_readable(struct binaries *binaries, struct binary *binary);

/* A name must not be able to start a line, drive the terminal, or pass for a reference. */
static inline char harmless_byte(char byte)
{
	return (uint8_t)byte < ' ' || byte == 0x7f || (uint8_t)byte == 0xff ? '?' : byte;
}

/* Only the first warning about a binary is kept. */
void binaries_warn(struct binaries *binaries, struct binary *binary, const char *format, ...)
	PRINTF_LIKE(3, 4);
#endif
