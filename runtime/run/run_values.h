/* run_values.h - fills the control block with the facts about this run. */
#ifndef BPFTAP_RUN_VALUES_H
#define BPFTAP_RUN_VALUES_H
#include "runtime/kernel/agent.h"
#include "runtime/kernel/maps.h"

/* TARGET_PID is in our pid namespace, or 0.  False after reporting an error. */
bool set_run_values(struct maps *maps, struct agent *agent, int target_pid, struct log *log);

/* Follows changes of the wall clock. */
void refresh_clock_values(struct control *control);
#endif
