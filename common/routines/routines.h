/* routines.h - the library that generated code calls, and its calling convention.
 *
 * A routine is C under common/routines/.  It is compiled twice: to BPF, and linked into a kernel
 * program as a global function; and natively, for the interpreter.  All have one prototype:
 *
 *   int64_t routine_NAME(struct routine_work *work, struct routine_text *out,
 *                        const struct routine_text *first, second, third);
 *
 * String arguments come in FIRST to THIRD and numbers in work->arguments, each in the order of the
 * signature; unused pointers are NULL.  A routine that gives a string appends it to OUT, which
 * holds work->length characters and has work->capacity bytes, NUL included.  It returns the new
 * length, counts a cut, and writes nothing but zeros past the NUL.  OUT never overlaps an argument.
 *
 * A struct routine_text is a window that the verifier knows to be addressable, not the size of the
 * string's own storage: what follows the NUL belongs to others.
 *
 * Tapsets call a routine as __builtin_NAME(...). */
#ifndef BPFTAP_ROUTINES_H
#define BPFTAP_ROUTINES_H
#include "common/routines/note_list.h"
#include "common/routines/sorting.h"
#include "common/routines/stack_list.h"
#include "common/routines/system_list.h"
#include "common/routines/text_list.h"

#include <stdint.h>

enum {
	LONGEST_STRING = 65536, /* the most that MAXSTRINGLEN can be */
	LEAST_TEXT_LIMIT = 4096,
	ROUTINE_ARGUMENTS = 6,
};

/* Routines bound their offsets with a mask, and every frame must have room for all that it lets
 * through.  So the mask is chosen for each module, and filled in when a program is linked. */
static inline uint32_t text_limit_for(uint64_t string_size)
{
	uint32_t limit = LEAST_TEXT_LIMIT;
	while (limit < string_size)
		limit *= 2;
	return limit;
}

#define ROUTINE_TEXT_SIZE(limit) (2 * (limit) + 64) /* a masked offset plus a masked size */
#define ROUTINE_WORK_SIZE(limit) (2 * (limit) + (16 << 10))
#define ROUTINE_TABLE_SIZE ROUTINE_TEXT_SIZE(LEAST_TEXT_LIMIT)

/* The start of struct routine_work, which is all that generated code knows of it.  The rest holds
 * loop state, which must not be on the stack: 6.1 verifies a callback once and miscompiles that. */
struct routine_call {
	int64_t arguments[ROUTINE_ARGUMENTS];
	uint64_t length;
	uint32_t capacity, cut_place; /* see control.cuts */
	uint64_t kept; /* zeroed when a handler starts; flags what routines keep for later calls */
	uint64_t cut;  /* zeroed when a program starts; within a call, something did not fit */
};

enum routine_flag {
	ROUTINE_PURE = 1,       /* a call whose result is unused may be dropped */
	ROUTINE_HOST_ONLY = 2,  /* has no BPF form */
	ROUTINE_READS_TASK = 4, /* is about the current task, so only its own context will do */
	ROUTINE_READS_MEMORY = 8,
	/* Looks inside its strings, so it is given their text in place of references. */
	ROUTINE_INSPECTS = 16,
	ROUTINE_GIVES_REFERENCE = 32,
	ROUTINE_KEEPS_STATE = 64, /* uses work->kept */
	ROUTINE_GURU = 128,
	/* All that it does is output.  If it has no BPF form, a handler on either side sends the
	 * runtime its string and its number, and goes on with 0. */
	ROUTINE_OUTPUT = 256,
	ROUTINE_LEAVES_NOTE = 0x800,
};

/* A family lists X(name, signature, longest, flags).
 * The signature is "result:parameters": l a number, s a string, v nothing, b a table of at most
 * ROUTINE_TABLE_SIZE bytes that the translator builds (such routines are not for tapsets).
 * LONGEST bounds a string result's length, or is one of these. */
enum {
	LONGEST_UNBOUNDED = -1,
	LONGEST_AS_FIRST = -2,
	LONGEST_AS_NOTED = -3 /* as the texts that any routine leaves in notes */
};

#define ROUTINE_FAMILIES(F)        \
	F(TEXT, TEXT_ROUTINES)     \
	F(SYSTEM, SYSTEM_ROUTINES) \
	F(STACK, STACK_ROUTINES)   \
	F(NOTE, NOTE_ROUTINES)

#define AS_ROUTINE_FAMILY(tag, list) ROUTINE_FAMILY_##tag,
enum routine_family {
	ROUTINE_FAMILIES(AS_ROUTINE_FAMILY) ROUTINE_FAMILY_COUNT
};
#define ROUTINE_NUMBER(family, index) ((family) << 8 | (index))

/* The few functions that need no scratch have PROTOTYPE_WORDS, and exist only as BPF:
 *
 *   int64_t words_NAME(struct routine_words *words, int64_t value);
 *
 * words_enter:       gets a handler its turn, with the lock in word 0 unless WORDS is NULL.  VALUE
 *                    is of enum entry_flag.  Returns a ticket, or 0 if the handler must not run.
 * words_try_lock:    waits for the lock in word 0 as words_enter would for VALUE, but turns no
 *                    handler away.  Returns a ticket for the lock alone, or 0 if it was not had.
 * words_await_none:  waits for the lower half of word 0 to be 0, as long as words_enter would for
 *                    VALUE.  Returns 0 if the handler must not go on.
 * words_leave:       ends the turn whose ticket is VALUE.
 * words_noted:       follows an update of a journal, whose outcome is VALUE.  Returns 0 if the
 *                    handler must not go on.
 * words_add:         adds VALUE to word 0, with a full barrier; returns what was there.
 * words_raise:       raises word 0 to the unsigned VALUE, atomically.
 * words_claim_slot:  ignores its arguments; claims a free entry of MAP_SCRATCH by changing its
 *                    first word from 0 to 1, and returns its index, or -1.
 *
 * Those that can turn a handler away count it as skipped. */
enum entry_flag {
	ENTRY_COUNTED = 1,     /* in control.in_flight */
	ENTRY_YIELDS = 2,      /* to control.hold, and to a commit */
	ENTRY_IN_TASK = 4,     /* it runs in no interrupt, and under no lock of the kernel's */
	ENTRY_PREEMPTIBLE = 8, /* whenever any handler is */
	ENTRY_MAY_PEEK = 16,   /* it does without the lock if it has interrupted the holder */
};

struct routine_words {
	uint64_t word;
};

/* Library code reaches a map through an undefined symbol: `map_NAME` is the map, for helpers, and
 * `value_NAME` the only value of a one-entry array.  NAME is control, scratch, urgent, targets, or
 * one of LIBRARY_MAPS, which lists X(name, type, key size, value size, entries, flags).  The module
 * includes such a map, under that name, if linked code refers to it. */
#define LIBRARY_MAPS(X) NOTE_MAPS(X) STACK_MAPS(X) SYSTEM_MAPS(X) SORTING_MAPS(X)
#endif
