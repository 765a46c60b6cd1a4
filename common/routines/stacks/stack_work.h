/* stack_work.h - what the stack routines share in the kernel.  They exist as BPF;
 * runtime/stacks/routines.c has the interpreter's, and task_walk.c runs the walk in user space. */
#ifndef BPFTAP_STACK_WORK_H
#define BPFTAP_STACK_WORK_H
#include "common/routines/stacks/language_work.h"
#include "common/routines/stacks/unwind_step.h"

extern struct stack_state value_stack_state;
extern char map_stack_seen, map_stack_ring, map_stack_overflow, map_stack_files, map_unwind_blocks;

/* A range of addresses that is mapped alike, or not at all. */
struct mapped_range {
	uint64_t start, size;
	uint64_t bias; /* an address minus its offset in the file */
	uint64_t is_code;
	struct file_entry file;
};

enum {
	KNOWN_MAPPINGS = 16,
	BUFFER_WORDS = EVENT_REGISTER_WORDS,
};

struct stack_work {
	/* The stack being recorded. */
	struct stack_piece piece;
	uint64_t wakes_runtime;

	/* Finding mappings.  Unless `wants_data`, only those of code are told apart. */
	uint64_t memory, sought, wants_data;
	uint64_t expects_gaps; /* of the search for `sought` */
	struct mapped_range mapping, known[KNOWN_MAPPINGS];
	uint64_t searches;
	uint64_t node, tree_words[32];
	uint64_t mount, entry;
	struct file_notice notice;

	/* Unwinding. */
	struct unwind_registers registers;
	struct stack_memory user_stack;
	struct stack_frame frame;
	union {
		struct unwind_rule rule;
		uint64_t rule_word;
	};
	uint64_t layout;     /* stands for this address space as it is now; 0 if nothing can */
	uint64_t knows_task; /* `trampoline`, `pending_return` and the stack's bottom are set */
	uint64_t depth, most, most_is_chosen, ending, is_shown;
	uint64_t trampoline, pending_return, return_slot, return_address;
	uint64_t snapshot_start, snapshot_end;
	uint64_t buffer[BUFFER_WORDS]; /* for registers, or a reference */

	struct language_work language;

	/* Reading a text. */
	uint64_t position, number, digits;
	struct stack_piece nested;

	struct bpf_pidns_info ids;
	uint64_t word; /* for kernel_word() */
};

#define STACK_WORK(work) TEMPORARY(work, struct stack_work)

/* The routines' own parts.  Each is a global function in a file of its own, so that it is verified
 * once, and the compiler passes it every argument. */
#define STACK_CALL(name, work) routine_stack_##name((work), NULL, NULL, NULL, NULL)
/* Sends `piece`, starts the next, and returns the id. */
int64_t routine_stack_send_piece(ROUTINE_PARAMETERS);
/* Sets `mapping` to the one that holds `sought`. */
int64_t routine_stack_find_mapping(ROUTINE_PARAMETERS);
/* Sets `mapping.file` for the struct file at `node`. */
int64_t routine_stack_find_file(ROUTINE_PARAMETERS);
/* Returns the address that a return probe took from `return_slot`, or 0, in `return_address`. */
int64_t routine_stack_find_return(ROUTINE_PARAMETERS);
/* Sets `frame` and `rule` for `registers`, and `ending` if the walk must stop after this frame.
 * Returns 0 if there is no frame there. */
int64_t routine_stack_find_frame(ROUTINE_PARAMETERS);
/* Adds a snapshot of `registers` and the stack above them. */
int64_t routine_stack_add_snapshot(ROUTINE_PARAMETERS);

