/* first_try.h - lets a handler run before its companion, and give up if it needs that after all.
 * Nearly every page is resident, and touching one costs as much as reading it.  See
 * module_program.has_first_try for what the runtime does with this. */
#ifndef BPFTAP_LOWER_FIRST_TRY_H
#define BPFTAP_LOWER_FIRST_TRY_H
#include "translator/lower/lowering.h"

/* For the start of a program that has a companion. */
void begin_first_try(struct lowering *lowering);

/* Goes where the read of CALL has just failed. */
void note_failed_read(struct lowering *lowering, const struct expression *call);

/* For a CALL whose failure the program cannot see before it has had an effect. */
void note_hidden_read(struct lowering *lowering, const struct expression *call);

/* Has each failed read give up by way of DONE, which is yet to be started, unless one can follow an
 * effect.  Sets ir.has_first_try. */
void finish_first_try(struct lowering *lowering, struct ir_block *done);
#endif
