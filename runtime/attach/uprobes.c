/* uprobes.c - probes on the code of user programs. */
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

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

bool attach_uprobe(struct attachments *attachments, const struct module_attachment *site)
{
	group_site(attachments, &uprobes, site, 0);
	return true;
}
