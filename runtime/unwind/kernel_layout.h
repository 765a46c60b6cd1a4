/* kernel_layout.h - where the running kernel keeps what the stack routines read. */
#ifndef BPFTAP_KERNEL_LAYOUT_H
#define BPFTAP_KERNEL_LAYOUT_H
#include "common/routines/stacks/stack_data.h"

/* Fills STATE's offsets from the kernel's BTF.  Returns NULL, or the name of what is missing. */
const char *kernel_layout_read(struct stack_state *state);
#endif
