/* comments.h - the documentation in a script's comments.  doc/writing-tapsets.md gives their form.
 * The text is only scanned, so both sides of a conditional count, and it need not parse. */
#ifndef BPFTAP_COMMENTS_H
#define BPFTAP_COMMENTS_H
#include "translator/syntax/library.h"

struct definition {
	enum definition_kind kind;
	const char *name;  /* a macro's has its `@` */
	const char *head;  /* "f:long(x:long)", "probe a.b", "@m(x)" or "global g" */
	const char *start; /* of the name, in the source's text */
	bool is_private;
};

/* A comment, and the definitions that it describes. */
struct topic {
	const char *text; /* Markdown; "" for definitions without a comment */
	VECTOR(struct definition) definitions;
};

struct topic_list {
	VECTOR_FIELDS(struct topic);
};

/* Every definition of SOURCE, in its order. */
struct topic_list read_topics(struct arena *arena, const struct source *source);

/* Whether the manual shows it. */
bool is_documented(const struct topic *topic, const struct definition *definition);
#endif
