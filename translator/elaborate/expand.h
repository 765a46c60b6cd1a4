/* expand.h - the walk that binds names, folds constants and lowers target expressions.
 * Nodes are overwritten in place.  `p->member` must wait until the type that `p` points to is
 * known, so a unit is walked again, in a later round, for as long as something in it waits. */
#ifndef BPFTAP_EXPAND_H
#define BPFTAP_EXPAND_H
#include "translator/elaborate/elaborator.h"

/* When a round has taught nothing, @defined stops waiting first, as that may uncover more code. */
enum patience {
	WAIT_FOR_ALL,
	SETTLE_DEFINED,
	SETTLE_ALL
};

enum truth {
	ALWAYS_FALSE,
	ALWAYS_TRUE,
	TRUTH_UNKNOWN,
	TRUTH_AWAITED, /* it hangs on an @defined, and so does the code that it governs */
};

struct walk {
	struct elaborator *elaborator;
	struct unit *unit;
	enum patience patience;
	unsigned waiting, undecided; /* how many `->`, and how many @defined, have been put off */
	unsigned loops;              /* around the statement at hand */
	bool is_testing;             /* inside @defined: nobody will read an error message */
};

/* NULL in a function that does not depend on its caller's site. */
static inline struct site *site_of(const struct walk *walk)
{
	return walk->unit->host ? walk->unit->host->handler->site : NULL;
}

/* Returns what the value points to, or NULL if it is surely a plain value. */
struct pointee *expand_expression(struct walk *walk, struct expression *expression);
enum truth expand_condition(struct walk *walk, struct expression *condition);

/* Empties `unexpanded`. */
void expand_units(struct elaborator *elaborator);
void make_unresolved(struct elaborator *elaborator, struct expression *expression, unsigned flags,
		     const char *format, ...) PRINTF_LIKE(4, 5);
/* The first in EXPRESSION, or NULL. */
struct expression *find_unresolved(struct expression *expression);
#endif
