/* machine.h - facts about the machine and this process, none of which takes a BPF system call. */
#ifndef BPFTAP_MACHINE_H
#define BPFTAP_MACHINE_H
#include "common/base/clock.h"
#include "common/kernel/processes.h"

#include <stdbool.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NO_DEADLINE UINT64_MAX

static inline uint64_t now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}
struct timespec as_timespec(uint64_t nanoseconds);
void sleep_for(uint64_t nanoseconds);

/* Reads the start of a small file as a string.  False if it cannot be read. */
bool read_short_file(const char *path, char *text, size_t size);

unsigned possible_cpu_count(void);
struct number_list online_cpus(struct arena *arena);

/* Puts this process before all ordinary ones, if it is one and has CAP_SYS_NICE.  Returns whether
 * the second has anything to undo. */
bool raise_priority(void);
void lower_priority(bool was_raised);

bool has_capability(int capability);
bool kernel_hides_its_memory(void);

/* Sets each of ADDRESSES from /proc/kallsyms: 0 if the symbol is missing or addresses are hidden.
 */
void find_kernel_symbols(const char *const *names, size_t count, uint64_t *addresses);

/* As strerror(), and also for the kernel's internal codes that BPF lets out. */
const char *describe_error(int error);
#endif
