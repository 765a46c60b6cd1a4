/* cursor.h - what surrounds a place in a script.  It comes from the tokens alone, since the text
 * there seldom parses while it is being typed. */
#ifndef BPFTAP_CURSOR_H
#define BPFTAP_CURSOR_H
#include "common/base/vector.h"

#include <stdbool.h>

struct cursor {
	const char *place;
	const char *word,
		*word_end; /* the name that touches it, with any `$` or `@`; may be empty */
	bool is_in_comment;
	const char *string; /* just past the opening quote, if it is within a string; or NULL */

	const char *declaration; /* the keyword of the probe or function that it is in, or NULL */
	const char *point;       /* the start of the probe point that it is in, or NULL */
	const char *points;      /* in a probe's body: a copy of its list of points; or NULL */
};

struct cursor cursor_at(struct arena *arena, const char *text, const char *place);

/* Returns the start of the name that ends at END. */
const char *start_of_word(const char *text, const char *end);

/* The names from START on to END, once each.  *FIRST_USES gets the place of each. */
struct string_list names_between(struct arena *arena, const char *start, const char *end,
				 struct string_list *first_uses);
#endif
