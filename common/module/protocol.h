/* protocol.h - what running handlers and the runtime say to each other: the control block, and
 * the messages.  Compiled for the host and for BPF.  The layouts and numbers here are compiled into
 * the code of stored modules, where no migration can find them, so lists only grow at their end. */
#ifndef BPFTAP_PROTOCOL_H
#define BPFTAP_PROTOCOL_H
#include "cpu/saved_registers.h"

/* Facts about this run, set by the runtime; scripts read them with __builtin_run_value("name").
 * Process ids are those of the initial pid namespace, which is what kernel handlers see. */
#define RUN_VALUES(X)                                                                             \
	X(TARGET, "target")             /* the -c or -x process, or 0 */                          \
	X(OWN_PID, "own_pid")           /* stap itself */                                         \
	X(EPOCH_OFFSET, "epoch_offset") /* CLOCK_REALTIME minus CLOCK_BOOTTIME, in nanoseconds */ \
	X(ZONE_OFFSET, "zone_offset")   /* seconds east of UTC */                                 \
	X(ZONE_NAME, "zone_name")       /* up to 7 characters, the first in the low byte */       \
	X(PAGE_SIZE, "page_size")                                                                 \
	X(ONLINE_CPUS, "online_cpus")                                                             \
	X(POSSIBLE_CPUS, "possible_cpus")                                                         \
	X(TICK_RATE, "tick_rate")             /* the kernel's HZ */                               \
	X(START_TIME, "start_time")           /* CLOCK_MONOTONIC when the run began */            \
	X(SCRATCH_SLOTS, "scratch_slots")     /* entries in the scratch map */                    \
	X(BACKTRACE_DEPTH, "backtrace_depth") /* MAXBACKTRACE */                                  \
	/* Of members of task_struct, for notes on the calls of programs; 0 if unknown. */        \
	X(THREAD_ID_OFFSET, "thread_id_offset")                                                   \
	X(PROCESS_ID_OFFSET, "process_id_offset")                                                 \
	X(THREAD_POINTER_OFFSET, "thread_pointer_offset")                                         \
	X(MOST_SKIPPED, "most_skipped") /* MAXSKIPPED */                                          \
	X(OWN_TASK, "own_task")         /* if handlers are counted, or ids translated */          \
	X(LOCAL_TARGET, "local_target") /* the first two, as our pid namespace knows them */      \
	X(LOCAL_OWN_PID, "local_own_pid")                                                         \
	X(ON_CPU_OFFSET, "on_cpu_offset") /* in task_struct, if handlers wait; or 0 */            \
	X(LATE_THREADS, "late_threads")   /* how many await a string that was not resident */     \
	X(LOAD_1, "load_1")               /* the load averages, with 16 bits of fraction */       \
	X(LOAD_5, "load_5")                                                                       \
	X(LOAD_15, "load_15")

#define AS_RUN_VALUE(tag, name) RUN_VALUE_##tag,
enum run_value {
	RUN_VALUES(AS_RUN_VALUE) RUN_VALUE_COUNT
};

/* Everything that goes wrong is counted here, atomically, and reported at exit. */
enum counter {
	COUNTER_ERRORS,
	COUNTER_SKIPPED_LOCK,    /* the lock could not be had */
	COUNTER_SKIPPED_SCRATCH, /* no scratch slot was free */
	COUNTER_SKIPPED_SPLIT,   /* the urgent ring had no room for the rest of a split handler */
	COUNTER_LOST_MESSAGES,
	COUNTER_CUT_STRINGS,
	COUNTER_CUT_STACKS,
	COUNTER_LOST_STACKS,
	COUNTER_LOST_DESCENDANTS, /* MAP_TARGETS was full */
	COUNTER_LOST_ENTRIES,     /* there was no room for a note */
	COUNTER_LOST_RETURNS,     /* a tail call led where no probe was */
	COUNTER_UNKNOWN_NAMES,    /* a handler decided on a name that the kernel did not have */
	COUNTER_ABSENT_STRINGS,   /* a string that was not resident could not be had in time */
	/* These do not count towards MAXSKIPPED, since no handler has waited for them. */
	COUNTER_SKIPPED_INTERPRETER, /* a timer's tick, or a run that never stood */
	COUNTER_SKIPPED_NESTED,      /* it had interrupted the one that it would wait for */
	COUNTER_TORN_REPORTS,        /* a journal was spoiled for a handler that cannot run again */
	COUNTER_COUNT
};
_Static_assert(COUNTER_COUNT <= 16 && RUN_VALUE_COUNT <= 32, "they fit struct control");

enum {
	MOST_CUT_PLACES = 1024
};

