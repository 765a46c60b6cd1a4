/* binaries.h - the files that frames lie in, and their tables in the kernel.
 * Each is opened once, when first seen, and shared by all processes that map it, until it
 * has gone out of use. */
#ifndef BPFTAP_BINARIES_H
#define BPFTAP_BINARIES_H
#include "common/base/buffer.h"
#include "common/elf/debug_file.h"
#include "common/routines/stacks/unwind_table.h"
#include "runtime/symbols/file_search.h"
#include "runtime/unwind/unwind_rows.h"

struct file_number_list {
	VECTOR_FIELDS(uint16_t);
};

struct binary {
	struct arena *arena; /* holds it, and all that is known of it */
	uint16_t number;     /* the one that canonical frames use */
	const char *name;
	struct file_identity identity;
	struct elf_file *elf; /* NULL if it could not be read */
	const char *failure;  /* why not; NULL if it is no ELF file at all */
	uint32_t levels;
	unsigned searches;
	bool is_prepared, is_copy, has_warned;

	/* For letting go of it. */
	struct file_number_list numbers;
	VECTOR(uint64_t) block_keys;
	size_t size;    /* about how much memory it takes */
	unsigned epoch; /* the last in which it was used */
	bool is_lasting, is_withdrawn;

	/* For names.c. */
	bool has_checked_symbols;
	struct source_index *source;
	struct table frame_names;
};

struct binary_list {
	VECTOR_FIELDS(struct binary *);
};

struct binaries {
	struct arena *arena;
	int files_map, blocks_map, state_map; /* -1 if the module has none */
	uint32_t *file_numbers;               /* the value of that map, or NULL */
	unsigned name_tables;                 /* as the module's */

	struct file_roots roots;
	struct binary **by_number;
	struct arena *index_arena; /* for these two */
	struct table by_key;
	struct binary_list list;
	struct file_number_list spare_noticed, spare_own;
	uint32_t own_count, block_count;
	size_t size;
	unsigned epoch;
	struct buffer warnings; /* not yet shown; each ends in a NUL */
};

/* The members above `roots` are set. */
void binaries_start(struct binaries *binaries);
void binaries_finish(struct binaries *binaries);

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

/* A sweep lets go of binaries that have not been used in this epoch or the last, and calls FORGET
 * with the number of each.  Handlers that began before this epoch must have finished. */
void binaries_note_use(struct binaries *binaries, uint16_t number);
void binaries_begin_epoch(struct binaries *binaries);
void binaries_sweep(struct binaries *binaries, void (*forget)(void *data, uint16_t number),
		    void *data);

/* Between the files that implement it.  The first two return 0 if there is no room; the tree uses
 * ROWS up, and its result is the number of levels. */
bool binaries_store_block(struct binaries *binaries, struct binary *binary, unsigned level,
			  uint64_t number, const void *block);
uint32_t binaries_store_tree(struct binaries *binaries, struct binary *binary, unsigned first_level,
			     struct unwind_rows *rows);
void binaries_store_names(struct binaries *binaries, struct binary *binary);
void binaries_index(struct binaries *binaries, struct binary *binary);

/* Only the first warning about a binary is kept.  BINARY may be NULL. */
void binaries_warn(struct binaries *binaries, struct binary *binary, const char *format, ...)
	PRINTF_LIKE(3, 4);
#endif
