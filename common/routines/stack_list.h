/* stack_list.h - routines and maps for stacks and symbols.  common/routines/routines.h explains the
 * columns. A stack is known by its id, which is 0 for the empty stack; one more than its bucket in
 * `stack_traces`; or else a hash of its frames. */
#ifndef BPFTAP_ROUTINES_STACKS_H
#define BPFTAP_ROUTINES_STACKS_H

/* How a reference reads.  tapsets/stacks.stpm has the same numbers. */
enum reference_kind {
	REFERENCE_TEXT, /* a text too long for its place; the payload is its hash */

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

	REFERENCE_LATE, /* a string that was not resident: see stacks/late_text.h */

	/* Added to one of those: the payload is a kernel address, less its top byte. */
	REFERENCE_OF_KERNEL_ADDRESS = 0x40,
};

/* What a walk of the stack gives, and what its COUNT means. */
enum stack_request {
	STACK_ADDRESSES, /* the id of the first COUNT frames; of all if COUNT is negative */
	STACK_NAMES,     /* likewise, but the same wherever the files are loaded */
	STACK_FRAME,     /* the address in frame COUNT, or 0 */
};

/* What a module may need to know of each file in the kernel. */
enum name_table {
	NAME_TABLE_SYMBOLS,
	NAME_TABLE_INLINED,
	NAME_TABLE_LINES,
	NAME_TABLE_COUNT
};

enum spelling_flag {
	SPELLING_KEEPS_ADDRESSES = 1, /* the text of those would not say which files they are in */
	SPELLING_IF_KNOWN = 2,        /* or else the references stay, and nothing is counted */
};

/* How a late text reads. */
enum late_style {
	LATE_PLAIN,
	LATE_ESCAPED, /* these two as the routine `escape` gives them */
	LATE_QUOTED,
	LATE_BUFFER, /* as `quote_memory` does */
};

#define STACK_OF_TASK (ROUTINE_PURE | ROUTINE_READS_TASK)

#define STACK_ROUTINES(X)                                                                         \
	/* (frames, size, request, count, caller), with the SIZE bytes that bpf_get_stack() left  \
	 * in FRAMES, which may lack CALLER.  The code generator calls it for                     \
	 * __builtin_kernel_stack(): only it has the context. */                                  \
	X(store_kernel_stack, "l:bllll", 0, STACK_OF_TASK)                                        \
	/* (request, count, pc, sp, fp); the task's own registers serve for those that are 0. */  \
	X(user_stack, "l:lllll", 0, STACK_OF_TASK)                                                \
	/* Where the task is in user space, or 0. */                                              \
	X(user_address, "l:", 0, STACK_OF_TASK)                                                   \
	/* (address, needs file): the id of a stack of that one frame; 0 if it needs a file and   \
	 * lies in none. */                                                                       \
	X(user_frame, "l:ll", 0, ROUTINE_PURE)                                                    \
	/* (text, count): the id of the first COUNT frames that TEXT lists, as hexadecimal        \
	 * addresses or references to such lists. */                                              \
	X(kernel_stack_of_text, "l:sl", 0, ROUTINE_PURE)                                          \
	X(user_stack_of_text, "l:sl", 0, ROUTINE_PURE)                                            \
	/* (request, task, process): the id of another task's stack.  Only in the interpreter. */ \
	X(user_stack_of_task, "l:lll", 0, ROUTINE_PURE)                                           \
	/* (thread): where it waits in the kernel, as a folded stack.  Likewise. */               \
	X(wait_path, "s:l", 511, ROUTINE_PURE | ROUTINE_HOST_ONLY)

/* Routines that only generated code calls, and only in the kernel:
 *
 *   spell(text, flags)          the text without its references to stacks, names and long texts
 *   spell_late_texts(text, keeps a plain one)   without those to late texts
 *   settle(text, longest)       the text, or a reference to it if it is longer
 *   mark_references(text)       keeps the runtime from forgetting what the text refers to
 *   check_stacks(text, any)     counts a decision on an unfinished stack, or on any reference
 *   late_text(fallback or NULL, address, count, style, limit)   a reference; "" if unmapped
 *   escape_late_text(text, most, quoted)        `escape`, which a late text passes through
 *   count_absent_text(address)  counts a failed read, unless the address is bad
 *   histogram_text(buckets, global, size)       a reference to its drawing
 *   answer_late_texts(is last chance) */

/* common/routines/stacks/stack_data.h has the keys and values. */
enum {
	STACK_TRACE_BUCKETS = 1 << 12,
	STACK_TRACE_FRAMES = 127, /* kernel.perf_event_max_stack, as shipped */
	STACK_STATE_SIZE = 2320,
	STACK_PIECE_SIZE = 2080,
	STACK_SEEN_SETS = 1 << 15,
	STACK_RING_SIZE = 4 << 20,
	STACK_MOST_FILES = 1 << 14,
	UNWIND_MEMO_SIZE = 256 << 10,
	UNWIND_BLOCK_SIZE = 3840,
	UNWIND_MOST_BLOCKS = 1 << 16, /* the memory budget: a block takes one page */
	STACK_MARKS = 1 << 16,
	SHELF_RING_SIZE = 8 << 20,
	SHELF_SETS = 1 << 14,
	SHELF_WAYS = 8,
	SHELF_SIZE = SHELF_RING_SIZE + SHELF_SETS * SHELF_WAYS * 8 + 8192,
	MOST_LATE_REQUESTS = 64, /* of one thread */
	LATE_REQUESTS_SIZE = 8 + MOST_LATE_REQUESTS * 24,
};

#define STACK_MAPS(X)                                                                          \
	X(stack_state, BPF_MAP_TYPE_ARRAY, 4, STACK_STATE_SIZE, 1, 0)                          \
	X(stack_seen, BPF_MAP_TYPE_ARRAY, 4, 32, STACK_SEEN_SETS, 0)                           \
	X(stack_ring, BPF_MAP_TYPE_RINGBUF, 0, 0, STACK_RING_SIZE, 0)                          \
	X(stack_overflow, BPF_MAP_TYPE_HASH, 8, STACK_PIECE_SIZE, 1 << 15, BPF_F_NO_PREALLOC)  \
	X(stack_files, BPF_MAP_TYPE_HASH, 8, 8, STACK_MOST_FILES, 0)                           \
	X(unwind_blocks, BPF_MAP_TYPE_HASH, 8, UNWIND_BLOCK_SIZE, UNWIND_MOST_BLOCKS,          \
	  BPF_F_NO_PREALLOC)                                                                   \
	X(unwind_memo, BPF_MAP_TYPE_ARRAY, 4, UNWIND_MEMO_SIZE, 1, 0)                          \
	X(file_numbers, BPF_MAP_TYPE_ARRAY, 4, 4 * STACK_MOST_FILES, 1, BPF_F_MMAPABLE)        \
	X(stack_marks, BPF_MAP_TYPE_ARRAY, 4, STACK_MARKS, 1, 0)                               \
	X(shelf, BPF_MAP_TYPE_ARRAY, 4, SHELF_SIZE, 1, BPF_F_MMAPABLE)                         \
	X(symbol_formats, BPF_MAP_TYPE_ARRAY, 4, 8, 1, BPF_F_RDONLY_PROG)                      \
	X(late_requests, BPF_MAP_TYPE_HASH, 8, LATE_REQUESTS_SIZE, 1 << 12, BPF_F_NO_PREALLOC) \
	X(stack_traces, BPF_MAP_TYPE_STACK_TRACE, 4, 8 * STACK_TRACE_FRAMES, STACK_TRACE_BUCKETS, 0)
#endif
