/* module.h - a translated script: the only thing that passes from translator to runtime.
 * Everything is owned by one arena.  Changing a member or a number makes a new format of .bo
 * files: see common/stored/migrate.c.  Strings are never NULL; an absent one is "". */
#ifndef BPFTAP_MODULE_H
#define BPFTAP_MODULE_H
#include "common/base/vector.h"
#include "common/module/attachment_kinds.h"

#include <linux/bpf.h>
#include <stdbool.h>

enum {
	MODULE_NONE = -1
}; /* for a signed index or offset */

/* Maps.  Code names a map by its index, with BPF_PSEUDO_MAP_IDX and BPF_PSEUDO_MAP_IDX_VALUE.
 * Every module starts with these; the library's and the script's own follow. */
enum fixed_map {
	MAP_CONTROL,   /* struct control, mapped into the runtime */
	MAP_GLOBALS,   /* shared scalars and locks, likewise; the interpreter has a private copy */
	MAP_CONSTANTS, /* module.constants */
	MAP_SCRATCH,   /* claimed slots; the interpreter addresses a private one directly */
	MAP_OUTPUT,    /* the per-CPU perf rings, for ACTION_PRINT */
	MAP_URGENT,    /* a BPF ring buffer for all other messages, which output cannot crowd out */
	MAP_TARGETS,   /* descendants of the target: keys are process ids or task addresses */
	FIXED_MAP_COUNT
};

struct module_map {
	const char *name;
	uint32_t type; /* enum bpf_map_type */
	uint32_t key_size, value_size;
	uint32_t entries,
		entries_per_cpu; /* the map holds the first, plus the second for each CPU */
	uint32_t flags;          /* BPF_F_* */
	bool may_be_per_cpu; /* a hash that the runtime makes per-CPU if its memory budget allows */
	bool in_kernel;      /* a kernel program uses it; no other map needs creating */
};

/* Globals. */
enum module_type {
	MODULE_LONG,
	MODULE_STRING,
	MODULE_STATISTIC
};

enum sharing {
	/* Only the interpreter uses it. */
	SHARING_PRIVATE,
	/* Kernel handlers add to it and never read it.  They collect changes in the current
	 * generation of its maps; the runtime merges those into the interpreter's copy. */
	SHARING_ACCUMULATED,
	/* The same for an array whose elements they overwrite. */
	SHARING_OVERWRITTEN,
	/* Kernel handlers read it, so it lives in the kernel while they run: it is published after
	 * the begin probes, and interpreted handlers work on copies of the parts that they use. */
	SHARING_RESIDENT,
};

enum histogram_kind {
	HISTOGRAM_NONE,
	HISTOGRAM_LOG,
	HISTOGRAM_LINEAR
};
struct histogram_shape {
	uint32_t kind;
	uint32_t buckets;
	int64_t low, high, step; /* linear only */
};

/* Offsets of a statistic's words, MODULE_NONE where the script never extracts one.  All zeros is
 * the empty statistic, and two merge word by word: the extremes by unsigned maximum, the squares
 * and a wide sum by 128-bit addition, the rest by addition. */
struct statistic_layout {
	int32_t count; /* always present */
	int32_t sum;
	int32_t minimum; /* holds value ^ STATISTIC_MINIMUM_MASK */
	int32_t maximum; /* holds value ^ STATISTIC_MAXIMUM_MASK */
	int32_t squares; /* two words, low first */
	int32_t buckets;
	int32_t sum_high; /* the upper word of the sum, which the variance needs; or 0 */
	struct histogram_shape histogram;
};

#define STATISTIC_MINIMUM_MASK 0x7fffffffffffffffULL
#define STATISTIC_MAXIMUM_MASK 0x8000000000000000ULL

enum {
	MAXIMUM_KEYS = 9
};
struct module_key {
	uint32_t type; /* enum module_type; strings are padded with zeros */
	uint32_t offset, size;
	bool holds_stacks;
};

/* A hash map has no order, so the elements of an array that needs one hold a stamp, which rises
 * with it.  A roster lets the kernel follow that order without a search.  It is a ring of entries
 * for each generation, each entry a stamp and then a key.  One whose element is gone is a hole. */
enum roster_kind {
	ROSTER_AGE,   /* of insertion, for a wrapping array */
	ROSTER_ORDER, /* of loops, which a sort changes */
	ROSTER_COUNT
};

struct module_roster {
	int32_t stamp_offset;  /* in the value; 0 if the array has no such order */
	uint32_t length;       /* twice the capacity; 0 if the kernel does not follow the order */
	uint32_t map;          /* an array, which the runtime maps into its memory */
	uint32_t state_offset; /* in MAP_GLOBALS, of a struct roster_state for each generation */
};

