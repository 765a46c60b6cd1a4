/* hazards.h - the tracepoints and functions that the kernel would let us probe, and should not:
 * running a handler goes through them.  Wildcards leave them out, and naming one is an error. */
#ifndef BPFTAP_KERNEL_HAZARDS_H
#define BPFTAP_KERNEL_HAZARDS_H
#include "translator/tree/translation.h"

/* Each returns the rest of a sentence that starts with the name, or NULL if a probe is safe.  In
 * guru mode, one that IS_NAMED is refused only if it is certain to do harm. */
const char *tracepoint_hazard(struct translation *translation, const char *name, bool is_named);
const char *function_hazard(struct translation *translation, const char *name, bool is_named);

/* Whether the kernel can call the function while it enters or leaves a trampoline's program.  It
 * guards against recursion only inside the program, so such a function needs a kprobe. */
bool trampolines_call(const char *name);
#endif
