#include "runtime/kernel/image.h"

#include "runtime/kernel/instructions.h"
#include "runtime/kernel/joining.h"

#include <string.h>

/* From Linux 6.13, a program that uses 64 bytes of stack gets one stack for each CPU instead of the
 * task's.  Nothing keeps two runs of a uprobe's program apart when one is preempted or sleeps, so
 * they overwrite each other's variables and pointers.  A program with a tail call is spared, and
 * the kernel looks for one before it drops dead code: all that is left of this is its first
 * instruction. */
#define KEEP_TASK_STACK SET(BPF_REG_0, 0), SKIP_IF(BPF_JEQ, BPF_REG_0, 0, 1), CALL(tail_call)

struct image make_image(struct programs *programs, uint32_t index, struct program_use use,
			const struct module_program *companion)
{
	const struct module_program *program = &programs->maps->module->programs.items[index];
	const struct bpf_insn keep[] = { KEEP_TASK_STACK };
	struct image image = { .program = program,
			       .companion = companion,
			       .type = use.gets_record ? BPF_PROG_TYPE_TRACEPOINT : program->type,
			       .is_trial = companion ||
					   has_static_functions(&programs->preemption, index) };
	/* For the other types, the kernel leaves out a run that would overlap another. */
	bool may_overlap =
		image.type == BPF_PROG_TYPE_KPROBE || image.type == BPF_PROG_TYPE_TRACEPOINT;
	size_t kept = may_overlap ? ARRAY_LENGTH(keep) : 0;
	/* Alone, a handler has no first try. */
	struct bpf_insn entry[LONGEST_JOINING_ENTRY] = { SET(BPF_REG_2, 0) };
	size_t entered =
		companion ? write_joining_entry(&programs->kernel_types, companion, program, entry)
			  : program->has_first_try;
	image.prologue = kept + entered + (companion ? companion->code.count : 0);
	image.count = image.prologue + program->code.count;
	image.code = memory_array(image.count, sizeof(*image.code));
	memcpy(image.code, keep, kept * sizeof(*image.code));
	memcpy(image.code + kept, entry, entered * sizeof(*image.code));
	if (companion)
		memcpy(image.code + kept + entered, companion->code.items,
		       companion->code.count * sizeof(*image.code));
	memcpy(image.code + image.prologue, program->code.items,
	       program->code.count * sizeof(*image.code));
	control_preemption(&programs->preemption, index, image.code, image.count);
	return image;
}
