#include "runtime/attach/attachments.h"

#include "common/kernel/kernel_files.h"
#include "common/routines/routines.h"
#include "runtime/kernel/links.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	/* A kprobe_multi link searches all the kernel's symbols, which a few probes do not repay.
	 */
	FEWEST_FOR_KPROBE_MULTI = 8,
	MOST_LISTED_REFUSALS = 5,
};

/* Attachments that one multi-link can serve. */
struct site_group {
	VECTOR_FIELDS(const struct module_attachment *);
};

struct site_groups {
	VECTOR(struct site_group *) list;
	struct table by_key;
	struct table repeats; /* how often each kprobe has come up */
};

static struct arena *arena_of(const struct attachments *attachments)
{
	return attachments->programs->maps->arena;
}

static void keep(struct attachments *attachments, const struct module_attachment *site, int link)
{
	/* A tracepoint is quick to let go of. */
	bool is_tracepoint = site->kind == ATTACH_RAW_TRACEPOINT || site->kind == ATTACH_COUNTER;
	hold_link(&attachments->links, link,
		  is_tracepoint ? DETACH_BEFORE_EXIT : DETACH_AFTER_EXIT);
}

static void count_attached(struct attachments *attachments, size_t count)
{
	attachments->attached += count;
	progress_update(&attachments->progress, attachments->attached,
			attachments->programs->maps->module->attachments.count);
}

/* Returns whether the run can go on without SITE. */
static bool refuse(struct attachments *attachments, const struct module_attachment *site, int error)
{
	struct log *log = attachments->programs->log;
	progress_finish(&attachments->progress);
	if (log->has_failed)
		return false;
	if (attachments->programs->maps->module->programs.items[site->program].sleepable) {
		log_note(log, 2, "No sleepable program on %s: %s", site->point,
			 describe_error(error));
		return true;
	}
	bool is_in_module = site->kind == ATTACH_KPROBE || site->kind == ATTACH_TRAMPOLINE;
	if (is_in_module && *site->path && error == ENOENT && !site->optional)
		return log_error(log,
				 "cannot attach probe %s: is the module loaded?  Try: modprobe %s",
				 site->point, site->path);
	bool concerns_all = error == EPERM || error == EACCES || error == EMFILE || error == ENOMEM;
	if (!site->optional || (concerns_all && !attachments->attached) || error == EMFILE)
		return log_kernel_error(log, error, "attach probe %s", site->point);
	if (attachments->refused++ < MOST_LISTED_REFUSALS || log->verbosity)
		log_warning(log, "cannot attach probe %s: %s", site->point, describe_error(error));
	return true;
}

/* LINK is a descriptor or a negative errno value. */
static bool settle(struct attachments *attachments, const struct module_attachment *site, int link)
{
	if (link < 0)
		return refuse(attachments, site, -link);
	keep(attachments, site, link);
	if (site->kind == ATTACH_KPROBE)
		VECTOR_PUSH(arena_of(attachments), attachments->kprobe_links, link);
	count_attached(attachments, 1);
	return true;
}

static int load_shared(struct attachments *attachments, const struct module_attachment *site,
		       uint32_t attach_type)
{
	return programs_load(attachments->programs, site->program,
			     (struct program_use){ .attach_type = attach_type });
}

/* Each gets a copy of the program: the kernel skips one that is already running on the CPU. */
static bool attach_tracepoint(struct attachments *attachments, const struct module_attachment *site)
{
	int program = programs_load(attachments->programs, site->program,
				    (struct program_use){ .is_private = true });
	return settle(attachments, site,
		      program < 0 ? program : link_tracepoint(program, site->name));
}

