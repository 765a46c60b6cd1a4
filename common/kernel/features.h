/* features.h - what the running kernel does and allows at this moment, found by asking it. */
#ifndef BPFTAP_KERNEL_FEATURES_H
#define BPFTAP_KERNEL_FEATURES_H
#include "common/kernel/btf.h"

#include <stdbool.h>

/* Whether the kernel lacks what Linux 6.1 brought, the oldest that our programs are made for. */
bool kernel_is_too_old(void);
#define KERNEL_TOO_OLD "this kernel is too old: kernel probes need Linux 6.1 or later"

/* Whether a task can lose its CPU in the middle of kernel code, and so of a handler.  True where
 * the kernel does not tell.  The first call may mount debugfs, for this process alone. */
bool kernel_is_preemptible(void);

/* Whether the kernel with these TYPES leaves preemption on while a tracepoint's programs run. */
bool tracepoints_allow_preemption(struct btf_file *types);

/* Debian's kernels keep perf_event_open() for CAP_SYS_ADMIN, and containers often forbid it. */
bool perf_events_are_allowed(void);

enum folder_use {
	FOLDER_IF_MOUNTED,
	FOLDER_MAY_MOUNT,
	FOLDER_TO_WRITE, /* and may mount */
};

/* Returns a descriptor of the root of "tracefs" or "debugfs", or -1.  Where it is not mounted, that
 * is a mount which no other process sees and which goes with the descriptor. */
int open_kernel_folder(const char *type, enum folder_use use);
#endif
