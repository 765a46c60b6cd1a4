/* plan.h - what placement decides, for the code generator: where each handler runs, which handlers
 * share a program, how long each string can be, and how each global is shared. */
#ifndef BPFTAP_PLAN_H
#define BPFTAP_PLAN_H
#include "translator/tree/site.h"

enum side {
	SIDE_KERNEL,
	SIDE_INTERPRETER,
	SIDE_COUNT
};

/* What running a piece of the script may do, its callees included. */
enum effect {
	EFFECT_CHANGES_STATE = 1 << 0, /* a global, or something else that a handler can see */
	EFFECT_USES_GLOBALS = 1 << 1,
	EFFECT_RAISES = 1 << 2, /* or leaves the handler in another abrupt way */
	EFFECT_READS_TASK = 1 << 3,
	EFFECT_PERISHABLE = 1 << 4,  /* reads what the interpreter would be too late for */
	EFFECT_VARIES = 1 << 5,      /* clocks and random numbers */
	EFFECT_READS_NAMES = 1 << 6, /* needs the text of a stack or symbol */
	EFFECT_LOOPS = 1 << 7,       /* or recurses */
	EFFECT_KEEPS_STATE = 1 << 8,
	EFFECT_CATCHES_TEXT = 1 << 9,
	EFFECT_NEEDS_REGISTERS = 1 << 10,
	EFFECT_MAY_NEED_PAGE = 1 << 11,
	/* These two do not pass from a function to its caller. */
	EFFECT_ASSIGNS_LOCAL = 1 << 12,
	EFFECT_LEAVES = 1 << 13, /* next or return */

	EFFECT_ENDS_RUN = 1 << 14,     /* exit(), abort(), or error(), unless that is caught */
	EFFECT_CHANGES_KEPT = 1 << 15, /* the tokens or the last match */
	EFFECT_CHANGES_ARRAY = 1 << 16,
	EFFECT_NEEDS_GURU = 1 << 17,
	EFFECT_READS_USER_TEXT = 1 << 18,
	EFFECT_ABORTS = 1 << 19,
	EFFECT_SENDS = 1 << 20, /* a message */
	EFFECT_EXITS = 1 << 21, /* exit() or abort() */

	/* Its place among the handlers shows. */
	EFFECT_SHOWS = EFFECT_SENDS | EFFECT_EXITS,

	/* It must be evaluated even if its value is not wanted. */
	EFFECT_ACTS = EFFECT_CHANGES_STATE | EFFECT_SHOWS | EFFECT_ENDS_RUN | EFFECT_CHANGES_KEPT,
};

/* What a string may hold references to, and what their text takes. */
enum reference_flag {
	REFERS_TEXT = 1 << 0,
	REFERS_ADDRESSES = 1 << 1,
	REFERS_STACK = 1 << 2, /* by its names */
	REFERS_NAME = 1 << 3,  /* or anything else about one address */
	REFERS_NAMES = REFERS_TEXT | REFERS_ADDRESSES | REFERS_STACK | REFERS_NAME,
	REFERS_LATE = 1 << 4,
	REFERS_HISTOGRAM = 1 << 5,

	REFERS_EMPTY = 1 << 6,   /* a late text that may turn out to be "" */
	REFERS_LISTED = 1 << 7,  /* addresses that are taken from another list */
	REFERS_STORED = 1 << 8,  /* it may come from a global */
	REFERS_SYMBOLS = 1 << 9, /* these three are of user files */
	REFERS_INLINED = 1 << 10,
	REFERS_LINES = 1 << 11,
	REFERS_KERNEL_LINES = 1 << 12,
};
enum {
	REFERENCE_FLAG_BITS = 16
};

/* What is known of every value that a variable, key position or function result can hold. */
struct value_facts {
	unsigned longest; /* in characters */
	unsigned growths;
	unsigned refers; /* enum reference_flag for each side: see facts_refer() */
	enum cut_risk cut_risk;
	bool not_thread; /* it may be something other than the current thread's id */
	bool is_decided; /* the handler that makes it may decide on it */
	bool is_sorted;  /* a kernel handler may sort an array by it */
};

struct variable_plan {
	struct value_facts value;
	struct value_facts *keys;

	/* Locals. */
	bool is_assigned;
	bool starts_unset; /* it may be read before it is assigned */
	bool in_function;
	unsigned mark; /* for any one pass */

