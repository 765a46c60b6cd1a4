/* text_list.h - routines on strings and numbers.  common/routines/routines.h explains the columns.
 */
#ifndef BPFTAP_ROUTINES_TEXT_H
#define BPFTAP_ROUTINES_TEXT_H
#include <stdint.h>

#define SEARCHING (ROUTINE_PURE | ROUTINE_INSPECTS)

/* The code generator itself calls the routines down to `wide_variance`. */
#define TEXT_ROUTINES(X)                                                                         \
	/* Copies references as they are. */                                                     \
	X(append, "s:s", LONGEST_AS_FIRST, ROUTINE_PURE)                                         \
	/* (a, b, most): compares at most MOST unsigned bytes; -1, 0 or 1. */                    \
	X(compare, "l:ssl", 0, SEARCHING)                                                        \
	X(length, "l:s", 0, SEARCHING)                                                           \
	/* (value, conversion, flags, width, precision), as in struct format_piece but with what \
	 * `*` gave filled in and clamped to 0..FORMAT_WIDEST.  For "diuoxXpcb". */              \
	X(format_number, "s:lllll", LONGEST_UNBOUNDED, ROUTINE_PURE)                             \
	/* (text, flags, width, precision) */                                                    \
	X(format_text, "s:slll", LONGEST_UNBOUNDED, ROUTINE_PURE)                                \
	/* (address, conversion, flags, width, precision), for "mM"; returns -1 on a fault. */   \
	X(format_memory, "s:lllll", LONGEST_UNBOUNDED, ROUTINE_READS_MEMORY)                     \
	/* (rows, value, row count): the names of the struct flag_row that match, joined by "|", \
	 * then any bits left over in hex; "0" if that leaves nothing. */                        \
	X(name_flags, "s:bll", LONGEST_UNBOUNDED, ROUTINE_PURE)                                  \
	/* (subject, program from regex_compile()): 0 or 1, or -1 if it takes too long. */       \
	X(match, "l:sb", 0, ROUTINE_INSPECTS | ROUTINE_KEEPS_STATE)                              \
	/* (count, sum, low and high word of the squares): the sample variance, rounded down. */ \
	X(variance, "l:llll", 0, ROUTINE_PURE)                                                   \
	/* The same, with the upper word of the sum last. */                                     \
	X(wide_variance, "l:lllll", 0, ROUTINE_PURE)                                             \
	/* (text, position): the unsigned byte there, or -1 outside the text. */                 \
	X(byte_at, "l:sl", 0, SEARCHING)                                                         \
	/* (text, start, most) */                                                                \
	X(slice, "s:sll", LONGEST_AS_FIRST, SEARCHING)                                           \
	/* (text, wanted): the first position where WANTED occurs, or -1. */                     \
	X(search, "l:ss", 0, SEARCHING)                                                          \
	/* (text, old, new) */                                                                   \
	X(replace, "s:sss", LONGEST_UNBOUNDED, SEARCHING)                                        \
	/* (text, base) */                                                                       \
	X(parse_number, "l:sl", 0, SEARCHING)                                                    \
	/* (text, delimiters): TEXT's first token; if TEXT is empty, the last text's next. */    \
	X(next_token, "s:ss", LONGEST_UNBOUNDED, ROUTINE_INSPECTS | ROUTINE_KEEPS_STATE)         \
	/* (text, most, quoted): with C escapes, in at most MOST characters unless that is 0. */ \
	X(escape, "s:sll", LONGEST_UNBOUNDED, SEARCHING)                                         \
	/* The groups of the last `match`, the whole match being the first; 0 if it failed. */   \
	X(group_count, "l:", 0, ROUTINE_PURE | ROUTINE_KEEPS_STATE)                              \
	X(group_text, "s:l", LONGEST_UNBOUNDED, ROUTINE_PURE | ROUTINE_KEEPS_STATE)

struct flag_row {
	uint64_t mask, value; /* matches if (flags & mask) == value */
	char name[40];
};
#endif
