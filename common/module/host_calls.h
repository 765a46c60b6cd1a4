/* host_calls.h - what only the interpreter offers to bytecode, called like kernel helpers.
 * GLOBAL is an index into module.globals.  In PATTERN and
 * MASK, an element matches if it equals the key PATTERN in each position whose bit is in MASK. */
#ifndef BPFTAP_HOST_CALLS_H
#define BPFTAP_HOST_CALLS_H

#define HOST_CALLS(X)                                                                            \
	/* (global, key) -> value, or 0 */                                                       \
	X(FIND, find)                                                                            \
	/* (global, key) -> value to change, inserted as zeros if new; 0 if the array is full */ \
	X(OBTAIN, obtain)                                                                        \
	/* (global, key) */                                                                      \
	X(DELETE, delete)                                                                        \
	/* (global, pattern, mask); PATTERN is not read if MASK is 0 */                          \
	X(DELETE_MATCHING, delete_matching)                                                      \
	/* (global, pattern, mask) -> 0 or 1 */                                                  \
	X(CONTAINS_MATCHING, contains_matching)                                                  \
	/* (global, pattern, mask, order, limit) -> loop.  Sorting is stable, and lasts. */      \
	X(LOOP_BEGIN, loop_begin)                                                                \
	/* (loop, key to fill) -> value, or 0 after the last */                                  \
	X(LOOP_NEXT, loop_next)                                                                  \
	/* (loop); also ends the loops begun since, which a return or error has left */          \
	X(LOOP_END, loop_end)                                                                    \
	/* (message, size); the time in its header is not set */                                 \
	X(SEND, send)                                                                            \
	/* (message, size, text, capacity): formats the message into TEXT, counting a cut */     \
	X(FORMAT, format)                                                                        \
	/* (global, value, newline, text, capacity): likewise, or prints it if TEXT is 0 */      \
	X(HISTOGRAM, histogram)

#define AS_HOST_CALL(tag, name) HOST_CALL_##tag,
enum host_call {
	HOST_CALLS(AS_HOST_CALL) HOST_CALL_COUNT
};

/* The immediate of a call instruction is a kernel helper's number, or one of these plus an index.
 * Routines are numbered by ROUTINE_NUMBER(). */
enum {
	HOST_CALL_BASE = 0x10000,
	HOST_ROUTINE_BASE = 0x20000
};

/* The ORDER of LOOP_BEGIN: one of these, with SORT_DESCENDING or not. */
enum sort_order {
	SORT_NONE,
	SORT_BY_VALUE, /* a statistic's count */
	SORT_BY_SUM,
	SORT_BY_MINIMUM,
	SORT_BY_MAXIMUM,
	SORT_BY_AVERAGE,
	SORT_BY_VARIANCE,
	SORT_BY_KEY, /* plus the key's position, from 0 */
	SORT_DESCENDING = 0x100,
};
#endif
