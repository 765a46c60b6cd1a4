/* uprobes.c - probes on the code of user programs. */
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

#include <inttypes.h>

static bool can_link_together(const struct module_attachment *first)
{
	return probe_uprobe_multi() >=
	       (first->pid ? UPROBE_MULTI_COMPLETE : UPROBE_MULTI_FOR_ALL_PROCESSES);
}

static const struct probe_mechanism uprobes = {
	.name = "uprobe",
	.multi_attach_type = ATTACH_TYPE_UPROBE_MULTI,
	.fewest_together = 1,
	.can_link_together = can_link_together,
	.link_together = link_uprobes,
};

static const char *place_of(struct arena *arena, const struct module_attachment *site)
{
	return arena_printf(arena, "%" PRIu64 " %s", site->offset, site->path);
}

/* The kernel keeps one semaphore for each place, and refuses a probe that names another. */
static uint64_t semaphore_at(struct attachments *attachments, const struct module_attachment *site)
{
	struct arena *arena = attachments->links.arena;
	if (!attachments->semaphores) {
		attachments->semaphores = ARENA_NEW(arena, struct table);
		VECTOR_EACH (each, attachments->programs->maps->module->attachments)
			if (each->semaphore)
				*table_insert_name(arena, attachments->semaphores,
						   place_of(arena, each)) = &each->semaphore;
	}
	const uint64_t *semaphore = table_find_name(attachments->semaphores, place_of(arena, site));
	return semaphore ? *semaphore : 0;
}

bool attach_uprobe(struct attachments *attachments, const struct module_attachment *site)
{
	struct module_attachment *probe = arena_copy(attachments->links.arena, site, sizeof(*site));
	probe->semaphore = semaphore_at(attachments, site);
	probe->pid = site->scope != SCOPE_PROCESS ? 0
		     : site->pid                  ? site->pid
						  : attachments->target_pid;
	group_site(attachments, &uprobes, probe, 0);
	return true;
}
