/* unwind_step.h - from one frame to its caller.  The kernel does it on the live stack, the runtime
 * on a snapshot. */
#ifndef BPFTAP_UNWIND_STEP_H
#define BPFTAP_UNWIND_STEP_H
#include "common/routines/stacks/stack_data.h"
#include "common/routines/stacks/unwind_table.h"
#include "cpu/saved_registers.h"

enum {
	LARGEST_GUESSED_FRAME =
		1 << 20 /* beyond this, the frame pointer is taken to hold something else */
};

#if defined(__bpf__) || defined(WALKS_ANOTHER_TASK)
enum {
	WINDOW_WORDS = 64
};

/* A read of user memory costs about the same for one word as for several frames. */
struct stack_memory {
	uint64_t start; /* aligned, so that the window lies in one page; 0 at first */
	uint64_t window[WINDOW_WORDS];
};

INLINE void read_stack(struct stack_memory *memory, uint64_t *into, uint64_t words,
		       uint64_t address)
{
	if (words > 1 || address % 8) {
		bpf_probe_read_user(into, words * 8, (const void *)address);
		return;
	}
	if (memory->start != (address & -sizeof(memory->window))) {
		memory->start = address & -sizeof(memory->window);
		bpf_probe_read_user(memory->window, sizeof(memory->window),
				    (const void *)memory->start);
	}
	*into = memory->start ? memory->window[masked(address / 8, WINDOW_WORDS)] : 0;
}
#else
struct stack_memory;
/* Gives zeros for what it cannot read. */
static void read_stack(struct stack_memory *memory, uint64_t *into, uint64_t words,
		       uint64_t address);
#endif

/* The dynamic loader's entry has no rule, but runs on the stack as the kernel left it. */
INLINE bool is_at_bottom(uint64_t bottom, uint64_t stack_pointer)
{
	return bottom - stack_pointer <= 16;
}

/* Each architecture defines struct unwind_registers, with `values`, `is_exact` and `bottom`, and:
 *
 *   start_registers  sets them from the words of struct pt_regs
 *   register_value   gives one of them, or 0 if it is not known
 *   snapshot_hint    gives what a snapshot must keep as register UNWIND_HINT
 *   code_address     gives the address that a saved return address stands for
 *   move_stack       sets the stack pointer, which is then known exactly
 *   resume_preempted follows the step out of a call that Go's runtime has forced on a frame
 *   unwind_step      changes them to the caller's and returns ENDING_CONTINUED, or says how the
 *                    stack ends */
#include "cpu/unwind_step.h"
#endif
