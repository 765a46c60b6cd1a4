/* unwind_table.h - unwind rules, as the kernel stores them.
 *
 * A file's table is a list of rows by rising file offset; the first starts at 0, and each holds
 * until the next.  It is stored as a tree of blocks in the map `unwind_blocks`.  Level 0 has the
 * rows; row I of block N on a higher level holds the first start of block N * BLOCK_ROWS + I on the
 * level below. */
#ifndef BPFTAP_UNWIND_TABLE_H
#define BPFTAP_UNWIND_TABLE_H
#include "common/routines/routine.h"
#include "cpu/unwind_rule.h"

/* What a language adds to an ordinary rule. */
enum frame_duty {
	DUTY_NONE,
	DUTY_PYTHON,    /* the frame may be one that runs Python functions */
	DUTY_INTERRUPT, /* its caller has made no call */

	/* Functions of Go's that may be on another stack than their caller. */
	DUTY_GO_FRAME,    /* the frame pointer leads back */
	DUTY_GO_SYSTEM,   /* the goroutine has saved the stack pointer */
	DUTY_GO_GROWTH,   /* it has saved the caller's */
	DUTY_GO_FOREIGN,  /* on the way to C, which has the place on its own stack */
	DUTY_GO_CALLBACK, /* on the way from C */
};

enum {
	BLOCK_ROWS = 320,
	MOST_LEVELS = 3,
};

struct unwind_block {
	uint32_t starts[BLOCK_ROWS]; /* all ones where unused */
	struct unwind_rule rules[BLOCK_ROWS];
};
_Static_assert(sizeof(struct unwind_block) == UNWIND_BLOCK_SIZE, "the map's value");

INLINE uint64_t block_key(uint64_t file, uint64_t level, uint64_t number)
{
	return file << 48 | level << 32 | number;
}

/* Adds STEP to ROW if the row there starts at or before OFFSET.  It has no branch, which would be
 * mispredicted, and whose two paths the verifier would follow. */
INLINE uint64_t block_step(const struct unwind_block *block, uint64_t offset, uint64_t row,
			   uint64_t step)
{
	uint64_t is_before = opaque(block->starts[row + step] - offset - 1) >> 63;
	return row + opaque(is_before) * step;
}

/* The last row that starts at or before OFFSET.  The steps add up to BLOCK_ROWS - 1. */
INLINE uint64_t block_search(const struct unwind_block *block, uint32_t offset)
{
	uint64_t row = block_step(block, offset, 0, 160);
	row = block_step(block, offset, row, 80);
	row = block_step(block, offset, row, 40);
	row = block_step(block, offset, row, 20);
	row = block_step(block, offset, row, 10);
	row = block_step(block, offset, row, 5);
	row = block_step(block, offset, row, 2);
	row = block_step(block, offset, row, 1);
	return block_step(block, offset, row, 1);
}
#endif
