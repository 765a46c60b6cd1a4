/* processes.h - the threads and descendants of a running process, by /proc. */
#ifndef BPFTAP_PROCESSES_H
#define BPFTAP_PROCESSES_H
#include "common/base/vector.h"

struct number_list {
	VECTOR_FIELDS(int);
};

struct number_list all_processes(struct arena *arena);

/* Empty if the process is gone. */
struct number_list threads_of(struct arena *arena, int pid);
struct number_list children_of(struct arena *arena, int pid);
struct number_list descendants_of(struct arena *arena, int pid);

/* The inode number of our pid namespace; or 0 in the first, whose ids the kernel itself uses. */
uint64_t own_pid_namespace(void);
#endif
