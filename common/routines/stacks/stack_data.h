/* stack_data.h - what the stack routines in the kernel and runtime/stacks/ say to each other.
 *
 * A STACK_TRACE map drops a stack whose bucket is taken, and cannot be written by our unwinder. For
 * those the kernel hashes the stack, and sends the frames over `stack_ring` unless
 * `stack_seen` has that hash; if the ring is full they go to `stack_overflow`.  A frame names a
 * file and an offset, so it keeps its meaning after the process has gone.  The first frame in a
 * file sends a struct file_notice, which the runtime answers in `stack_files` and `unwind_blocks`.
 */
#ifndef BPFTAP_STACK_DATA_H
#define BPFTAP_STACK_DATA_H
#include "common/routines/routine.h"

/* Numbers of files.  The first few say that a frame is something else. */
enum {
	FILE_NONE,      /* nothing is mapped there */
	FILE_ANONYMOUS, /* `offset` is the process id */
	FILE_KERNEL,
	FILE_NESTED, /* stands for the frames of the stack whose id is `address` */
	FILE_VDSO,
	FIRST_NOTICED_FILE,
	FIRST_OWN_FILE = STACK_MOST_FILES, /* the runtime numbers those that it finds itself */
	LAST_FILE = 0xffff,
};

/* Where a frame's address was found.  A stack whose walk met a file without a table yet ends in a
 * snapshot, from which the runtime finishes it: those registers and words of the stack that point
 * to code or further up the stack. */
enum {
	PLACE_EXACT,  /* the instruction itself */
	PLACE_RETURN, /* the instruction after a call */
	PLACE_LINKED, /* exact, and `offset` is the address as linked: data need not be in the file
		       */
	PLACE_SNAPSHOT,  /* starts it: `address` is that of word 0, `offset` the most frames */
	PLACE_BOTTOM,    /* unwind_registers.bottom */
	PLACE_REGISTER,  /* plus its number */
	PLACE_WORD = 32, /* plus its index */
	SNAPSHOT_WORDS = 1 << 15,
};

struct stack_frame {
	uint64_t address; /* for STACK_NAMES, 0 in a file */
	uint32_t offset;
	uint16_t file, place;
};

enum stack_ending {
	ENDING_CONTINUED, /* in another piece */
	ENDING_WHOLE,
	ENDING_TOO_DEEP,
	ENDING_BROKEN, /* no rule, or one that led nowhere */
	ENDING_LOST,   /* the frames never arrived */

	/* Flags for a stack that is not finished yet. */
	ENDING_IN_SNAPSHOT = 0x10,
	ENDING_FOR_NAMES = 0x20, /* STACK_NAMES */
	ENDING_AT_COUNT = 0x40,  /* the script set the limit, so that reaching it is no cut */
};

enum record_type {
	RECORD_PIECE,
	RECORD_FILE,
	RECORD_TEXT
};

enum {
	PIECE_FRAMES = 128,
	SEEN_WAYS = 4,
	LOWEST_USER_ADDRESS = 0x10000,
	DEEPEST_STACK = 1 << 14,
};

/* A stack is a chain of these, innermost frames first; its id is that of the last.  Only `count`
 * frames are sent. */
struct stack_piece {
	uint16_t type, count;
	uint32_t ending;
	uint64_t hash;     /* of everything so far */
	uint64_t previous; /* an id, or 0 */
	uint32_t limit;    /* in the last piece, if not 0: keep no more frames than this */
	uint32_t user;     /* who ran the task */
	struct stack_frame frames[PIECE_FRAMES];
};
_Static_assert(sizeof(struct stack_piece) == STACK_PIECE_SIZE, "the map's value");

INLINE uint64_t stack_hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	return hash ^ hash >> 32;
}

INLINE uint64_t stack_hash_frame(uint64_t hash, struct stack_frame frame)
{
	uint64_t rest = frame.offset | (uint64_t)frame.file << 32 | (uint64_t)frame.place << 48;
	return stack_hash_word(stack_hash_word(hash, frame.address), rest);
}

/* The top bit is set for a stack that ends in a snapshot. */
INLINE uint64_t stack_hash_ending(uint64_t hash, uint64_t ending, uint64_t limit)
{
	return stack_hash_word(hash, ending | limit << 32) >> 1 |
	       (ending & ENDING_IN_SNAPSHOT) / ENDING_IN_SNAPSHOT << 63;
}

INLINE bool is_unfinished_stack(uint64_t id)
{
	return id >> (REFERENCE_PAYLOAD_BITS - 1);
}

INLINE uint64_t stack_id(uint64_t hash)
{
	uint64_t id = hash >> (64 - REFERENCE_PAYLOAD_BITS);
	return id > STACK_TRACE_BUCKETS ? id : STACK_TRACE_BUCKETS + 1;
}

enum text_state {
	TEXT_READ,
	TEXT_AWAITED,      /* `bytes` stand in for it */
	TEXT_UNTOUCHED,    /* its system call has ended, and the page never came */
	TEXT_OF_HISTOGRAM, /* `bytes` are the buckets, and `address` is the number of the global */
};

