/* missed_hits.h - how often the kernel has dropped a kprobe's hit before our program was reached:
 * within another kprobe, or for want of room to follow a call to its return. */
#ifndef BPFTAP_MISSED_HITS_H
#define BPFTAP_MISSED_HITS_H
#include "runtime/kernel/agent.h"
#include "runtime/system/machine.h"

/* LINKS are those of kprobes, single or many.  What cannot be found out counts as 0. */
uint64_t count_missed_hits(struct agent *agent, const struct number_list *links);
#endif
