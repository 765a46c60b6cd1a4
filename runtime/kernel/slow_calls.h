/* slow_calls.h - system calls that make a descriptor, and that no signal interrupts.
 * Filling a large map, or compiling a large program, takes the kernel seconds. */
#ifndef BPFTAP_SLOW_CALLS_H
#define BPFTAP_SLOW_CALLS_H
#include <signal.h>

/* Returns a descriptor, or a negative errno value. */
typedef int descriptor_maker(const void *request);

/* Leaves MAKE to another process, so that this one can end meanwhile.  Gives up with -ECANCELED if
 * a signal sets *CANCELLED, which may be NULL. */
int make_elsewhere(descriptor_maker *make, const void *request,
		   const volatile sig_atomic_t *cancelled);
#endif