enum {
	RECORD_TEXT_SIZE = 4096,
	LATE_ID_BITS = 38,
};
#define PROCESS_IS_LOCAL (UINT32_C(1) << 31) /* the id is that of the runtime's namespace */
#define LATE_ID_MASK ((UINT64_C(1) << LATE_ID_BITS) - 1)

/* What a REFERENCE_TEXT or REFERENCE_LATE stands for.  Only `size` bytes and one more are sent. */
struct text_record {
	uint16_t type;
	uint8_t state, is_buffer;
	uint32_t size;
	uint64_t id;
	uint64_t address; /* these three are for a late text */
	uint32_t process, count;
	char bytes[RECORD_TEXT_SIZE + 8];
};

INLINE uint64_t text_record_size(const struct text_record *record)
{
	return offsetof(struct text_record, bytes) + masked(record->size, RECORD_TEXT_SIZE) + 1;
}

/* A frame of Python or Java has no instruction of its own.  Its address stands for a text: the
 * function, a NUL and the source file, if any; `count` is the line, or 0. */
#define NAMED_ADDRESS (UINT64_C(0x5a) << REFERENCE_PAYLOAD_BITS)

/* The id of that text, or 0 for any other address. */
INLINE uint64_t named_text(uint64_t address)
{
	return (address ^ NAMED_ADDRESS) >> REFERENCE_PAYLOAD_BITS ? 0 : address ^ NAMED_ADDRESS;
}

/* A text is hashed by words, up to the one with its NUL, which is padded with zeros. */
INLINE uint64_t text_hash_start(uint64_t reference_prefix)
{
	return ~reference_prefix;
}

INLINE uint64_t text_id(uint64_t hash)
{
	return stack_id(hash >> 1);
}

/* A reference as two words: see REFERENCE_SIZE. */
INLINE uint64_t reference_kind_of(const uint64_t words[2])
{
	return words[0] >> 56 & 0x7f;
}

INLINE uint64_t reference_payload_of(const uint64_t words[2])
{
	uint64_t payload = 0;
	for (int index = 0; index < 8; index++)
		payload |= (words[1] >> 8 * index & 0x7f) << 7 * index;
	return payload;
}

INLINE void reference_words(uint64_t prefix, uint64_t kind, uint64_t payload, uint64_t words[2])
{
	words[0] = prefix << 8 >> 8 | (0x80 | kind) << 56;
	words[1] = 0x8080808080808080;
	for (int index = 0; index < 8; index++)
		words[1] |= (payload >> 7 * index & 0x7f) << 8 * index;
}

/* The stack or text that a reference needs, or 0. */
INLINE uint64_t referenced_id(uint64_t kind, uint64_t payload)
{
	if (kind & REFERENCE_OF_KERNEL_ADDRESS)
		return 0;
	return kind == REFERENCE_LATE ? payload & LATE_ID_MASK : payload;
}

#ifdef __bpf__
/* If so, copies it to WORDS.  A cut may have left only its start. */
INLINE bool starts_reference(const char *text, uint64_t words[2])
{
	if ((uint8_t)*text != 0xff)
		return false;
	copy_bytes(words, text, REFERENCE_SIZE);
	return (words[0] ^ value_control.reference_prefix) << 8 == 0 && words[0] >> 63 &&
	       !(~words[1] & 0x8080808080808080);
}

INLINE void write_reference(uint64_t kind, uint64_t payload, uint64_t words[2])
{
	reference_words(value_control.reference_prefix, kind, payload, words);
}

/* Writes it as %p does, in at most 19 bytes.  Returns the length. */
INLINE uint64_t write_address(char *into, uint64_t address)
{
	uint64_t count = 1;
#pragma unroll
	for (int index = 1; index < 16; index++)
		count += opaque(-(address >> 4 * index)) >> 63;
	address <<= 4 * (16 - count);
	into[0] = '0';
	into[1] = 'x';
#pragma unroll
	for (int index = 0; index < 16; index++) {
		uint64_t digit = address >> 4 * (15 - index) & 15;
		into[2 + index] =
			(char)('0' + digit + opaque(opaque(9 - digit) >> 63) * ('a' - '9' - 1));
	}
	into[3 + masked(count - 1, 16)] = 0;
	return 2 + count;
}
#endif

/* What both stat() and the kernel's inode say of a file.  They disagree on the device, and on the
 * high half of the inode number, under overlayfs and btrfs. */
struct file_identity {
	uint64_t inode, size, seconds, nanoseconds;
};

INLINE uint64_t file_key(const struct file_identity *identity)
{
	uint64_t hash = stack_hash_word(0, (uint32_t)identity->inode | identity->nanoseconds << 32);
	return stack_hash_word(stack_hash_word(hash, identity->size), identity->seconds);
}

/* The value of `stack_files`. */
struct file_entry {
	uint16_t number;
	uint16_t is_answered;
	uint32_t levels; /* of its tree in `unwind_blocks`; 0 if it has none */
};

