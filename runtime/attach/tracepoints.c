/* tracepoints.c - raw tracepoints. */
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

/* Each gets a copy of the program: the kernel skips one that is already running on the CPU. */
bool attach_tracepoint(struct attachments *attachments, const struct module_attachment *site)
{
	int program = programs_load(attachments->programs, site->program,
				    (struct program_use){ .is_private = true });
	return attachments_settle(attachments, site,
				  program < 0 ? program : link_tracepoint(program, site->name));
}
