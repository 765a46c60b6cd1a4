/* stack_list.h - routines and maps for stacks and symbols.  common/routines/routines.h explains the
 * columns. A stack is known by its id, which is 0 for the empty stack; one more than its bucket in
 * `stack_traces`; or else a hash of its frames. */
#ifndef BPFTAP_ROUTINES_STACKS_H
#define BPFTAP_ROUTINES_STACKS_H

/* How a reference reads.  tapsets/stacks.stpm has the same numbers. */
enum reference_kind {
	REFERENCE_TEXT, /* a long text that the interpreter has interned */

	/* The payload is the id of a stack. */
	REFERENCE_ADDRESSES,
	REFERENCE_LINES,
	REFERENCE_SHORT_LINES,
	REFERENCE_BRIEF_LINES,
	REFERENCE_SOURCE_LINES,
	REFERENCE_FOLDED,

	/* These describe its first frame. */
	REFERENCE_NAME,
	REFERENCE_PLACE,
	REFERENCE_MODULE,
	REFERENCE_FILE_AND_LINE,
	REFERENCE_FILE,
	REFERENCE_LINE,

	/* Added to one of those: the payload is a kernel address, less its top byte. */
	REFERENCE_OF_KERNEL_ADDRESS = 0x40,
};

/* What a walk of the stack gives, and what its COUNT means. */
enum stack_request {
	STACK_ADDRESSES, /* the id of the first COUNT frames; of all if COUNT is negative */
	STACK_NAMES,     /* likewise, but the same wherever the files are loaded */
	STACK_FRAME,     /* the address in frame COUNT, or 0 */
};

#define STACK_OF_TASK (ROUTINE_PURE | ROUTINE_READS_TASK)

#define STACK_ROUTINES(X)                                                                        \
	/* (frames, size, request, count), with the SIZE bytes that bpf_get_stack() left in      \
	 * FRAMES. The code generator calls it for __builtin_kernel_stack(): only it has the     \
	 * context. */                                                                           \
	X(store_kernel_stack, "l:blll", 0, STACK_OF_TASK)                                        \
	/* (request, count, pc, sp, fp); the task's own registers serve for those that are 0. */ \
	X(user_stack, "l:lllll", 0, STACK_OF_TASK)                                               \
	/* Where the task is in user space, or 0. */                                             \
	X(user_address, "l:", 0, STACK_OF_TASK)                                                  \
	/* (address, needs file): the id of a stack of that one frame; 0 if it needs a file and  \
	 * lies in none. */                                                                      \
	X(user_frame, "l:ll", 0, ROUTINE_PURE)                                                   \
	/* (text, count): the id of the first COUNT frames that TEXT lists, as hexadecimal       \
	 * addresses or references to such lists. */                                             \
	X(kernel_stack_of_text, "l:sl", 0, ROUTINE_PURE)                                         \
	X(user_stack_of_text, "l:sl", 0, ROUTINE_PURE)

/* common/routines/stacks/stack_data.h has the keys and values. */
enum {
	STACK_TRACE_BUCKETS = 1 << 12,
	STACK_TRACE_FRAMES = 127, /* kernel.perf_event_max_stack, as shipped */
	STACK_STATE_SIZE = 2304,
	STACK_PIECE_SIZE = 2080,
	STACK_SEEN_SETS = 1 << 15,
	STACK_RING_SIZE = 4 << 20,
	STACK_MOST_FILES = 1 << 14,
	UNWIND_MEMO_SIZE = 256 << 10,
	UNWIND_BLOCK_SIZE = 3840,
	UNWIND_MOST_BLOCKS = 1 << 16, /* the memory budget: a block takes one page */
};

#define STACK_MAPS(X)                                                                         \
	X(stack_state, BPF_MAP_TYPE_ARRAY, 4, STACK_STATE_SIZE, 1, 0)                         \
	X(stack_seen, BPF_MAP_TYPE_ARRAY, 4, 32, STACK_SEEN_SETS, 0)                          \
	X(stack_ring, BPF_MAP_TYPE_RINGBUF, 0, 0, STACK_RING_SIZE, 0)                         \
	X(stack_overflow, BPF_MAP_TYPE_HASH, 8, STACK_PIECE_SIZE, 1 << 15, BPF_F_NO_PREALLOC) \
	X(stack_files, BPF_MAP_TYPE_HASH, 8, 8, STACK_MOST_FILES, 0)                          \
	X(unwind_blocks, BPF_MAP_TYPE_HASH, 8, UNWIND_BLOCK_SIZE, UNWIND_MOST_BLOCKS,         \
	  BPF_F_NO_PREALLOC)                                                                  \
	X(unwind_memo, BPF_MAP_TYPE_ARRAY, 4, UNWIND_MEMO_SIZE, 1, 0)                         \
	X(stack_traces, BPF_MAP_TYPE_STACK_TRACE, 4, 8 * STACK_TRACE_FRAMES, STACK_TRACE_BUCKETS, 0)
#endif