enum {
	NOTICE_PATH_SIZE = 2048,
	LONGEST_FILE_NAME = 256,
};

struct file_notice {
	uint16_t type, number;
	uint32_t process;
	struct file_identity identity;
	uint64_t start, end; /* of the mapping */
	uint64_t path_size;
	char path[NOTICE_PATH_SIZE + LONGEST_FILE_NAME]; /* names with NULs, the last one first */
};

/* X(tag, struct, members): offsets that the runtime takes from the kernel's BTF.  Members that were
 * renamed are separated by bars.  Those for uprobes, and MEMORY_VERSION, are 0 if missing. */
#define KERNEL_MEMBERS(X)                                                             \
	X(TASK_MEMORY, task_struct, "mm")                                             \
	X(TASK_UPROBES, task_struct, "utask")                                         \
	X(MEMORY_ROOT, mm_struct, "mm_mt.ma_root")                                    \
	X(MEMORY_STACK, mm_struct, "start_stack")                                     \
	X(MEMORY_CODE_END, mm_struct, "end_code")                                     \
	X(MEMORY_VDSO, mm_struct, "context.vdso")                                     \
	X(MEMORY_SERIAL, mm_struct, "context.ctx_id|context.id")                      \
	X(MEMORY_VERSION, mm_struct, "mm_lock_seq")                                   \
	X(MEMORY_TRAMPOLINES, mm_struct, "uprobes_state.xol_area")                    \
	X(TRAMPOLINES_ADDRESS, xol_area, "vaddr")                                     \
	X(UPROBES_STEPPING, uprobe_task, "active_uprobe")                             \
	X(UPROBES_ORIGINAL, uprobe_task, "vaddr")                                     \
	X(UPROBES_COPY, uprobe_task, "xol_vaddr")                                     \
	X(UPROBES_RETURNS, uprobe_task, "return_instances")                           \
	X(RETURN_SLOT, return_instance, "stack")                                      \
	X(RETURN_ADDRESS, return_instance, "orig_ret_vaddr")                          \
	X(RETURN_NEXT, return_instance, "next")                                       \
	X(RANGE_SLOTS, maple_range_64, "slot")                                        \
	X(GAP_RANGE_SLOTS, maple_arange_64, "slot")                                   \
	X(AREA_START, vm_area_struct, "vm_start")                                     \
	X(AREA_END, vm_area_struct, "vm_end")                                         \
	X(AREA_MEMORY, vm_area_struct, "vm_mm")                                       \
	X(AREA_FLAGS, vm_area_struct, "vm_flags")                                     \
	X(AREA_PAGE, vm_area_struct, "vm_pgoff")                                      \
	X(AREA_FILE, vm_area_struct, "vm_file")                                       \
	X(FILE_INODE, file, "f_inode")                                                \
	X(FILE_MOUNT, file, "f_path.mnt")                                             \
	X(FILE_ENTRY, file, "f_path.dentry")                                          \
	X(INODE_NUMBER, inode, "i_ino")                                               \
	X(INODE_SIZE, inode, "i_size")                                                \
	X(INODE_SECONDS, inode, "i_mtime_sec|__i_mtime.tv_sec|i_mtime.tv_sec")        \
	X(INODE_NANOSECONDS, inode, "i_mtime_nsec|__i_mtime.tv_nsec|i_mtime.tv_nsec") \
	X(ENTRY_PARENT, dentry, "d_parent")                                           \
	X(ENTRY_NAME, dentry, "d_name.name")                                          \
	X(MOUNT_PUBLIC, mount, "mnt")                                                 \
	X(MOUNT_ROOT, mount, "mnt.mnt_root")                                          \
	X(MOUNT_PARENT, mount, "mnt_parent")                                          \
	X(MOUNT_POINT, mount, "mnt_mountpoint")                                       \
	X(TASK_THREAD_POINTER, task_struct, "thread.fsbase|thread.uw.tp_value")       \
	X(TASK_STACK, task_struct, "stack")

#define AS_KERNEL_MEMBER(tag, type, members) MEMBER_##tag,
enum kernel_member {
	KERNEL_MEMBERS(AS_KERNEL_MEMBER) MEMBER_COUNT
};

/* The one value of `stack_state`. */
struct stack_state {
	uint32_t offsets[42];
	uint64_t namespace_device, namespace_inode; /* the runtime's pid namespace */
	uint64_t has_offsets;
	uint64_t noticed_files; /* how many numbers have been taken from `file_numbers` */
	uint64_t vdso_levels;
	uint64_t tracer_start, tracer_size; /* the kernel's code that runs tracepoint handlers */
	struct stack_piece blank;
	uint64_t area_flags_offset; /* of vm_area_struct.vm_flags, for late texts */
	uint64_t late_texts;        /* how many there have been */
};
_Static_assert(sizeof(struct stack_state) == STACK_STATE_SIZE, "the map's value");
_Static_assert(MEMBER_COUNT <= 42, "room for the offsets");
#endif
