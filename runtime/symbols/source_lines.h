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

/* DWARF may be NULL. */
struct source_index *source_index_create(struct arena *arena, Dwarf *dwarf);
const struct source_places *source_index_find(struct source_index *index, uint64_t address);
#endif
