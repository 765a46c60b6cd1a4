/* cgroup.h - confining a script to the tasks of a cgroup. */
#ifndef BPFTAP_CGROUP_H
#define BPFTAP_CGROUP_H
#include "runtime/kernel/maps.h"

/* Tells the handlers which cgroup NAME, the argument of --cgroup or NULL, means.  False after an
 * error. */
bool choose_cgroup(struct maps *maps, const char *name, struct log *log);
#endif
