/* name_table.h - a file's names, as the kernel stores them for a script that decides on names.
 * They share the map `unwind_blocks`, and the form of its trees, with the unwind rules.  A row
 * starts at an address as linked, less that of the file's first segment. */
#ifndef BPFTAP_NAME_TABLE_H
#define BPFTAP_NAME_TABLE_H
#include "common/routines/stacks/unwind_table.h"

/* What takes the place of a level in block_key(). */
#define NAME_TREE_LEVEL(table, level) (((table) + 1) * MOST_LEVELS + (level))
enum {
	NAME_RECORDS_LEVEL = NAME_TREE_LEVEL(NAME_TABLE_COUNT, 0),
	NAME_HEADER_LEVEL, /* one struct file_names, stored last */
};

/* It takes the place of a rule. */
struct name_row {
	uint32_t record; /* the block's number above the offset in it; 0 for none */
	uint32_t number; /* the symbol's start, as a row's; or the line */
};
_Static_assert(sizeof(struct name_row) == sizeof(struct unwind_rule), "they share the trees");

enum {
	RECORD_OFFSET_BITS = 12,
	MOST_NAMED_SEGMENTS = 8,
	LONGEST_RECORD_TEXT = UNWIND_BLOCK_SIZE - 3 * 8,
};

/* Code without a symbol may have a name for only one kind of frame. */
enum name_use {
	NAME_OF_SYMBOL,
	NAME_IF_EXACT,
	NAME_IF_RETURN
};

/* The text is a symbol; a source file; or the inlined calls as a folded stack appends them.  A
 * block holds records up to their NUL. */
struct name_record {
	uint32_t size, use; /* of a symbol */
	char text[LONGEST_RECORD_TEXT + 8];
};

struct named_segment {
	uint64_t offset, file_size, memory_size, address;
};

struct file_names {
	uint32_t levels[NAME_TABLE_COUNT];
	uint32_t base_name; /* its place in `path` */
	uint64_t start, size, file_size;
	uint64_t segment_count;
	struct named_segment segments[MOST_NAMED_SEGMENTS];
	char path[2048];
};
_Static_assert(sizeof(struct file_names) <= UNWIND_BLOCK_SIZE, "it fits a block");

/* The one value of `symbol_formats`: bpf_snprintf() takes its format only from a frozen map. */
struct symbol_formats {
	char exact[4], after_call[4];
};
#endif