/* How an interpreted handler runs among kernel handlers; doc/architecture.md has the reasons.
 *
 * The runtime makes a cut: it changes control.generation, and waits for the handlers that have read
 * the old one.  While that is GENERATION_WATCHED, the later handlers note in a journal what they
 * found in each place that they use.  Changes are made by a commit program, unless a journal has
 * one of their places. */
enum {
	GENERATION_BITS = 40 /* see module_global.generation_bit; each cut flips bit 0 */
};
#define GENERATION_WATCHED (1ULL << 63)

/* A ticket is control.generation as a handler found it when its turn came, with these. */
#define TICKET_VALID (1ULL << 62)
#define TICKET_LOCKED (1ULL << 61)
#define TICKET_COUNTED (1ULL << 60)

/* After a conflict the runtime asks handlers to wait, which they do only while it is on a CPU. */
enum hold {
	HOLD_NONE,
	HOLD_WISHED, /* one that has waited long enough ends the hold */
	HOLD_FIRM,   /* that one is skipped */
};

enum verdict_flag {
	VERDICT_NOTED = 1, /* a journal is not empty */
	VERDICT_COMMITTING = 2,
	VERDICT_COMMITTED = 4,
};

/* The journal of global number GLOBAL is not complete. */
#define VERDICT_SPOILED(global) (UINT64_C(1) << (3 + (global) % 60))

/* Starts an entry of module.changes.  The key follows, and then the value. */
struct change_header {
	uint32_t global, kind;
};

enum change_kind {
	CHANGE_STORE,
	CHANGE_DELETE,
	CHANGE_PUT_LAST, /* in the order of loops */
};

enum {
	IN_FLIGHT_SLOTS = 256
};

/* The one value of MAP_CONTROL.  What every handler reads is kept off the written cache lines. */
struct control {
	uint64_t running;          /* kernel handlers return at once while it is 0 */
	uint64_t generation;       /* see GENERATION_BITS */
	uint64_t exit_requested;   /* exit() sets it, and clears `running` */
	uint64_t reference_prefix; /* see REFERENCE_SIZE */
	uint64_t hold;
	uint64_t has_seen_preemption; /* of one handler by another */
	uint64_t change_count;        /* for the commit program */
	uint64_t has_missed; /* since the cut, a handler may have added to an array that has an
				order */
	int64_t values[32];
	uint64_t counters[16];
	uint64_t insertions; /* the last stamp given to an array element; the first is 1 */
	/* Of COUNTER_CUT_STRINGS, those at each of module.cut_places, from 1.  Others go to 0. */
	uint64_t cuts[MOST_CUT_PLACES];
	uint64_t verdict;
	uint64_t ending; /* the lock of the handlers that may exit */
	uint64_t padding[5];

	/* By CPU: the handlers that have their turn; in the upper half, those that keep journals.
	 */
	struct {
		uint64_t count, padding[7];
	} in_flight[IN_FLIGHT_SLOTS];
};

/* A stack or symbol name travels inside a string as a reference of 16 bytes, none of them NUL:
 *
 *   bytes 0-6   0xff and six random bytes above 0x7f: control.reference_prefix, drawn for each run
 *               and never printed, so that a traced process cannot spell a reference
 *   byte 7      0x80 | enum reference_kind
 *   bytes 8-15  0x80 | seven bits each of a 56-bit payload, lowest first */
enum {
	REFERENCE_SIZE = 16,
	REFERENCE_PAYLOAD_BITS = 56
};

/* Starts every message.  One run of a handler gives all its messages the same time and origin, so
 * that merging keeps them together.  The fields of the format follow (struct module_field). */
struct message_header {
	uint64_t time; /* CLOCK_MONOTONIC */
	uint32_t format;
	uint32_t origin; /* the CPU's number times two, plus bit 0 of the handler's generation */
};

/* A printed histogram has no format of its own.  The counts of its buckets follow, a word each. */
enum {
	FORMAT_OF_HISTOGRAMS = INT32_MAX
};
struct histogram_message {
	struct message_header header;
	uint32_t global, has_newline;
};

/* Nor has an element that the interpreter shows to a profile.  Its key and value follow. */
enum {
	FORMAT_OF_ELEMENTS = FORMAT_OF_HISTOGRAMS - 1
};
struct element_message {
	struct message_header header;
	uint64_t global;
};

/* What the interpreter answers the context helpers from.  It follows the header in a message with
 * ACTION_RESUME; for other handlers the runtime describes its own thread. */
enum {
	EVENT_CONTEXT_WORDS = 24
};
struct event {
	uint64_t context[EVENT_CONTEXT_WORDS]; /* first, so r1 points to it as in the kernel */
	uint64_t registers[EVENT_REGISTER_WORDS];
	uint64_t pid_tgid, uid_gid, cpu, task;
	char command_name[16];
};
#endif
