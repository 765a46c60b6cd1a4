/* passes.h - the steps of placement, in the order that place() takes them. */
#ifndef BPFTAP_PLACE_PASSES_H
#define BPFTAP_PLACE_PASSES_H
#include "translator/place/plan.h"

/* Sets plan->functions, and the shape of the call graph in each function's plan. */
void order_functions(struct translation *translation);

/* Needs: order_functions().  Exact about the interpreter only after trace_values(). */
void summarize_effects(struct translation *translation);

/* Sets plan->programs and plan->handlers. */
void group_handlers(struct translation *translation);

/* Replaces calls of functions that only wrap an expression, so that later steps see through them.
 */
void inline_wrappers(struct translation *translation);

/* Sets every struct value_facts, `is_assigned` and `starts_unset`.  May be run again. */
void trace_values(struct translation *translation);

/* Has kernel handlers compute the variables of an alias only once their filters have passed. */
void sink_prologues(struct translation *translation);

/* Gives companions to the programs that read user memory and may have one. */
void add_prefetchers(struct translation *translation);
/* Whether it reads user memory that may not be resident: anything but the current frame. */
bool may_need_page(const struct expression *expression);

/* Leaves in kernel handlers only what the kernel can run. */
void split_handlers(struct translation *translation);

/* Sets how globals are shared, and puts the locks in. */
void share_globals(struct translation *translation);

void partition_programs(struct translation *translation);

/* Adds a local to HANDLER. */
struct variable *add_handler_local(struct translation *translation, struct handler *handler,
				   const char *name, enum value_type type);

/* If STATEMENT is just a call that can be inlined, turns it into a scope with the function's body,
 * whose variables become HANDLER's. */
bool inline_call_statement(struct translation *translation, struct handler *handler,
			   struct statement *statement);

/* How a piece of the script and its callees use a global. */
enum use_kind {
	USE_READ = 1,
	USE_ADD = 2, /* ++, += or <<<; with USE_READ if the result is looked at */
	USE_STORE = 4,
	USE_DELETE = 8,
	USE_SCAN = 16, /* of more than one element */
	USE_WRITES = USE_ADD | USE_STORE | USE_DELETE,
};

struct use {
	struct variable *global;
	unsigned kinds;
	unsigned steps;       /* how many accesses one run makes: 1, or more */
	unsigned writes;      /* and how many of them change it */
	unsigned thread_keys; /* a bit for each key position that is always the thread's id */
};

struct use_list {
	VECTOR_FIELDS(struct use);
};

/* Also notes `is_iterated` and `extractors` in the plans of the globals. */
struct use_list collect_uses(struct translation *translation, struct statement *statement);
struct use_list collect_expression_uses(struct translation *translation,
					struct expression *expression);
const struct use *find_use(struct use_list uses, const struct variable *global);

/* Calls VISIT for each variable or element that STATEMENT itself changes. */
void visit_assignments(struct statement *statement,
		       void (*visit)(const struct expression *place, void *data), void *data);

/* Has STATEMENT take its handler's lock before it uses any global that has one.  Returns whether
 * the lock is then held on every way through it. */
bool insert_lock(struct translation *translation, struct statement *statement);

/* If all that HANDLER does under its lock concerns one key, returns the stripe of that key. */
struct expression *hash_single_key(struct translation *translation, const struct handler *handler);
#endif
