/* lines.h - where control arrives once each time that a line is reached, or an inlined function
 * called. */
#ifndef BPFTAP_FLOW_LINES_H
#define BPFTAP_FLOW_LINES_H
#include "translator/architectures/machine_code.h"
#include "translator/debuginfo/dwarf/functions.h"

struct line_start {
	struct position position;
	uint64_t address;
	/* The instructions that lead to the address but not to the source, as the jump back to the
	 * start of a loop may. */
	struct address_list bypasses;
	const char *doubt; /* why no probe can fire as often as the source runs; or NULL */
};

struct line_list {
	VECTOR_FIELDS(struct line_start);
};

/* Where control arrives once each time that it reaches one of FUNCTION's own lines, by rising line:
 * in several places if the compiler has copied it.  FILE is a pattern, or NULL. */
struct line_list dwarf_function_lines(struct dwarf_function *function, const char *file);

/* The same for the calls of an inlined copy.  It has none if it is only a piece of another. */
struct line_list dwarf_inlined_entries(struct dwarf_function *function);
#endif