static bool attach_trampoline(struct attachments *attachments, const struct module_attachment *site)
{
	struct program_use use = {
		.attach_type = site->is_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
		.target_type = (uint32_t)site->offset,
		.target_object = *site->path ? kernel_btf_object(site->path) : 0,
		.is_private = true,
	};
	if (use.target_object < 0)
		return refuse(attachments, site, -use.target_object);
	int program = programs_load(attachments->programs, site->program, use);
	if (use.target_object)
		close(use.target_object);
	return settle(attachments, site, program < 0 ? program : link_trampoline(program, site));
}

/* Returns 0 or a negative errno value. */
static int add_sampler(struct attachments *attachments, const struct module_attachment *site,
		       struct perf_event_attr *event, int pid, int cpu)
{
	int program = load_shared(attachments, site, 0);
	int descriptor = program < 0 ? program : open_perf_event(event, pid, cpu);
	if (descriptor < 0)
		return descriptor;
	keep(attachments, site, descriptor);
	int link = link_perf_event(program, descriptor, site->cookie);
	if (link < 0)
		return link;
	keep(attachments, site, link);
	VECTOR_PUSH(arena_of(attachments), attachments->samplers, descriptor);
	return 0;
}

static int sample_process(struct attachments *attachments, const struct module_attachment *site,
			  struct perf_event_attr *event)
{
	int pid = site->pid ? site->pid : attachments->target_pid;
	struct number_list threads = threads_of(arena_of(attachments), pid);
	int result = -ESRCH;
	event->inherit = true;
	VECTOR_EACH (thread, threads) {
		int error = add_sampler(attachments, site, event, *thread, -1);
		if (error && error != -ESRCH)
			return error;
		if (!error)
			result = 0;
	}
	return result;
}

static int sample_cpus(struct attachments *attachments, const struct module_attachment *site,
		       struct perf_event_attr *event)
{
	struct number_list cpus = online_cpus(arena_of(attachments));
	VECTOR_EACH (cpu, cpus) {
		int error = add_sampler(attachments, site, event, -1, *cpu);
		if (error || site->scope == SCOPE_ONE_CPU)
			return error;
	}
	return 0;
}

static bool attach_sampler(struct attachments *attachments, const struct module_attachment *site,
			   struct perf_event_attr event)
{
	struct log *log = attachments->programs->log;
	if (site->scope == SCOPE_PROCESS && !site->pid && !attachments->target_pid)
		return log_error(log, "probe %s needs a process: give -c or -x", site->point);
	event.disabled = true;
	int error = site->scope == SCOPE_PROCESS ? sample_process(attachments, site, &event)
						 : sample_cpus(attachments, site, &event);
	if (error == -ENOENT && !site->optional)
		return log_error(log, "cannot attach probe %s: this machine has no such counter",
				 site->point);
	if (error == -ENOSPC && !site->optional)
		return log_error(log, "cannot attach probe %s: every debug register is in use",
				 site->point);
	if (error)
		return refuse(attachments, site, -error);
	count_attached(attachments, 1);
	return true;
}

static bool attach_perf_event(struct attachments *attachments, const struct module_attachment *site)
{
	return attach_sampler(attachments, site,
			      (struct perf_event_attr){ .type = site->event_type,
							.config = site->event_config,
							.freq = site->is_frequency,
							.sample_period = site->period });
}

static bool attach_watchpoint(struct attachments *attachments, const struct module_attachment *site)
{
	uint64_t address = 0;
	if (*site->name) {
		find_kernel_symbols(&site->name, 1, &address);
		if (!address)
			return refuse(attachments, site, ENOENT);
	}
	return attach_sampler(attachments, site,
			      (struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
							.bp_type = site->mode,
							.bp_addr = address + site->offset,
							.bp_len = site->size,
							.sample_period = 1 });
}

