/* processes.h - the threads and descendants of a running process, by /proc. */
#ifndef BPFTAP_PROCESSES_H
#define BPFTAP_PROCESSES_H
#include "common/base/vector.h"

struct number_list {
	VECTOR_FIELDS(int);
};

/* Empty if the process is gone. */
struct number_list threads_of(struct arena *arena, int pid);
struct number_list descendants_of(struct arena *arena, int pid);
#endif
