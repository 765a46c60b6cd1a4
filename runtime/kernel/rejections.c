#include "runtime/kernel/rejections.h"

#include "common/base/text.h"
#include "runtime/system/machine.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

struct verdict {
	long instruction;   /* the last one that the verifier looked at, or -1 */
	const char *reason; /* what it said after that */
};

/* Cuts TEXT into lines. */
static struct verdict read_verdict(char *text)
{
	struct verdict verdict = { -1, "" };
	for (char *line; (line = strsep(&text, "\n"));) {
		char *end;
		long number = strtol(line, &end, 10);
		if (end != line && starts_with(end, ": ("))
			verdict.instruction = number;
		else if (*line && !isdigit((unsigned char)*line) &&
			 !starts_with(line, "processed "))
			verdict.reason = line;
	}
	return verdict;
}

static const char *describe_position(struct arena *arena, const struct module_program *program,
				     long instruction)
{
	const struct module_position *found =
		program->positions.count ? program->positions.items : NULL;
	VECTOR_EACH (position, program->positions)
		if (position->instruction <= instruction)
			found = position;
	if (!found)
		return arena_printf(arena, "of '%s'", program->name);
	return arena_printf(arena, "for %s:%u:%u", found->file, found->line, found->column);
}

static bool refuses_register_write(const struct image *image, struct verdict verdict)
{
	if (image->type != BPF_PROG_TYPE_KPROBE || (size_t)verdict.instruction >= image->count ||
	    !starts_with(verdict.reason, "invalid bpf_context access"))
		return false;
	return BPF_CLASS(image->code[verdict.instruction].code) != BPF_LDX;
}

void explain_rejection(struct programs *programs, const struct image *image, char *text,
		       bool has_target)
{
	struct verdict verdict = read_verdict(text);
	/* Before it looks at any code, the verifier also judges the function to be traced. */
	if (!*verdict.reason || (verdict.instruction < 0 && has_target))
		return;
	const char *position = describe_position(programs->maps->arena, image->program,
						 verdict.instruction - (long)image->prologue);
	if (kernel_hides_its_memory())
		log_kernel_error(programs->log, EPERM, "load the script");
	else if (strstr(verdict.reason, "bpf_probe_write_user"))
		log_error(programs->log,
			  "this kernel does not let BPF write to a process, which takes "
			  "CAP_SYS_ADMIN and no lockdown; the code %s does",
			  position);
	else if (refuses_register_write(image, verdict))
		log_error(programs->log,
			  "this kernel does not let BPF change registers; the code %s does",
			  position);
	else
		log_error(
			programs->log,
			"the kernel rejected the code %s (%s).  Unless that is embedded assembly, "
			"this is a bug in bpftap: please report it, with the output of -vvv.",
			position, verdict.reason);
}
