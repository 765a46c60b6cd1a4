/* exact_hooks.h - chooses, for the kernel that is running, hooks that miss nothing.
 *
 * The kernel runs the program of a raw tracepoint or a trampoline only if no other run of it is
 * under way on that CPU.  Where such a run can be preempted, it therefore shuts out every other
 * task until it goes on.  A kprobe costs more, but its handler is never preempted. */
#ifndef BPFTAP_KERNEL_EXACT_HOOKS_H
#define BPFTAP_KERNEL_EXACT_HOOKS_H
#include "translator/tree/translation.h"

/* Whether the kernel has them, and we are allowed to use them. */
bool may_use_kprobes(struct translation *translation);

/* That, and whether handlers can be preempted. */
bool kprobes_are_more_exact(struct translation *translation);
#endif
