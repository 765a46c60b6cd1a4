/* bounds.h - how large a script may be.  Each limit is far above real use, and low enough that a
 * refusal is quick and that the recursive passes fit their stack.  stap(1) states them. */
#ifndef BPFTAP_BOUNDS_H
#define BPFTAP_BOUNDS_H

enum {
	MOST_SOURCE_BYTES = 16 << 20,
	MOST_TOKENS = 2000000, /* of one file, with every step of macro expansion counted */
	MOST_REPEATED_BYTES = 64 << 20, /* of the text that macros, arguments and braces repeat */
	MOST_MACRO_DEPTH = 200,         /* macros and their parameters within one another */
	MOST_NESTING = 1000,        /* statements, brackets and conditionals within one another */
	MOST_OPERATOR_DEPTH = 2000, /* of an expression's tree, in which a+b+c counts twice */
	MOST_POINT_COPIES = 500000, /* components and conditions, once braces are expanded */
	MOST_PARSE_ERRORS = 50,
};
#endif
