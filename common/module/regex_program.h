/* regex_program.h - a compiled regular expression, as the routine `match` reads it.
 *
 * It is an automaton without empty moves.  A state is a run of edges, most preferred first, and is
 * known by the index of its first.  An edge says what happens to the groups at the current
 * position, then takes one byte or accepts.  All parts are 8-byte cells: a header, the edges (the
 * start state's first), and then the tags and byte sets that edges refer to by index. */
#ifndef BPFTAP_REGEX_PROGRAM_H
#define BPFTAP_REGEX_PROGRAM_H
#include <stdint.h>

enum {
	REGEX_CELLS = 1024,
	REGEX_STATES = 896, /* how many threads the routine has room for */
	REGEX_GROUPS = 32,  /* the whole match is the first */
	REGEX_START = 1,
	REGEX_SET_CELLS = 4, /* a bit for each byte */
};

enum regex_edge_flag {
	EDGE_AT_START = 1, /* only at the start of the text */
	EDGE_AT_END = 2,
	EDGE_ACCEPTS = 4,
	EDGE_TAKES_SET = 8, /* `takes` is the index of a set, not a byte */
	EDGE_LAST = 16,     /* of its state */
};

union regex_cell {
	struct regex_header {
		uint32_t group_count;
		uint32_t anchored; /* every edge of the start state has EDGE_AT_START */
	} header;
	struct regex_edge {
		uint16_t flags, takes, target;
		uint16_t tags; /* 0 for none */
	} edge;
	struct regex_tags {
		uint32_t opened, closed; /* a bit for each group */
	} tags;
	uint64_t set;
};
#endif