	/* Globals. */
	uint32_t index; /* in the module */
	enum sharing sharing;
	int lock;           /* a number below plan.lock_count, or MODULE_NONE */
	int generation_bit; /* or MODULE_NONE */
	bool is_iterated;
	bool is_thread_keyed; /* no two handlers can touch one element at once */
	bool is_watched;      /* it has a journal */
	bool is_rewritten;    /* by a commit program */
	unsigned extractors;  /* a bit for each enum extractor in use */
};

struct function_list {
	VECTOR_FIELDS(struct function *);
};

struct function_plan {
	struct function_list callees; /* one for each call, and the overload that `next` reaches */
	unsigned call_count;
	unsigned cycle;  /* the same for functions that call each other; 0 unless it recurses */
	unsigned height; /* the longest chain of calls from it, without going round a cycle */
	uint64_t size;   /* in nodes, were every call inlined */
	unsigned effects[SIDE_COUNT];
	struct value_facts result;
	unsigned mark, visits, lowest; /* for any one pass */
};

/* After merging, one handler stands for all that differ from it only in their literals. */
struct handler_plan {
	enum side side;
	struct site_list rows; /* in the order of the operands of EXPRESSION_SITE_VALUE */

	/* The rest of a split handler, and the locals that it is sent. */
	bool is_rest;
	struct variable_list arguments;
	uint32_t program; /* in the module, once generated */

	/* In the kernel. */
	int lock;
	struct expression *stripe; /* which word of a striped lock it takes; or NULL */
	unsigned entry;            /* of enum entry_flag */
	bool takes_ending;         /* control.ending, since it may exit after another effect */

	/* In the interpreter. */
	struct handler *commit; /* or NULL */
	uint64_t most_changes;
	VECTOR(struct module_access) accesses;
};

static inline bool takes_turn(const struct handler_plan *plan)
{
	return plan->lock != MODULE_NONE || plan->entry & ENTRY_COUNTED || plan->takes_ending;
}

struct handler_list {
	VECTOR_FIELDS(struct handler *);
};

/* A program runs its rounds in order, and in each round one handler at most.  With a selector, that
 * is the handler with a row for the selector's value.  Without, a round has just one handler, and
 * its row is the cookie: the index of the event. */
struct program_plan {
	struct site_list events;
	struct expression *selector; /* or NULL */
	VECTOR(struct handler_list) rounds;
	struct program_plan *companion; /* runs first, to fault strings in; or NULL */
	bool sleeps;
};

enum {
	LOCK_STRIPE_BITS = 14
};

struct plan {
	unsigned string_size;           /* of text that is stored in a global; with the NUL */
	unsigned text_size;             /* of any other */
	unsigned text_limit;            /* see text_limit_for() */
	struct function_list functions; /* callees first */
	struct handler_list handlers;   /* those of the programs, then the rests */
	VECTOR(struct program_plan *) programs;
	struct value_facts noted;      /* of all that is left in notes */
	struct table property_lengths; /* the longest text of each site property */
	struct value_facts kept;       /* what tokenize() and `=~` keep */
	bool is_traced;                /* trace_values() has run */
	bool has_late_texts, decides_on_late_texts;
	unsigned spelled;     /* of enum reference_flag: those whose text a kernel handler needs */
	bool compares_stacks; /* so equal ones must have equal ids */
	unsigned lock_count;
	bool *is_striped; /* by lock */
	bool *is_dormant; /* by lock: it is not needed until a wrapping array is full */
	bool has_cuts, counts_handlers;
	unsigned marks; /* the last one handed out; also labels scopes */
};

/* Whether it is in the user's script, and not in a tapset. */
static inline bool is_users(const struct location *location)
{
	return location && location->source && !location->source->is_library;
}

static inline bool is_empty_literal(const struct expression *expression)
{
	return expression->kind == EXPRESSION_STRING && !expression->text[0];
}

static inline bool is_histogram_print(const struct expression *expression)
{
	return expression->kind == EXPRESSION_PRINT && expression->operands.count &&
	       expression->operands.items[0]->kind == EXPRESSION_HISTOGRAM;
}

static inline int64_t array_capacity(const struct translation *translation,
				     const struct variable *array)
{
	return array->declared_size ? array->declared_size
				    : translation->settings->limits.map_entries;
}

#endif
