/* splits.h - both ends of the message that takes a handler from the kernel to the interpreter. */
#ifndef BPFTAP_LOWER_SPLITS_H
#define BPFTAP_LOWER_SPLITS_H
#include "translator/lower/lowering.h"

void lower_split(struct lowering *lowering, const struct handler *rest);
void receive_arguments(struct lowering *lowering, const struct handler *rest);
#endif
