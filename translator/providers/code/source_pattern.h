/* source_pattern.h - the argument of .function and .statement: NAME[@FILE[:LINES | +LINES]]. */
#ifndef BPFTAP_SOURCE_PATTERN_H
#define BPFTAP_SOURCE_PATTERN_H
#include "common/base/vector.h"

#include <stdbool.h>

struct line_range {
	uint64_t first, last;
};

struct source_pattern {
	const char *name;
	const char *file; /* or NULL */
	VECTOR(struct line_range) lines;
	bool is_relative; /* the lines count from the function's declaration */
};

/* Returns NULL, or else what is wrong with TEXT. */
const char *source_pattern_parse(struct arena *arena, const char *text,
				 struct source_pattern *pattern);
#endif
