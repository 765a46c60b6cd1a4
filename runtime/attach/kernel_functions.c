/* kernel_functions.c - kprobes and trampolines. */
#include "common/kernel/kernel_files.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

#include <unistd.h>

bool attach_trampoline(struct attachments *attachments, const struct module_attachment *site)
{
	struct program_use use = {
		.attach_type = site->is_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
		.target_type = (uint32_t)site->offset,
		.target_object = *site->path ? kernel_btf_object(site->path) : 0,
		.is_private = true,
	};
	if (use.target_object < 0)
		return attachments_refuse(attachments, site, -use.target_object);
	int program = programs_load(attachments->programs, site->program, use);
	if (use.target_object)
		close(use.target_object);
	return attachments_settle(attachments, site,
				  program < 0 ? program : link_trampoline(program, site));
}

static bool can_link_together(const struct module_attachment *first)
{
	return *first->name && !first->offset && probe_kprobe_multi();
}

static const struct probe_mechanism kprobes = {
	.name = "kprobe",
	.multi_attach_type = BPF_TRACE_KPROBE_MULTI,
	/* A multi-link searches all the kernel's symbols, which a few probes do not repay. */
	.fewest_together = 8,
	.can_link_together = can_link_together,
	.link_together = link_kprobes,
	.counts_misses = true,
};

/* A multi-link takes only the starts of functions, and each just once. */
bool attach_kprobe(struct attachments *attachments, const struct module_attachment *site)
{
	struct arena *arena = attachments->links.arena;
	size_t round = 0;
	if (!site->offset && *site->name) {
		void **seen = table_insert_name(arena, &attachments->kprobe_repeats,
						arena_printf(arena, "%u %d %s", site->program,
							     site->is_return, site->name));
		if (!*seen)
			*seen = ARENA_NEW(arena, size_t);
		round = ++*(size_t *)*seen;
	}
	group_site(attachments, &kprobes, site, round);
	return true;
}
