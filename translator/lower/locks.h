/* locks.h - taking and releasing a kernel handler's lock. */
#ifndef BPFTAP_LOWER_LOCKS_H
#define BPFTAP_LOWER_LOCKS_H
#include "translator/lower/lowering.h"

void lower_lock(struct lowering *lowering);
/* Releases the lock, if it is that of one of HANDLERS and is held. */
void release_lock(struct lowering *lowering, struct handler_list handlers);
#endif
