/* chosen_cgroup.c - the test that --cgroup puts before each handler. */
#include "common/routines/routine.h"

extern char map_chosen_cgroup;

ROUTINE(in_chosen_cgroup)
{
#ifdef __bpf__
	return bpf_current_task_under_cgroup(&map_chosen_cgroup, 0) == 1;
#else
	return true;
#endif
}
