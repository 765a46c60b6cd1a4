/* source_lines.h - from an address to its source line, and the calls that were inlined there. */
#ifndef BPFTAP_SOURCE_LINES_H
#define BPFTAP_SOURCE_LINES_H
#include "common/elf/debug_file.h"

struct source_place {
	const char *inlined; /* the function; NULL for the last, which has a symbol of its own */
	const char *file;    /* NULL if not known */
	unsigned line;
};

/* Innermost first, and never empty. */
struct source_places {
	VECTOR_FIELDS(struct source_place);
};

struct source_index;

/* DWARF may be NULL.  Without WITH_LINES it finds only the inlined calls, which is faster. */
struct source_index *source_index_create(struct arena *arena, Dwarf *dwarf, bool with_lines);
/* The same for a program, which may be NULL.  Go's own table comes before its DWARF. */
struct source_index *source_index_of_file(struct arena *arena, struct elf_file *file,
					  bool with_lines);
const struct source_places *source_index_find(struct source_index *index, uint64_t address);

struct address_list {
	VECTOR_FIELDS(uint64_t);
};

/* Adds, in no order and in the index's arena, the addresses at which the inlined calls may change;
 * or in an index with lines, the line. */
void source_index_list_bounds(struct source_index *index, struct address_list *bounds);
#endif
