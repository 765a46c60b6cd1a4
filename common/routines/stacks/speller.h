/* speller.h - what the routines share that give a kernel handler the text of a stack or a name.
 * They write what runtime/stacks/stack_text.c writes. */
#ifndef BPFTAP_SPELLER_H
#define BPFTAP_SPELLER_H
#include "common/routines/stacks/name_table.h"
#include "common/routines/stacks/shelf.h"

struct speller {
	uint64_t flags;      /* enum spelling_flag */
	uint64_t is_unknown; /* something could not be known, and is spelled as an address */
	uint64_t position;   /* in the text */
	uint64_t nested_position, is_nested;

	/* The reference at hand. */
	uint64_t kind, id;
	uint64_t is_in_stack, frame_count, frames_done, ending, has_written;
	struct stack_frame frame;

	/* What is known of `frame`: see struct frame_name. */
	uint64_t has_symbol, has_module, is_linked;
	uint64_t is_named; /* then `nested` has its text */
	uint64_t linked, offset, size, module_offset, module_size;

	uint64_t table, sought, has_row; /* for routine_find_name_row */
	struct name_row row;
	uint64_t plus, slash, bracket; /* in what the kernel says of its own address */
	uint64_t number, words[2];
	char digits[24];

	struct stack_piece piece;
	struct text_record nested;
	struct file_names file;
	struct name_record record;
};

#define SPELLER(work) TEMPORARY(work, struct speller)
#define SPELLER_CALL(name, work, out) routine_##name((work), (out), NULL, NULL, NULL)

/* Sets what is known of `frame`, with its symbol in `record`. */
int64_t routine_name_frame(ROUTINE_PARAMETERS);
int64_t routine_name_kernel_frame(ROUTINE_PARAMETERS);
/* Sets `row`, `record` and `has_row` for `sought` in `table` of the frame's file. */
int64_t routine_find_name_row(ROUTINE_PARAMETERS);
/* Appends `frame`, once it is named, as `kind` reads. */
int64_t routine_spell_frame(ROUTINE_PARAMETERS);
#endif