/* A member of a kernel structure; 0 on a fault. */
#define KERNEL_WORD(stack, object, member) \
	kernel_word((stack), (object) + value_stack_state.offsets[MEMBER_##member])

INLINE uint64_t kernel_word(struct stack_work *stack, uint64_t address)
{
	bpf_probe_read_kernel(&stack->word, sizeof(stack->word), (const void *)address);
	return stack->word;
}

#ifdef __bpf__
/* A wakeup costs more than a whole stack, and the runtime looks before it needs a record. */
INLINE bool send_record(void *record, uint64_t size, bool wakes)
{
	wakes = wakes ||
		bpf_ringbuf_query(&map_stack_ring, BPF_RB_AVAIL_DATA) > STACK_RING_SIZE / 8;
	return (int)bpf_ringbuf_output(&map_stack_ring, record, size,
				       wakes ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP) == 0;
}

/* The hashes of what has been sent since the runtime last cleared them. */
INLINE uint64_t *seen_set(uint64_t hash)
{
	uint32_t index = hash % STACK_SEEN_SETS;
	return bpf_map_lookup_elem(&map_stack_seen, &index);
}

INLINE bool is_seen(const uint64_t *set, uint64_t hash)
{
	return set[0] == hash || set[1] == hash || set[2] == hash || set[3] == hash;
}

/* A hash that is pushed out of its set is only sent again. */
INLINE void remember(uint64_t *set, uint64_t hash)
{
	uint64_t way = !set[0]   ? 0
		       : !set[1] ? 1
		       : !set[2] ? 2
		       : !set[3] ? 3
				 : bpf_get_prandom_u32();
	set[masked(way, SEEN_WAYS)] = hash;
}
#endif

INLINE void begin_stack(struct stack_work *stack)
{
	stack->piece.count = 0;
	stack->piece.previous = 0;
	stack->piece.limit = 0;
	stack->piece.hash = value_control.reference_prefix;
	stack->wakes_runtime = false;
}

INLINE void add_frame(struct routine_work *work, struct stack_frame frame)
{
	struct stack_piece *piece = &STACK_WORK(work)->piece;
	piece->hash = stack_hash_frame(piece->hash, frame);
	piece->frames[masked(piece->count, PIECE_FRAMES)] = frame;
	if (++piece->count == PIECE_FRAMES) {
		piece->ending = ENDING_CONTINUED;
		STACK_CALL(send_piece, work);
	}
}

/* Returns the id. */
INLINE int64_t finish_stack(struct routine_work *work, uint64_t ending)
{
	struct stack_piece *piece = &STACK_WORK(work)->piece;
	if (!piece->count && !piece->previous)
		return 0;
	piece->ending = ending;
	piece->hash = stack_hash_ending(piece->hash, ending, piece->limit);
	return STACK_CALL(send_piece, work);
}

/* The same at the end of a walk, which counts a cut. */
INLINE int64_t end_stack(struct routine_work *work, uint64_t ending)
{
	int64_t id = finish_stack(work, ending);
	if (id && (ending == ENDING_TOO_DEEP || ending == ENDING_BROKEN))
		count_event(work, COUNTER_CUT_STACKS);
	return id;
}

/* False for a task without an address space. */
INLINE bool begin_mappings(struct stack_work *stack, bool wants_data)
{
	stack->wants_data = wants_data;
	stack->searches = 0;
	stack->mapping.size = 0;
	stack->memory = 0;
	if (value_stack_state.has_offsets)
		stack->memory = KERNEL_WORD(stack, bpf_get_current_task(), TASK_MEMORY);
	return stack->memory;
}

INLINE void search_mappings(struct routine_work *work, uint64_t address, bool expects_gaps)
{
	struct stack_work *stack = STACK_WORK(work);
	if (address - stack->mapping.start >= stack->mapping.size) {
		stack->sought = address;
		stack->expects_gaps = expects_gaps;
		STACK_CALL(find_mapping, work);
	}
}

/* For an address that should be mapped.  If it is not, `mapping` is empty, after many tries. */
INLINE void find_mapping(struct routine_work *work, uint64_t address)
{
	search_mappings(work, address, false);
}

/* For one that may well not be: `mapping` is then the gap, at the first try. */
INLINE void find_mapping_or_gap(struct routine_work *work, uint64_t address)
{
	search_mappings(work, address, true);
}

/* The runtime's name for the current process, if they share a namespace. */
INLINE uint32_t current_process(struct bpf_pidns_info *ids)
{
	if ((int)bpf_get_ns_current_pid_tgid(value_stack_state.namespace_device,
					     value_stack_state.namespace_inode, ids,
					     sizeof(*ids)) == 0)
		return ids->tgid;
	return bpf_get_current_pid_tgid() >> 32;
}

/* The frame for ADDRESS, which find_mapping() has just been asked about. */
INLINE struct stack_frame mapped_frame(struct stack_work *stack, uint64_t address, uint64_t place)
{
	struct stack_frame frame = { address, 0, stack->mapping.file.number, place };
	if (frame.file == FILE_ANONYMOUS) {
		frame.offset = current_process(&stack->ids);
		stack->wakes_runtime = true; /* to find the process's perf map while it lives */
	} else if (frame.file != FILE_NONE) {
		frame.offset = address - stack->mapping.bias;
	}
	return frame;
}

/* How many frames a walk keeps for COUNT.  Sets *IS_CHOSEN unless that is just MAXBACKTRACE. */
INLINE uint64_t most_frames(int64_t count, bool *is_chosen)
{
	uint64_t most = at_most(value_control.values[RUN_VALUE_BACKTRACE_DEPTH], DEEPEST_STACK);
	*is_chosen = (uint64_t)count <= most;
	return *is_chosen ? (uint64_t)count : most;
}

/* What earlier walks found at an address, good until the process changes its mappings; languages
 * keep pairs of words of their own here.  All CPUs write here without a lock: a torn entry fails
 * its check. */
struct memo_entry {
	uint64_t check;       /* the key, exclusive-or the other two */
	uint64_t rule, place; /* the file's number above the offset */
	uint64_t unused;
};

extern struct memo_entry value_unwind_memo[UNWIND_MEMO_SIZE / sizeof(struct memo_entry)];

INLINE uint64_t memo_key(const struct stack_work *stack)
{
	return stack_hash_word(stack->layout,
			       stack->registers.values[UNWIND_PC] << 1 | stack->registers.is_exact);
}

INLINE volatile struct memo_entry *memo_entry(uint64_t key)
{
	return &value_unwind_memo[masked(key, UNWIND_MEMO_SIZE / sizeof(struct memo_entry))];
}

INLINE bool recall_words(uint64_t key, uint64_t *first, uint64_t *second)
{
	const volatile struct memo_entry *entry = memo_entry(key);
	*first = entry->rule;
	*second = entry->place;
	return (entry->check ^ *first ^ *second) == key;
}

INLINE void remember_words(uint64_t key, uint64_t first, uint64_t second)
{
	volatile struct memo_entry *entry = memo_entry(key);
	entry->rule = first;
	entry->place = second;
	entry->check = key ^ first ^ second;
}

/* Copies the task's user registers to `buffer`.  False for a kernel thread. */
INLINE bool fetch_user_registers(struct stack_work *stack)
{
	const void *saved = (const void *)bpf_task_pt_regs(bpf_get_current_task_btf());
	bpf_probe_read_kernel(stack->buffer, SAVED_WORDS * sizeof(uint64_t), saved);
	return is_in_user_mode(stack->buffer) && stack->buffer[SAVED_PC];
}
#endif
