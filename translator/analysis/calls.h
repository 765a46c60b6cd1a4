/* calls.h - the call graph. */
#ifndef BPFTAP_ANALYSIS_CALLS_H
#define BPFTAP_ANALYSIS_CALLS_H
#include "translator/analysis/plan.h"

/* Gives each function a fresh plan, and returns them with callees first: those that HANDLERS lead
 * to, or all if that is NULL. */
struct function_list order_functions(struct translation *translation,
				     const struct handler_list *handlers);

uint64_t expanded_size(struct statement *statement);
bool goes_to_next_overload(const struct function *function);
#endif
