/* locks.h - a kernel handler's turn at the globals, and its notes for the runtime. */
#ifndef BPFTAP_LOWER_LOCKS_H
#define BPFTAP_LOWER_LOCKS_H
#include "translator/lower/variables.h"

void lower_lock(struct lowering *lowering);
/* For a handler that must evict from ARRAY.  Goes to ALONE if it has the array to itself. Otherwise
 * it goes on once that is so, and the array may have changed. */
void wake_lock(struct lowering *lowering, const struct place *array, struct ir_block *alone);
/* Ends the turn of whichever of HANDLERS has run. */
void release_lock(struct lowering *lowering, struct handler_list handlers);

/* Ends the handler, as a skipped probe. */
void skip_handler(struct lowering *lowering);

/* One of these comes before each use of a global in the kernel.  The second is for a change to a
 * place that has been through the first. */
void note_use(struct lowering *lowering, const struct place *place);
void note_change(struct lowering *lowering, const struct place *place);
/* The same, in a callback. */
void note_eviction(struct lowering *lowering, const struct place *place);

/* Returns what PLACE is known by in its journal. */
struct operand journal_key(struct lowering *lowering, const struct place *place);
#endif