/* Gives each CPU an event that only counts, for the program to read. */
static bool attach_counter(struct attachments *attachments, const struct module_attachment *site)
{
	int map = maps_descriptor_named(attachments->programs->maps, "counter_events");
	struct perf_event_attr event = { .type = site->event_type, .config = site->event_config };
	struct number_list cpus = online_cpus(arena_of(attachments));
	VECTOR_EACH (cpu, cpus) {
		uint32_t key = (uint32_t)site->offset * MOST_COUNTING_CPUS + (uint32_t)*cpu;
		int descriptor =
			*cpu < MOST_COUNTING_CPUS ? open_perf_event(&event, -1, *cpu) : -E2BIG;
		if (descriptor == -ENOENT && !site->optional)
			return log_error(attachments->programs->log,
					 "cannot attach probe %s: this machine has no such counter",
					 site->point);
		if (descriptor < 0)
			return refuse(attachments, site, -descriptor);
		keep(attachments, site, descriptor);
		int result = bpf_map_update_elem(map, &key, &descriptor, BPF_ANY);
		if (result < 0)
			return refuse(attachments, site, -result);
	}
	return attach_tracepoint(attachments, site);
}

static bool attach_singly(struct attachments *attachments,
			  const struct module_attachment *const *sites, size_t count)
{
	const char *mechanism = sites[0]->kind == ATTACH_UPROBE ? "uprobe" : "kprobe";
	int type = probe_event_type(mechanism);
	if (type < 0 && !sites[0]->optional)
		return log_error(attachments->programs->log,
				 "cannot attach probe %s: this kernel was built without %ss",
				 sites[0]->point, mechanism);
	for (size_t index = 0; index < count && !*attachments->cancelled; index++) {
		int program = type < 0 ? -EOPNOTSUPP : load_shared(attachments, sites[index], 0);
		if (!settle(attachments, sites[index],
			    program < 0 ? program : link_single_probe(program, type, sites[index])))
			return false;
	}
	return true;
}

/* One site that the kernel refuses fails the whole link, so it is sought by halving. */
static bool attach_together(struct attachments *attachments,
			    const struct module_attachment *const *sites, size_t count)
{
	bool is_uprobe = sites[0]->kind == ATTACH_UPROBE;
	if (*attachments->cancelled)
		return true;
	if (!is_uprobe && count < FEWEST_FOR_KPROBE_MULTI)
		return attach_singly(attachments, sites, count);

	int program = load_shared(attachments, sites[0],
				  is_uprobe ? ATTACH_TYPE_UPROBE_MULTI : BPF_TRACE_KPROBE_MULTI);
	if (program < 0)
		return refuse(attachments, sites[0], -program);
	int link = (is_uprobe ? link_uprobes : link_kprobes)(program, sites, count);
	if (link >= 0)
		attachments->attached += count - 1;
	if (link >= 0 || count == 1)
		return settle(attachments, sites[0], link);
	return attach_together(attachments, sites, count / 2) &&
	       attach_together(attachments, sites + count / 2, count - count / 2);
}

static void add_to_group(struct arena *arena, struct site_groups *groups,
			 const struct module_attachment *site)
{
	/* A kprobe_multi link takes only the starts of functions, and each just once. */
	size_t round = 0;
	bool is_inside = site->kind == ATTACH_KPROBE && (site->offset || !*site->name);
	if (site->kind == ATTACH_KPROBE && !is_inside) {
		void **seen = table_insert_name(arena, &groups->repeats,
						arena_printf(arena, "%u %d %s", site->program,
							     site->is_return, site->name));
		if (!*seen)
			*seen = ARENA_NEW(arena, size_t);
		round = (*(size_t *)*seen)++;
	}
	void **slot = table_insert_name(arena, &groups->by_key,
					arena_printf(arena, "%u %u %d %d %d %zu %s", site->kind,
						     site->program, site->is_return, site->pid,
						     is_inside, round, site->path));
	if (!*slot) {
		*slot = ARENA_NEW(arena, struct site_group);
		VECTOR_PUSH(arena, groups->list, *slot);
	}
	struct site_group *group = *slot;
	VECTOR_PUSH(arena, *group, site);
}

