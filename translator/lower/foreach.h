/* foreach.h - loops over an array or the buckets of a histogram. */
#ifndef BPFTAP_LOWER_FOREACH_H
#define BPFTAP_LOWER_FOREACH_H
#include "translator/lower/lowering.h"

void lower_foreach(struct lowering *lowering, const struct statement *statement);
#endif
