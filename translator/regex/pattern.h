/* pattern.h - a regular expression as a tree. */
#ifndef BPFTAP_PATTERN_H
#define BPFTAP_PATTERN_H
#include "common/base/vector.h"
#include "common/module/regex_program.h"

enum pattern_kind {
	PATTERN_BYTES, /* any one of `set` */
	PATTERN_START,
	PATTERN_END,
	PATTERN_SEQUENCE,
	PATTERN_CHOICE,
	PATTERN_REPEAT, /* of its one part */
	PATTERN_GROUP,  /* likewise */
};

enum {
	REPEAT_ENDLESS = -1
};

struct byte_set {
	uint64_t words[REGEX_SET_CELLS];
};

struct pattern {
	enum pattern_kind kind;
	VECTOR(struct pattern *) parts;
	struct byte_set set;
	int least, most;
	unsigned group;
};

/* Returns NULL, or else what is wrong with TEXT.  The whole pattern counts as a group. */
const char *pattern_parse(struct arena *arena, const char *text, struct pattern **pattern,
			  unsigned *group_count);
#endif
