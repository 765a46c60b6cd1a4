/* sink.h - moves an alias's assignments past the filter of its user. */
#ifndef BPFTAP_SINK_H
#define BPFTAP_SINK_H
#include "translator/analysis/plan.h"

/* Has kernel handlers compute the variables of an alias only once their filters have passed. */
void sink_prologues(struct translation *translation);
#endif
