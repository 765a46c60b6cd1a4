/* target_kernel.h - which kernel -r and --sysroot mean. */
#ifndef BPFTAP_TARGET_KERNEL_H
#define BPFTAP_TARGET_KERNEL_H
#include "translator/tree/settings.h"

/* Turns the release and root as they were typed into the kernel_* settings.  Returns false after a
 * message: also for a script that WILL_RUN, if the kernel is not the running one. */
bool choose_kernel(struct arena *arena, struct settings *settings, bool will_run);
#endif
