/* references.h - which strings may hold references, and where a handler needs their text.
 * All of it needs trace_values(). */
#ifndef BPFTAP_ANALYSIS_REFERENCES_H
#define BPFTAP_ANALYSIS_REFERENCES_H
#include "translator/analysis/plan.h"

/* Sets of enum reference_flag. */
unsigned text_refers(const struct plan *plan, const struct expression *expression, enum side side);
unsigned facts_refer(const struct value_facts *facts, enum side side);

/* Whether what EXPRESSION gives depends on the characters of that operand, other than by copying
 * them whole.  Keys are left out. */
bool looks_inside(const struct expression *expression, size_t index);

/* The references in that operand that it needs the text of. */
unsigned needed_references(const struct plan *plan, const struct expression *expression,
			   size_t index, enum side side);

/* Whether it reads a string from the user's memory; and whether that may give a late text. */
bool reads_user_text(const struct expression *expression);
bool may_come_late(const struct plan *plan, const struct expression *expression);

/* What a kernel handler does to a string before it is a key. */
enum key_form {
	KEY_AS_IT_IS,
	KEY_OF_STACKS,      /* it stays, for stacks with equal addresses have equal ids */
	KEY_NAMED_IF_KNOWN, /* the array is only added to, so the runtime can name the others */
	KEY_SPELLED
};

/* For a key with those REFERENCES.  Needs: share_globals(). */
enum key_form key_form_of(const struct variable *array, unsigned references);

/* The key or value that a foreach sorts by, or NULL. */
struct value_facts *sorted_facts(const struct statement *statement);

/* Sets plan.spelled and plan.compares_stacks.  Needs: share_globals(). */
void find_spelled_references(struct translation *translation);
#endif
