/* wrapping.h - what makes each change to a wrapping array atomic in the kernel. */
#ifndef BPFTAP_LOWER_WRAPPING_H
#define BPFTAP_LOWER_WRAPPING_H
#include "translator/lower/lowering.h"
#include "translator/lower/variables.h"

static inline bool evicts(const struct lowering *lowering, const struct place *place)
{
	return lowering->in_kernel && place->global->rosters[ROSTER_AGE].length;
}

/* These two enclose a change to an element, and do nothing unless evicts().  Nothing between them
 * may raise an error.  Whoever goes to REFUSED, here or below, is outside the gate. */
void enter_gate(struct lowering *lowering, const struct place *place, struct ir_block *refused);
void leave_gate(struct lowering *lowering, const struct place *place);

/* For one who has entered and found the array full.  Goes to ALONE if nobody else could enter.
 * Otherwise it goes on once that is so, and the array may have changed. */
void close_gate(struct lowering *lowering, const struct place *place, struct ir_block *alone,
		struct ir_block *refused);
#endif
