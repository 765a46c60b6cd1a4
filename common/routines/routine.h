/* routine.h - what lets one source file be a routine both in BPF and in the interpreter.
 * common/routines/routines.h has the calling convention.  A routine that gives a string looks like
 * this:
 *
 *   ROUTINE(twice)
 *   {
 *           if (!work || !out || !first)
 *                   return 0;
 *           append_text(work, out, first->bytes);
 *           append_text(work, out, first->bytes);
 *           return finish_text(work, out);
 *   }
 *
 * The verifier insists on the test of each pointer that is used.  BPF code has no global data, so
 * no string literals or tables: see APPEND_LITERAL.  A loop of more than a few rounds goes through
 * routine_loop().  One routine may call another, which is then verified only once; its stack and
 * its callback's count towards the 6 frames and 352 bytes that generated code leaves free. */
#ifndef BPFTAP_ROUTINE_H
#define BPFTAP_ROUTINE_H
#include "common/module/protocol.h"
#include "common/routines/routines.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __bpf__
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>
#else
#include <string.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define MAYBE_UNUSED __attribute__((unused))

/* Every string, with its NUL, fits in TEXT_LIMIT bytes.  Natively that includes expanded stacks. */
#ifdef __bpf__
extern char linked_text_limit[]; /* its address is the number: see text_limit_for() */
#define TEXT_LIMIT ((uint64_t)linked_text_limit)
#define MOST_TEXT_LIMIT LONGEST_STRING
#else
#define TEXT_LIMIT (1 << 20)
#define MOST_TEXT_LIMIT TEXT_LIMIT
#endif

/* Natively, only ROUTINE_TABLE_SIZE bytes past the NUL are readable, and `capacity` writable. */
struct routine_text {
	char bytes[ROUTINE_TEXT_SIZE(MOST_TEXT_LIMIT)];
};

/* Bits of routine_call.kept, each saying that its part of struct routine_kept is valid. */
enum {
	KEPT_TOKENS = 1,
	KEPT_MATCH = 2,
};

enum {
	MATCH_GROUPS = 32, /* the whole match is the first */
	ROUTINE_TEMPORARY_SIZE = 15 << 10,
};

struct routine_kept {
	uint64_t token_position;
	uint64_t group_count;
	int32_t group_bounds[2 * MATCH_GROUPS]; /* start and end, or -1 */
};

struct routine_work {
	struct routine_call call;
	uint64_t literal; /* a word for the appending helpers to copy from */
	/* For the routines of text.h that others call, which leave `temporary` alone: append,
	 * compare, length, search, format_number and format_text. */
	uint64_t leaf[31];
	struct routine_kept kept;
	uint64_t temporary[ROUTINE_TEMPORARY_SIZE / 8]; /* see TEMPORARY */
	char kept_texts[2 *
			(MOST_TEXT_LIMIT + 8)]; /* in BPF, only as much as TEXT_LIMIT asks for */
#ifndef __bpf__
	struct control *control;
	const struct interpreter_host *host;
	const struct event *event;
	struct exchange *exchange;     /* NULL outside procfs and input handlers */
	struct references *references; /* NULL unless the module uses them */
#endif
};

#ifdef __bpf__
_Static_assert(sizeof(struct routine_work) <= ROUTINE_WORK_SIZE(MOST_TEXT_LIMIT),
	       "generated code relies on it");
#endif

#define TOKEN_TEXT(work) ((work)->kept_texts)
#define MATCH_TEXT(work) ((work)->kept_texts + TEXT_LIMIT + 8)

/* The temporary space as a pointer to TYPE.  It holds garbage when a routine starts. */
#define TEMPORARY(work, type)                                                                 \
	({                                                                                    \
		_Static_assert(sizeof(type) <= ROUTINE_TEMPORARY_SIZE, "too large for work"); \
		(type *)(void *)(work)->temporary;                                            \
	})

#define LEAF(work, type)                                                                    \
	({                                                                                  \
		_Static_assert(sizeof(type) <= sizeof((work)->leaf), "too large for work"); \
		(type *)(void *)(work)->leaf;                                               \
	})

#define ROUTINE_PARAMETERS                                                             \
	MAYBE_UNUSED struct routine_work *work, MAYBE_UNUSED struct routine_text *out, \
		MAYBE_UNUSED const struct routine_text *first,                         \
		MAYBE_UNUSED const struct routine_text *second,                        \
		MAYBE_UNUSED const struct routine_text *third

/* The verifier checks all five arguments of a call.  Unless the routine seems to use them all,
 * Clang leaves junk in the others when it calls from the same file. */
