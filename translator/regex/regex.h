/* regex.h - POSIX extended regular expressions, compiled for the routine `match`. */
#ifndef BPFTAP_REGEX_H
#define BPFTAP_REGEX_H
#include "common/base/arena.h"

struct regex_program {
	const void *bytes;
	size_t size; /* at most ROUTINE_TABLE_SIZE */
};

/* Returns NULL, or else what is wrong with PATTERN. */
const char *regex_compile(struct arena *arena, const char *pattern, struct regex_program *program);
#endif
