/* kernel_functions.c - kprobes and trampolines. */
#include "common/kernel/features.h"
#include "common/kernel/kernel_files.h"
#include "common/kernel/kernel_members.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

#include <unistd.h>

enum {
	MOST_UNFINISHED_CALLS = 4096, /* that the kernel lets one return probe follow */
	MOST_ROOMY_PROBES = 32,       /* that get so much unasked */
};

int load_for_function(struct attachments *attachments, const struct module_attachment *site,
		      uint32_t attach_type)
{
	struct program_use use = {
		.attach_type = attach_type,
		.target_type = (uint32_t)site->offset,
		.target_object = *site->path ? kernel_btf_object(site->path) : 0,
		.is_private = true,
	};
	if (use.target_object < 0)
		return use.target_object;
	int program = programs_load(attachments->programs, site->program, use);
	if (use.target_object)
		close(use.target_object);
	return program;
}

bool attach_trampoline(struct attachments *attachments, const struct module_attachment *site)
{
	int program = load_for_function(attachments, site,
					site->is_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY);
	return attachments_settle(attachments, site,
				  program < 0 ? program : link_trampoline(program, site));
}

static bool can_link_together(const struct module_attachment *first)
{
	static int is_offered = -1; /* each return probe asks, and asking loads a program */
	if (is_offered < 0)
		is_offered = probe_kprobe_multi();
	return *first->name && !first->offset && is_offered;
}

#define KPROBES                                                                \
	.name = "kprobe", .multi_attach_type = BPF_TRACE_KPROBE_MULTI,         \
	.can_link_together = can_link_together, .link_together = link_kprobes, \
	.counts_misses = true

/* A multi-link searches all the kernel's symbols, which a few probes do not repay. */
static const struct probe_mechanism kprobes = { KPROBES, .fewest_together = 8 };
static const struct probe_mechanism multi_kprobes = { KPROBES, .fewest_together = 1 };

static const struct probe_mechanism single_kprobes = { KPROBES, .fewest_together = SIZE_MAX };

/* A multi-link takes bare names, and would hook the first function that has one, in whatever
 * module. */
static bool has_foreign_namesake(struct attachments *attachments,
				 const struct module_attachment *site)
{
	struct arena *arena = attachments->links.arena;
	struct table *owners = &attachments->function_owners;
	const char *why;
	const struct kernel_symbol_list *symbols =
		owners->count ? NULL : kernel_symbols_read(arena, "/proc/kallsyms", &why);
	for (size_t index = 0; symbols && index < symbols->count; index++) {
		const struct kernel_symbol *symbol = &symbols->items[index];
		void **owner = table_insert_name(arena, owners, symbol->name);
		*owner = *owner ? "" : (void *)symbol->module;
	}
	const char *owner = table_find_name(owners, site->name);
	return !owner || strcmp(owner, site->path) != 0;
}

/* Since multi-links keep their return addresses in the task, they follow any number of calls. */
static bool multi_link_has_room(struct attachments *attachments,
				const struct module_attachment *site)
{
	return can_link_together(site) &&
	       kernel_member_offset(attachments_kernel_types(attachments),
				    (struct member_path){ "fprobe", "rethook" }) == NO_MEMBER;
}

/* How many unfinished calls SITE is to follow; 0 for the kernel's default. */
static uint32_t room_of(const struct module *module, const struct module_attachment *site)
{
	if (!site->is_return)
		return 0;
	size_t count = 0;
	VECTOR_EACH (other, module->attachments)
		if (other->kind == site->kind && other->is_return && ++count > MOST_ROOMY_PROBES)
			return MIN(site->size, MOST_UNFINISHED_CALLS);
	return MOST_UNFINISHED_CALLS;
}

/* False if the probe has to do without a definition. */
static bool attach_defined(struct attachments *attachments, const struct module_attachment *site,
			   uint32_t room)
{
	struct arena *arena = attachments->links.arena;
	int program = attachments_load(attachments, site, 0);
	int link = program < 0 ? program
			       : definitions_link(&attachments->definitions, arena, program, site,
						  room);
	if (link < 0)
		return false;
	hold_link(&attachments->links, link, DETACH_BEFORE_EXIT);
	VECTOR_PUSH(arena, attachments->kprobe_links, link);
	attachments_count(attachments, 1);
	return true;
}

/* A multi-link takes only the starts of functions, and each just once. */
static size_t round_of(struct attachments *attachments, const struct module_attachment *site)
{
	struct arena *arena = attachments->links.arena;
	if (site->offset || !*site->name)
		return 0;
	void **seen = table_insert_name(
		arena, &attachments->kprobe_repeats,
		arena_printf(arena, "%u %d %s", site->program, site->is_return, site->name));
	if (!*seen)
		*seen = ARENA_NEW(arena, size_t);
	return ++*(size_t *)*seen;
}

static bool awaits_module(struct attachments *attachments, const struct module_attachment *site)
{
	struct arena *arena = attachments->links.arena;
	return *site->path &&
	       access(arena_printf(arena, "/sys/module/%s/initstate", site->path), F_OK) != 0;
}

bool attach_kprobe(struct attachments *attachments, const struct module_attachment *site)
{
	uint32_t room = room_of(attachments->programs->maps->module, site);
	bool needs_multi_link = room && multi_link_has_room(attachments, site);
	bool may_be_linked =
		needs_multi_link || !perf_events_are_allowed() ||
		attachments->programs->maps->module->attachments.count >= kprobes.fewest_together;
	bool is_alone = *site->path && may_be_linked && has_foreign_namesake(attachments, site);
	needs_multi_link &= !is_alone;
	if (((room && !needs_multi_link) || awaits_module(attachments, site)) &&
	    attach_defined(attachments, site, room))
		return true;
	group_site(attachments,
		   is_alone                                         ? &single_kprobes
		   : needs_multi_link || !perf_events_are_allowed() ? &multi_kprobes
								    : &kprobes,
		   site, round_of(attachments, site));
	return !attachments->programs->log->has_failed;
}