#define ROUTINE(name)                                                                            \
	INLINE int64_t body_of_##name(ROUTINE_PARAMETERS);                                       \
	__attribute__((noinline)) int64_t routine_##name(ROUTINE_PARAMETERS)                     \
	{                                                                                        \
		__asm__ volatile("" ::"r"(work), "r"(out), "r"(first), "r"(second), "r"(third)); \
		return body_of_##name(work, out, first, second, third);                          \
	}                                                                                        \
	INLINE int64_t body_of_##name(ROUTINE_PARAMETERS)

#define AS_ROUTINE_PROTOTYPE(name, signature, longest, flags) \
	int64_t routine_##name(ROUTINE_PARAMETERS);
#define AS_ROUTINE_PROTOTYPES(tag, list) list(AS_ROUTINE_PROTOTYPE)
ROUTINE_FAMILIES(AS_ROUTINE_PROTOTYPES)

/* Bounds that the verifier can see.  The compiler would drop one that it can prove needless. */
INLINE uint64_t opaque(uint64_t value)
{
#ifdef __bpf__
	__asm__ volatile("" : "+r"(value));
#endif
	return value;
}

/* Has the compiler read the work area afresh.  The verifier knows nothing of its contents, so paths
 * that differ only in what they stored there become one. */
INLINE void forget_values(void)
{
#ifdef __bpf__
	__asm__ volatile("" ::: "memory");
#endif
}

INLINE uint64_t masked(uint64_t value, uint64_t power_of_two)
{
	return opaque(opaque(value) & (power_of_two - 1));
}

INLINE uint64_t at_most(uint64_t value, uint64_t most)
{
#ifdef __bpf__
	__asm__ volatile("if %0 <= %1 goto +1\n%0 = %1" : "+r"(value) : "r"(most));
	return value;
#else
	return value < most ? value : most;
#endif
}

/* The address of a byte of TEXT, from which TEXT_LIMIT more are addressable to the verifier. */
#define TEXT_AT(text, offset) ((text)->bytes + masked((offset), TEXT_LIMIT))

/* Whether TEXT can be read as a table of words.  A damaged module may misalign one. */
INLINE bool is_table(const struct routine_text *text)
{
#ifdef __bpf__
	return text;
#else
	return text && (uintptr_t)text % sizeof(uint64_t) == 0;
#endif
}

/* Loops.  A step gets its number and the routine's pointers, which it must not change; whatever
 * else it carries from one round to the next lives in the work area. */
struct routine_frame {
	struct routine_work *work;
	struct routine_text *out;
	const struct routine_text *first, *second, *third;
};

enum {
	LOOP_AGAIN = 0,
	LOOP_DONE = 1,
	LOOP_LONGEST = 1 << 23, /* the kernel runs no step of a longer loop */
};

#define LOOP_STEP(name) \
	static long name(MAYBE_UNUSED uint64_t index, const struct routine_frame *frame)

/* Runs STEP up to COUNT times.  Returns how often it ran. */
INLINE long routine_loop(uint32_t count, long (*step)(uint64_t, const struct routine_frame *),
			 const struct routine_frame *frame)
{
#ifdef __bpf__
	return bpf_loop(count, step, (void *)frame, 0);
#else
	for (uint32_t index = 0; index < count; index++)
		if (step(index, frame) == LOOP_DONE)
			return index + 1;
	return count;
#endif
}

/* The control block. */
#ifdef __bpf__
extern struct control value_control;
#endif

INLINE struct control *routine_control(MAYBE_UNUSED struct routine_work *work)
{
#ifdef __bpf__
	return &value_control;
#else
	return work->control;
#endif
}

INLINE void count_event(struct routine_work *work, enum counter counter)
{
	__sync_fetch_and_add(&routine_control(work)->counters[counter], 1);
}

INLINE void count_cut(struct routine_work *work, uint32_t place)
{
	count_event(work, COUNTER_CUT_STRINGS);
	__sync_fetch_and_add(&routine_control(work)->cuts[masked(place, MOST_CUT_PLACES)], 1);
}

/* Reading the target.  The plain forms return false on a fault, and zero INTO.  The text forms
 * return the length with the NUL, at most SIZE, or a negative number on a fault. */
#ifdef __bpf__
INLINE bool fetch_kernel(MAYBE_UNUSED struct routine_work *work, void *into, uint64_t size,
			 uint64_t address)
{
	return (int)bpf_probe_read_kernel(into, size, (const void *)address) == 0;
}

INLINE bool fetch_user(MAYBE_UNUSED struct routine_work *work, void *into, uint64_t size,
		       uint64_t address)
{
	return (int)bpf_probe_read_user(into, size, (const void *)address) == 0;
}