struct roster_state {
	uint64_t head, tail; /* they only rise; further apart than its length, it is overrun */
	uint64_t has_holes;  /* a hint */
	uint64_t padding[5];
};

struct module_global {
	const char *name;
	uint32_t type, sharing;
	bool settable;       /* a scalar that name=value on the command line may set */
	uint32_t value_size; /* a multiple of 8; the stamp included */
	struct statistic_layout statistic;

	/* Scalars: the place in MAP_GLOBALS.  An accumulated one collects at `slab_offset` in
	 * maps[0], a per-CPU array that it shares with others, whose key is the generation. */
	uint32_t offset, slab_offset;

	/* Arrays: one hash map for each generation. */
	uint32_t key_count, key_size;
	struct module_key keys[MAXIMUM_KEYS];
	uint32_t capacity;
	bool wraps;
	bool has_references;      /* its strings may hold references */
	int32_t stamp_offset;     /* of the word that orders insertions; or MODULE_NONE */
	uint32_t overflow_format; /* the error when merging overfills it */

	struct module_roster rosters[ROSTER_COUNT];

	int32_t maps[2];
	/* This bit of control.generation picks the generation; MODULE_NONE if there is only one.
	 * Everything accumulated or overwritten uses bit 0.  A resident global has a bit of its
	 * own; the second generation of such a scalar follows the first. */
	int32_t generation_bit;
	/* A hash map of what kernel handlers have found in it since the cut, or MODULE_NONE.  A
	 * missing element has the stamp 0.  Scalars share one, whose key is their index. */
	int32_t journal;
};

static inline unsigned generation_count(const struct module_global *global)
{
	return global->generation_bit == MODULE_NONE ? 1 : 2;
}

/* A sort does not change which element of a wrapping array is the oldest. */
static inline bool has_two_stamps(const struct module_global *global)
{
	int32_t order = global->rosters[ROSTER_ORDER].stamp_offset;
	return order && order != global->stamp_offset;
}

static inline bool is_keyed_by_stacks(const struct module_global *global)
{
	for (uint32_t index = 0; index < global->key_count; index++)
		if (global->keys[index].holds_stacks)
			return global->type != MODULE_STRING;
	return false;
}

/* Messages. */
enum action {
	ACTION_PRINT,
	ACTION_SHOW_GLOBAL, /* prints one element of the global that `place` names */
	ACTION_WARN,
	ACTION_ERROR,   /* already counted; `place` says where */
	ACTION_EXIT,    /* only wakes the runtime: control.exit_requested is what counts */
	ACTION_RESUME,  /* run `program` with r1 pointing just past the header */
	ACTION_SYSTEM,  /* run the text with the shell */
	ACTION_ROUTINE, /* call routine number `program` with the text, and the last field's number
			 */
	ACTION_SWITCH_FILE,
};

enum field_kind {
	FIELD_NUMBER,      /* 8 bytes at `offset` */
	FIELD_TEXT,        /* `size` bytes at `offset`, ending at the first NUL */
	FIELD_PACKED_TEXT, /* next in the tail, with its NUL */
	FIELD_PACKED_BYTES /* next in the tail; the word at `offset` says how many (%m, %M) */
};

struct module_field {
	uint32_t kind, offset, size; /* offsets count from the header's first byte */
};

/* What a text may have lost to a limit on the length of strings. */
enum cut_risk {
	CUT_NOWHERE,
	CUT_WITHIN,  /* it may hold all of a string that was cut, and is then at least as long */
	CUT_UNSEEN,  /* it may have been made from part of one */
	CUT_ALREADY, /* it may come from an initial value that is too long */
};

struct module_format {
	uint32_t action;
	const char *text;  /* a printf format; the fields are its arguments, `*` included */
	const char *place; /* "operator '/' at FILE:LINE:COLUMN", for errors */
	VECTOR(struct module_field) fields; /* may be more than the text uses */
	uint32_t tail_offset;
	uint32_t key_count; /* of a global that is shown */
	uint32_t cut_risk;  /* of a command */
	uint32_t program;
};

/* Programs. */
enum prototype {
	PROTOTYPE_MAIN,
	PROTOTYPE_STATIC,  /* a callback or plain subprogram, verified at each use */
	PROTOTYPE_ROUTINE, /* global: long (struct routine_work *, 4 * struct routine_text *) */
	PROTOTYPE_WORDS,   /* global: long (struct routine_words *, long) */
};

/* Pass for helpers, around the part of a program that may take a lock.  The runtime makes them
 * calls of the kernel's own functions where that is allowed, and else does without. */
enum {
	CALL_DISABLE_PREEMPTION = 0x30000,
	CALL_ENABLE_PREEMPTION
};

