/* orders.h - makes the interpreter's sort of a resident array outlast its copy of the array.
 * This is for an order that no kernel handler follows.  Any other is committed like a change. */
#ifndef BPFTAP_ORDERS_H
#define BPFTAP_ORDERS_H
#include "runtime/globals/sharing.h"

/* For a copy whose changes are all in the kernel.  Does nothing unless it has been sorted. */
void order_keep(struct shared_globals *shared, uint32_t global);
/* For a fresh copy, which is in the order of insertion. */
void order_restore(struct shared_globals *shared, uint32_t global);
#endif
