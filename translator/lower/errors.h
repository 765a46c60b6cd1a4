/* errors.h - raising, catching and reporting errors; MAXACTION; exit(). */
#ifndef BPFTAP_LOWER_ERRORS_H
#define BPFTAP_LOWER_ERRORS_H
#include "translator/lower/lowering.h"

/* FORMAT has one conversion for VALUE, or none. */
struct fault {
	const struct location *location;
	const char *format;
	struct operand value;
};
void raise_fault(struct lowering *lowering, struct fault fault);
void raise_if(struct lowering *lowering, uint8_t code, struct operand a, struct operand b,
	      struct fault fault);
void raise_text(struct lowering *lowering, const struct location *location, struct text text);
struct text caught_text(struct lowering *lowering);
void report_error(struct lowering *lowering);
void count_actions(struct lowering *lowering, const struct location *location, int64_t count);
void lower_exit(struct lowering *lowering);
#endif
