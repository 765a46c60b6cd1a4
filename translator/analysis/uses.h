/* uses.h - which globals a piece of the script touches, and how. */
#ifndef BPFTAP_USES_H
#define BPFTAP_USES_H
#include "translator/analysis/plan.h"

/* How a piece of the script and its callees use a global. */
enum use_kind {
	USE_READ = 1,
	USE_ADD = 2, /* ++, += or <<<; with USE_READ if the result is looked at */
	USE_STORE = 4,
	USE_DELETE = 8,
	USE_SCAN = 16, /* of more than one element */
	USE_LOOP = 32, /* foreach */
	USE_SORT = 64, /* which changes the order for later loops */
	USE_WRITES = USE_ADD | USE_STORE | USE_DELETE,
};

struct use {
	struct variable *global;
	unsigned kinds;
	unsigned steps;       /* how many accesses one run makes: 1, or more */
	unsigned writes;      /* and how many of them change it */
	bool reads_value;     /* and does not only ask whether an element is there */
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
#endif
