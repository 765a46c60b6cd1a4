/* commits.h - the kernel program that makes an interpreted handler's changes, all or none. */
#ifndef BPFTAP_LOWER_COMMITS_H
#define BPFTAP_LOWER_COMMITS_H
#include "translator/lower/lowering.h"

/* HANDLER is the interpreted one. */
void lower_commit(struct lowering *lowering, const struct handler *handler);
#endif
