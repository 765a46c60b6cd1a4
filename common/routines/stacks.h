/* stacks.h - routines and maps for stacks and symbols.  common/routines.h explains the columns. */
#ifndef BPFTAP_ROUTINES_STACKS_H
#define BPFTAP_ROUTINES_STACKS_H

enum reference_kind {
	REFERENCE_TEXT, /* a long text that the interpreter has interned */
};

/* (frames, size): the id of the stack in the SIZE bytes that bpf_get_stack() left in FRAMES.  The
 * code generator calls it for __builtin_kernel_stack(), since only it has the program's context. */
#define STACK_ROUTINES(X) X(store_kernel_stack, "l:bl", 0, ROUTINE_PURE | ROUTINE_READS_TASK)

#define STACK_MAPS(X)
#endif
