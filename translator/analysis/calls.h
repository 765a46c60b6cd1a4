/* calls.h - the call graph. */
#ifndef BPFTAP_ANALYSIS_CALLS_H
#define BPFTAP_ANALYSIS_CALLS_H
#include "translator/analysis/plan.h"

/* Sets plan->functions, and the shape of the call graph in each function's plan. */
void order_functions(struct translation *translation);

uint64_t expanded_size(struct statement *statement);
bool goes_to_next_overload(const struct function *function);
#endif
