/* cut.h - divides the runs of kernel handlers into those before an interpreted one and those after.
 * common/module/protocol.h has the handlers' side. */
#ifndef BPFTAP_CUT_H
#define BPFTAP_CUT_H
#include "runtime/globals/sharing.h"

/* Flips bit 0 of the generation and BITS.  Returns once the earlier handlers have finished. */
void cut_begin(struct shared_globals *shared, uint64_t bits, enum hold hold);
void cut_end(struct shared_globals *shared);

/* Bits of enum verdict_flag.  They cover all that was read from the kernel before the call. */
uint64_t cut_verdict(const struct shared_globals *shared);
#endif