static bool attach_groups(struct attachments *attachments, const struct site_groups *groups)
{
	int uprobe_multi = -1, kprobe_multi = -1;
	VECTOR_EACH (entry, groups->list) {
		const struct site_group *group = *entry;
		const struct module_attachment *first = group->items[0];
		bool together = false;
		if (first->kind == ATTACH_UPROBE) {
			if (uprobe_multi < 0)
				uprobe_multi = probe_uprobe_multi();
			together = uprobe_multi >= (first->pid ? UPROBE_MULTI_COMPLETE
							       : UPROBE_MULTI_FOR_ALL_PROCESSES);
		} else if (group->count >= FEWEST_FOR_KPROBE_MULTI && *first->name &&
			   !first->offset) {
			if (kprobe_multi < 0)
				kprobe_multi = probe_kprobe_multi();
			together = kprobe_multi;
		}
		if (!(together ? attach_together : attach_singly)(attachments, group->items,
								  group->count))
			return false;
	}
	return true;
}

/* The kernel puts a new probe at the head of its list.  Each kretprobe has a stack of its own in
 * between, which turns the order round again. */
static bool runs_latest_first(const struct module_attachment *site)
{
	return site->kind == ATTACH_UPROBE || site->kind == ATTACH_TRAMPOLINE ||
	       (site->kind == ATTACH_KPROBE && !site->is_return);
}

static bool attach_or_group(struct attachments *attachments, struct site_groups *groups,
			    const struct module_attachment *site)
{
	switch (site->kind) {
	case ATTACH_RAW_TRACEPOINT:
		return attach_tracepoint(attachments, site);
	case ATTACH_TRAMPOLINE:
		return attach_trampoline(attachments, site);
	case ATTACH_PERF_EVENT:
		return attach_perf_event(attachments, site);
	case ATTACH_WATCHPOINT:
		return attach_watchpoint(attachments, site);
	case ATTACH_COUNTER:
		return attach_counter(attachments, site);
	case ATTACH_KPROBE:
	case ATTACH_UPROBE:
		add_to_group(arena_of(attachments), groups, site);
		return true;
	default:
		return true;
	}
}

static bool attach_everything(struct attachments *attachments)
{
	const struct module *module = attachments->programs->maps->module;
	const struct module_attachment *sites = module->attachments.items;
	struct site_groups groups = { 0 };
	for (size_t index = 0; index < module->attachments.count && !*attachments->cancelled;
	     index++)
		if (!runs_latest_first(&sites[index]) &&
		    !attach_or_group(attachments, &groups, &sites[index]))
			return false;
	for (size_t index = module->attachments.count; index-- && !*attachments->cancelled;)
		if (runs_latest_first(&sites[index]) &&
		    !attach_or_group(attachments, &groups, &sites[index]))
			return false;
	return attach_groups(attachments, &groups);
}

bool attachments_create(struct attachments *attachments)
{
	struct log *log = attachments->programs->log;
	uint64_t start = now();
	attachments->progress = progress_start("Attaching probes", NULL);
	bool succeeded = attach_everything(attachments);
	progress_finish(&attachments->progress);
	if (!succeeded)
		return false;
	if (attachments->refused > MOST_LISTED_REFUSALS && !log->verbosity)
		log_warning(log, "%zu more probes could not be attached; -v lists them",
			    attachments->refused - MOST_LISTED_REFUSALS);
	log_note(log, 2, "Loaded and attached %zu probes in %.1f ms.", attachments->attached,
		 (double)(now() - start) / MILLISECOND);
	return true;
}

void attachments_start(struct attachments *attachments)
{
	VECTOR_EACH (sampler, attachments->samplers)
		ioctl(*sampler, PERF_EVENT_IOC_ENABLE, 0);
}

void attachments_release(struct attachments *attachments)
{
	attachments->kprobe_links.count = attachments->samplers.count = 0;
	detach_links(&attachments->links);
}
