/* groups.c - probes on code, as few multi-links where the kernel has them. */
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

#include <errno.h>
#include <inttypes.h>

struct site_group {
	const struct probe_mechanism *mechanism;
	VECTOR(const struct module_attachment *) sites;
};

void group_site(struct attachments *attachments, const struct probe_mechanism *mechanism,
		const struct module_attachment *site, size_t round)
{
	struct arena *arena = attachments->links.arena;
	void **slot = table_insert_name(arena, &attachments->groups_by_key,
					arena_printf(arena, "%p %u %d %d %" PRId64 " %zu %s",
						     (const void *)mechanism, site->program,
						     site->is_return, site->pid, site->order, round,
						     site->path));
	if (!*slot) {
		*slot = ARENA_NEW(arena, struct site_group);
		VECTOR_PUSH(arena, attachments->groups, *slot);
	}
	struct site_group *group = *slot;
	group->mechanism = mechanism;
	VECTOR_PUSH(arena, group->sites, site);
}

static bool settle(struct attachments *attachments, const struct probe_mechanism *mechanism,
		   const struct module_attachment *site, int link)
{
	if (link >= 0 && mechanism->counts_misses)
		VECTOR_PUSH(attachments->links.arena, attachments->kprobe_links, link);
	return attachments_settle(attachments, site, link);
}

static bool attach_singly(struct attachments *attachments, const struct probe_mechanism *mechanism,
			  const struct module_attachment *const *sites, size_t count)
{
	int type = probe_event_type(mechanism->name);
	if (type < 0 && !sites[0]->optional)
		return log_error(attachments->programs->log,
				 "cannot attach probe %s: this kernel was built without %ss",
				 sites[0]->point, mechanism->name);
	for (size_t index = 0; index < count && !*attachments->cancelled; index++) {
		int program =
			type < 0 ? -EOPNOTSUPP : attachments_load(attachments, sites[index], 0);
		if (!settle(attachments, mechanism, sites[index],
			    program < 0 ? program : link_single_probe(program, type, sites[index])))
			return false;
	}
	return true;
}

/* One site that the kernel refuses fails the whole link, so it is sought by halving. */
static bool attach_together(struct attachments *attachments,
			    const struct probe_mechanism *mechanism,
			    const struct module_attachment *const *sites, size_t count)
{
	if (*attachments->cancelled)
		return true;
	if (count < mechanism->fewest_together)
		return attach_singly(attachments, mechanism, sites, count);
	if (programs_have_joined(attachments->programs, sites[0]->program,
				 mechanism->multi_attach_type)) {
		attachments_count(attachments, count);
		return true;
	}

	int program = attachments_load(attachments, sites[0], mechanism->multi_attach_type);
	if (program < 0)
		return attachments_refuse(attachments, sites[0], -program);
	int link = mechanism->link_together(program, sites, count);
	if (link >= 0)
		attachments->attached += count - 1;
	if (link >= 0 || count == 1)
		return settle(attachments, mechanism, sites[0], link);
	return attach_together(attachments, mechanism, sites, count / 2) &&
	       attach_together(attachments, mechanism, sites + count / 2, count - count / 2);
}

static bool attach_in_order(struct attachments *attachments, int sign)
{
	VECTOR_EACH (entry, attachments->groups) {
		const struct site_group *group = *entry;
		int64_t order = group->sites.items[0]->order;
		if (COMPARE(order, 0) != sign)
			continue;
		const struct probe_mechanism *mechanism = group->mechanism;
		bool together = group->sites.count >= mechanism->fewest_together &&
				mechanism->can_link_together(group->sites.items[0]);
		if (!(together ? attach_together : attach_singly)(
			    attachments, mechanism, group->sites.items, group->sites.count))
			return false;
	}
	return true;
}

/* The kernel runs the latest first. */
bool attach_groups(struct attachments *attachments)
{
	return attach_in_order(attachments, 1) && attach_in_order(attachments, 0) &&
	       attach_in_order(attachments, -1);
}
