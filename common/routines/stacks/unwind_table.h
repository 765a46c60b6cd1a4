/* unwind_table.h - unwind rules for x86-64, as the kernel stores them.
 *
 * A file's table is a list of rows by rising file offset; the first starts at 0, and each holds
 * until the next.  It is stored as a tree of blocks in the map `unwind_blocks`.  Level 0 has the
 * rows; row I of block N on a higher level holds the first start of block N * BLOCK_ROWS + I on the
 * level below. */
#ifndef BPFTAP_UNWIND_TABLE_H
#define BPFTAP_UNWIND_TABLE_H
#include "common/routines/routine.h"

/* In the order of a signal's saved context. */
enum unwind_register {
	UNWIND_R8,
	UNWIND_RDI = 8,
	UNWIND_RSI,
	UNWIND_RBP,
	UNWIND_RBX,
	UNWIND_RDX,
	UNWIND_RAX,
	UNWIND_RCX,
	UNWIND_RSP,
	UNWIND_RIP,
	UNWIND_REGISTERS
};

/* Each says where the frame ends, which is the caller's stack pointer; the return address lies just
 * below. */
enum rule_kind {
	RULE_NONE,
	RULE_OUTERMOST,
	RULE_REGISTER,       /* base + offset */
	RULE_LOADED,         /* the word at base + offset: a realigned stack */
	RULE_LOADED_PLUS_8,  /* that word plus 8: OpenSSL's assembly */
	RULE_LINKAGE,        /* rsp + 8, and 8 more from byte `offset` of each 16: the PLT */
	RULE_SIGNAL,         /* every register is saved at rsp + offset */
	RULE_RETURN_IN_BASE, /* rsp + offset, with the return address in `base`: vfork */
	RULE_CLONE,          /* as RULE_REGISTER, but outermost in the child, whose rax is 0 */
	RULE_FRAME_POINTER,  /* as RULE_REGISTER, but a guess */
};

/* Where the caller's value of a register is: so many words from the frame's end, or one of these.
 */
enum {
	SLOT_UNCHANGED = 0,
	SLOT_LOWEST = -126,
	SLOT_LOST = -127,
	SLOT_AT_RBP = -128,
};

/* The two registers that calls preserve and that compilers base frames on. */
struct unwind_rule {
	int32_t offset;
	uint8_t kind, base;
	int8_t rbp_slot, rbx_slot;
};

#define FRAME_POINTER_RULE \
	((struct unwind_rule){ 16, RULE_FRAME_POINTER, UNWIND_RBP, -2, SLOT_LOST })

enum {
	BLOCK_ROWS = 320,
	MOST_LEVELS = 3,
	SIGNAL_CONTEXT_OFFSET = 40, /* of the registers in a ucontext_t */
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
