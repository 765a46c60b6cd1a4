/* free_memory.h - how much memory a run may take. */
#ifndef BPFTAP_FREE_MEMORY_H
#define BPFTAP_FREE_MEMORY_H
#include <stdint.h>

/* Three quarters of what the machine has free, or one of our control groups if that is less.  The
 * rest is for the processes that share it, among them ourselves and the target. */
uint64_t available_memory(void);
#endif
