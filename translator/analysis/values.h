/* values.h - what is known of the values that flow through the script. */
#ifndef BPFTAP_VALUES_H
#define BPFTAP_VALUES_H
#include "translator/analysis/plan.h"

/* Sets every struct value_facts, `is_assigned` and `starts_unset`.  May be run again. */
void trace_values(struct translation *translation);

unsigned text_longest(const struct plan *plan, const struct expression *expression);
enum cut_risk text_cut_risk(const struct plan *plan, const struct expression *expression);
bool is_thread_id(const struct expression *expression);
#endif
