/* tracepoints.c - the three ways to a tracepoint.
 * The kernel skips a raw tracepoint's program while another run of it is under way on that CPU,
 * even one that is preempted.  A record is made, and a kprobe handled, with preemption off. */
#include "common/kernel/features.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/links.h"

#include <unistd.h>

/* Returns a negative number if the raw tracepoint is as exact, or has to do. */
static int link_record(struct attachments *attachments, const struct module_attachment *site)
{
	struct maps *maps = attachments->programs->maps;
	if (!maps->module->programs.items[site->program].fits_record || !kernel_is_preemptible() ||
	    !tracepoints_allow_preemption(attachments_kernel_types(attachments)) ||
	    !perf_events_are_allowed())
		return -1;
	int folder = open_kernel_folder("tracefs", FOLDER_MAY_MOUNT);
	if (folder < 0)
		return -1;
	int link = programs_load(attachments->programs, site->program,
				 (struct program_use){ .gets_record = true, .is_private = true });
	if (link >= 0)
		link = link_trace_event(
			link, folder, arena_printf(maps->arena, "raw_syscalls/%s", site->name), 0);
	close(folder);
	return link;
}

/* Each gets a copy of the program, so that no tracepoint keeps another out. */
bool attach_tracepoint(struct attachments *attachments, const struct module_attachment *site)
{
	int link = link_record(attachments, site);
	if (link >= 0) {
		hold_link(&attachments->links, link, DETACH_AFTER_EXIT);
		attachments_count(attachments, 1);
		return true;
	}
	if (attachments->programs->log->has_failed)
		return false;
	int program = programs_load(attachments->programs, site->program,
				    (struct program_use){ .is_private = true });
	link = program < 0 ? program : link_tracepoint(program, site->name);
	/* Where no program may sleep, strings that are not resident come late. */
	if (link < 0 &&
	    attachments->programs->maps->module->programs.items[site->program].sleepable)
		return !attachments->programs->log->has_failed;
	return attachments_settle(attachments, site, link);
}

/* A tracepoint goes through its iterator only if it has two users or more. */
bool attach_tracepoint_iterator(struct attachments *attachments,
				const struct module_attachment *site)
{
	const struct bpf_insn code[] = { RETURN_ZERO };
	if (!attachments->idle_program)
		attachments->idle_program = close_with_arena(
			attachments->links.arena,
			load_own_program(BPF_PROG_TYPE_RAW_TRACEPOINT, "idle",
					 (struct program_use){ 0 }, code, ARRAY_LENGTH(code)));
	const char *name = site->name + strnlen(site->name, strlen(TRACEPOINT_ITERATOR_PREFIX));
	for (int user = 0; user < 2; user++) {
		int link = attachments->idle_program;
		if (link >= 0)
			link = link_tracepoint(link, name);
		if (link < 0)
			return attachments_refuse(attachments, site, -link);
		hold_link(&attachments->links, link, DETACH_BEFORE_EXIT);
	}
	return attach_kprobe(attachments, site);
}