struct module_function {
	const char *name; /* a C identifier */
	uint32_t start;   /* index of its first instruction */
	uint32_t prototype;
};

struct module_position {
	uint32_t instruction;
	const char *file;
	uint32_t line, column;
};

enum access_kind {
	ACCESS_READ,
	ACCESS_WRITE, /* and perhaps read */
	ACCESS_TAKE,  /* the handler ends by clearing it, so the kernel goes on with an empty one */
};

struct module_access {
	uint32_t global, kind;
	bool is_by_element; /* the handler needs only the elements that it names */
};

struct module_program {
	const char *name;
	uint32_t type; /* enum bpf_prog_type; BPF_PROG_TYPE_UNSPEC runs in the interpreter */
	/* It is the companion of the next program: at the same events, it runs first and only
	 * faults pages in. */
	bool sleepable;
	/* Its second argument is 0, or the address of a word.  Given that, it may run before its
	 * companion: where a read fails, it sets the word and returns without any effect. */
	bool has_first_try;
	/* Of a raw tracepoint's context it reads only what the record has in the same place, so it
	 * can be loaded for either. */
	bool fits_record;
	/* Another program does its work later if the kernel skips it, so that is no loss. */
	bool is_dispensable;
	VECTOR(struct bpf_insn) code;
	VECTOR(struct module_function) functions; /* by rising start; the first is the entry */
	VECTOR(struct module_position) positions; /* by rising instruction */

	/* Interpreted programs that may run while kernel handlers do: the shared globals that they
	 * use, and the kernel program that changes those with a journal, or MODULE_NONE. */
	VECTOR(struct module_access) accesses;
	int32_t commit;
};

/* Attachments: what makes a program run. */
enum event_scope {
	SCOPE_EVERY_CPU,
	SCOPE_ONE_CPU,
	SCOPE_PROCESS, /* `pid`, or else the target; with its descendants */
};

struct module_attachment {
	uint32_t kind, program;
	const char *point; /* the probe point, for messages */
	uint64_t cookie;
	/* It came from a wildcard or `?`: one that the kernel refuses is a warning, not an error.
	 */
	bool optional;

	const char *name, *path;
	uint64_t offset, semaphore;
	bool is_return, is_frequency;
	int32_t pid;
	int64_t order;
	uint64_t period, spread;
	uint32_t event_type, scope;
	uint64_t event_config;
	uint32_t mode, size;
};

/* The runtime writes the address of a kernel symbol into the constants before anything runs. */
struct module_symbol {
	const char *name;
	uint32_t offset;
};

/* Something the translator relied on, which a machine must match to run a stored module. */
enum assumption_kind {
	ASSUME_ARCHITECTURE,
	ASSUME_KERNEL_TYPES, /* `subject` is "vmlinux" or a module; `value` a hash of its BTF */
	ASSUME_KERNEL_BUILD, /* `value` is the release that DWARF addresses came from */
	ASSUME_FILE,         /* `subject` is a path; `value` its build id, or a hash without one */
	ASSUME_INODE,        /* `subject` is a path; `value` its inode number */
};

struct module_assumption {
	uint32_t kind;
	const char *subject, *value;
};

/* Where the script may make a string that is longer than its storage. */
struct module_cut_place {
	const char *place;
	uint32_t longest;
};

struct module_limits {
	uint64_t string_size; /* MAXSTRINGLEN */
	uint64_t errors;      /* MAXERRORS; all ones under --suppress-handler-errors */
	uint64_t skipped;     /* MAXSKIPPED; likewise */
	uint64_t backtrace;   /* MAXBACKTRACE */
	bool quiet_errors;    /* --suppress-handler-errors */
};

struct module {
	const char *name;
	struct module_limits limits;
	VECTOR(struct module_map) maps;
	VECTOR(struct module_global) globals;
	VECTOR(struct module_format) formats;
	VECTOR(struct module_program) programs;
	VECTOR(struct module_attachment) attachments;
	VECTOR(struct module_symbol) symbols;
	VECTOR(struct module_assumption) assumptions;
	VECTOR(struct module_cut_place) cut_places;
	/* The first bytes of MAP_GLOBALS and MAP_CONSTANTS; the rest of each is zero. */
	VECTOR(uint8_t) initial_globals, constants;
	int32_t changes; /* the array that commit programs read, or MODULE_NONE */
	bool takes_locks;
	bool counts_handlers;  /* all that a cut concerns are counted in control.in_flight */
	bool uses_references;  /* stacks or symbols: the runtime must follow what processes map */
	bool marks_references; /* so the runtime can forget those that nothing holds */
	uint32_t name_tables;  /* a bit for each enum name_table that kernel handlers look in */
};
#endif
