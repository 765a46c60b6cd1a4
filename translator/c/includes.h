/* includes.h - finding and reading the files that C code needs. */
#ifndef BPFTAP_C_INCLUDES_H
#define BPFTAP_C_INCLUDES_H
#include "translator/c/unit.h"

struct c_header {
	const char *name;
	const struct source *includer; /* whose folder is searched first, or NULL */
	size_t folder; /* the first of the search path to try; afterwards, the next */
};

/* Returns NULL if there is no such header.  Embedded C has no search path. */
const struct source *c_find_header(struct c_unit *unit, struct c_header *header);

/* Returns NULL unless PATH is a regular file that can be read. */
struct source *c_read_source(struct c_unit *unit, const char *path);
#endif
