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

/* expand.c.  Returns what the value points to, or NULL if it is surely a plain value. */
struct pointee *expand_expression(struct walk *walk, struct expression *expression);
enum truth expand_condition(struct walk *walk, struct expression *condition);

/* fold.c */
/* Whatever else evaluating CONDITION may do. */
enum truth truth_of(const struct expression *condition);
/* Folds an operator whose operands are already folded. */
void fold_operator(const struct elaborator *elaborator, struct expression *expression);
/* Before the operands of BINARY are folded. */
void fold_literal_shift(struct expression *binary);
/* Folds EXPRESSION with the properties of the walk's site put in. */
void fold_site_properties(const struct walk *walk, struct expression *expression);
void make_number(struct expression *expression, int64_t number);

/* pointee.c */
struct pointee *pointee_create(struct arena *arena, struct debug_type *type,
			       enum address_space space);
/* From now on, whatever FROM points to, so may TO.  FROM may be NULL. */
void pointee_flow(struct elaborator *elaborator, struct pointee *from, struct pointee *to);

/* target.c: the other kinds that elaboration replaces. */
struct pointee *expand_target(struct walk *walk, struct expression *expression);
/* An assignment or increment whose place is no script variable. */
void expand_target_update(struct walk *walk, struct expression *update);

/* constants.c: @const, @enum and %{ %}. */
void expand_constant(struct walk *walk, struct expression *expression);

/* entry.c: an EXPRESSION_ENTRY. */
struct pointee *expand_entry(struct walk *walk, struct expression *entry);
/* The handler at the entry that goes with HOST; NULL if that is no return handler, or NULL. */
struct unit *entry_unit_for(struct elaborator *elaborator, struct unit *host);
#endif
