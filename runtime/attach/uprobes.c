/* uprobes.c - probes on the code of user programs. */
#include "runtime/attach/kinds.h"
#include "runtime/attach/return_shortcut.h"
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

static const struct module_attachment *as_attached(struct attachments *attachments,
						   const struct module_attachment *site)
{
	struct module_attachment *probe = arena_copy(attachments->links.arena, site, sizeof(*site));
	probe->semaphore = semaphore_at(attachments, site);
	probe->pid = site->scope != SCOPE_PROCESS ? 0
		     : site->pid                  ? site->pid
						  : attachments->target_pid;
	return probe;
}

bool attach_uprobe(struct attachments *attachments, const struct module_attachment *site)
{
	group_site(attachments, &uprobes, as_attached(attachments, site), 0);
	return true;
}

struct site_list {
	VECTOR_FIELDS(const struct module_attachment *);
};

struct site_lists {
	VECTOR_FIELDS(struct site_list *);
};

static bool is_on_return_instruction(const struct module_attachment *site)
{
	return site->kind == ATTACH_UPROBE && site->order > 0;
}

/* Each place once, in a list for each link.  A function that is nothing but its return is left out:
 * another tracer may have a uretprobe there, and take it away while the breakpoint is being served.
 */
static struct site_lists find_returns(struct attachments *attachments)
{
	struct arena *arena = attachments->links.arena;
	const struct module *module = attachments->programs->maps->module;
	struct table taken = { 0 }, by_link = { 0 };
	struct site_lists lists = { 0 };
	VECTOR_EACH (site, module->attachments)
		if (site->kind == ATTACH_UPROBE && !site->order)
			*table_insert_name(arena, &taken, place_of(arena, site)) = attachments;
	VECTOR_EACH (site, module->attachments) {
		void **place = is_on_return_instruction(site)
				       ? table_insert_name(arena, &taken, place_of(arena, site))
				       : NULL;
		if (!place || *place)
			continue;
		*place = attachments;
		const struct module_attachment *probe = as_attached(attachments, site);
		void **list = table_insert_name(
			arena, &by_link, arena_printf(arena, "%d %s", probe->pid, probe->path));
		if (!*list) {
			*list = ARENA_NEW(arena, struct site_list);
			VECTOR_PUSH(arena, lists, *list);
		}
		VECTOR_PUSH(arena, *(struct site_list *)*list, probe);
	}
	return lists;
}

void attach_return_shortcuts(struct attachments *attachments)
{
	const struct module *module = attachments->programs->maps->module;
	if (!VECTOR_ANY(site, module->attachments, is_on_return_instruction(site)))
		return;
	int program = close_with_arena(attachments->links.arena, load_return_shortcut(attachments));
	if (program < 0)
		return;
	struct site_lists lists = find_returns(attachments);
	VECTOR_EACH (list, lists) {
		int link = link_uprobes(program, (*list)->items, (*list)->count);
		if (link >= 0)
			attachments_keep(attachments, (*list)->items[0], link);
	}
}
