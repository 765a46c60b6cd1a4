/* unwind_rows.h - a file's call frame information, flattened into the rows of unwind_table.h.
 * The file is not trusted: time and memory are linear in its size. */
#ifndef BPFTAP_UNWIND_ROWS_H
#define BPFTAP_UNWIND_ROWS_H
#include "common/elf/debug_file.h"
#include "common/routines/stacks/unwind_table.h"

struct unwind_row {
	uint32_t start;
	struct unwind_rule rule;
};

struct unwind_rows {
	VECTOR_FIELDS(struct unwind_row);
};

/* Fills the empty ROWS, by rising file offset from 0.  False if FILE's tables are damaged. */
bool unwind_rows_read(struct arena *arena, struct elf_file *file, struct unwind_rows *rows);

/* The rest is between the files that implement it. */

/* Appends a row, unless it changes nothing.  One at the last row's start replaces that. */
void unwind_rows_add(struct arena *arena, struct unwind_rows *rows, uint64_t start,
		     struct unwind_rule rule);

/* Code that one entry of the call frame information describes. */
struct described_code {
	uint64_t address, size;
	struct unwind_rows rows; /* their starts count from `address` */
};

struct described_code_list {
	VECTOR_FIELDS(struct described_code);
};

struct frame_section {
	const unsigned char *elf_identity; /* e_ident */
	Elf_Data data;
	uint64_t address;
	bool is_eh_frame; /* or else .debug_frame */
};

/* Appends what SECTION describes.  False if it is damaged. */
bool call_frames_read(struct arena *arena, struct frame_section *section,
		      struct described_code_list *list);

/* Appends rows for the code from the file offset START to END, which nothing describes. */
void unwind_rows_guess(struct arena *arena, struct elf_file *file, uint64_t start, uint64_t end,
		       struct unwind_rows *rows);
#endif