INLINE long fetch_kernel_text(MAYBE_UNUSED struct routine_work *work, char *into, uint64_t size,
			      uint64_t address)
{
	return (int)bpf_probe_read_kernel_str(into, size, (const void *)address);
}

INLINE long fetch_user_text(MAYBE_UNUSED struct routine_work *work, char *into, uint64_t size,
			    uint64_t address)
{
	int length = (int)bpf_probe_read_user_str(into, size, (const void *)address);
	/* For an empty string, 6.1 and 6.12 do not count the NUL. */
	return length ? length : 1;
}
#else
bool fetch_kernel(struct routine_work *work, void *into, uint64_t size, uint64_t address);
bool fetch_user(struct routine_work *work, void *into, uint64_t size, uint64_t address);
long fetch_kernel_text(struct routine_work *work, char *into, uint64_t size, uint64_t address);
long fetch_user_text(struct routine_work *work, char *into, uint64_t size, uint64_t address);
#endif

/* Copying our own memory.  The kernel's helpers do it without a loop for the verifier to follow,
 * and ask for no bounds on FROM. */
INLINE void copy_bytes(void *into, const void *from, uint64_t size)
{
#ifdef __bpf__
	bpf_probe_read_kernel(into, size, from);
#else
	memmove(into, from, size);
#endif
}

/* Copies at most SIZE - 1 characters and a NUL; SIZE is not 0.  Returns how many characters. */
INLINE uint64_t copy_text(char *into, const char *from, uint64_t size)
{
#ifdef __bpf__
	return bpf_probe_read_kernel_str(into, size, from) - 1;
#else
	size_t length = strnlen(from, size - 1);
	memmove(into, from, length);
	into[length] = 0;
	return length;
#endif
}

/* Appending to OUT.  What does not fit is dropped; finish_text() then counts one cut. */
INLINE uint64_t room_left(const struct routine_work *work)
{
	int64_t room = (int64_t)(work->call.capacity - 1 - work->call.length);
	return (uint64_t)(room & ~(room >> 63));
}

INLINE void mark_cut(struct routine_work *work)
{
	work->call.cut = 1;
}

INLINE void append_byte(struct routine_work *work, struct routine_text *out, char byte)
{
	if (work->call.length + 1 < work->call.capacity)
		*TEXT_AT(out, work->call.length++) = byte;
	else
		mark_cut(work);
}

INLINE void append_bytes(struct routine_work *work, struct routine_text *out, const void *bytes,
			 uint64_t size)
{
	uint64_t room = room_left(work);
	if (size > room) {
		size = room;
		mark_cut(work);
	}
	uint64_t length = work->call.length;
	work->call.length = length + size;
	copy_bytes(TEXT_AT(out, length), bytes, masked(size, TEXT_LIMIT));
}

INLINE void append_text(struct routine_work *work, struct routine_text *out, const char *text)
{
	uint64_t size = masked(room_left(work), TEXT_LIMIT) + 1;
	uint64_t copied = copy_text(TEXT_AT(out, work->call.length), text, size);
	work->call.length += copied;
	if (copied + 1 == size) {
		work->literal = 0;
		copy_bytes(&work->literal, text + masked(copied, TEXT_LIMIT), 1);
		if (work->literal)
			mark_cut(work);
	}
}

/* Up to 8 characters as an immediate, the first in the low byte. */
#define PACKED_AT(text, index) ((uint64_t)(uint8_t)(text "\0\0\0\0\0\0\0")[index] << 8 * (index))
#define PACKED(text)                                                                         \
	(PACKED_AT(text, 0) | PACKED_AT(text, 1) | PACKED_AT(text, 2) | PACKED_AT(text, 3) | \
	 PACKED_AT(text, 4) | PACKED_AT(text, 5) | PACKED_AT(text, 6) | PACKED_AT(text, 7))

#define APPEND_LITERAL(work, out, text)                                          \
	do {                                                                     \
		_Static_assert(sizeof(text) <= 9, "at most 8 characters");       \
		(work)->literal = PACKED(text);                                  \
		append_bytes((work), (out), &(work)->literal, sizeof(text) - 1); \
	} while (0)

/* Ends the string, counts a cut if there was one, and returns the length. */
INLINE int64_t finish_text(struct routine_work *work, struct routine_text *out)
{
	if (work->call.cut) {
		work->call.cut = 0;
		count_cut(work, work->call.cut_place);
	}
	*TEXT_AT(out, work->call.length) = 0;
	return (int64_t)work->call.length;
}
#endif
