/* samplers.c - perf events: samples, watchpoints and counters. */
#include "common/kernel/kernel_files.h"
#include "common/routines/routines.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/links.h"

#include <bpf/bpf.h>
#include <errno.h>

/* Returns 0 or a negative errno value. */
static int add_sampler(struct attachments *attachments, const struct module_attachment *site,
		       struct perf_event_attr *event, int pid, int cpu)
{
	int program = attachments_load(attachments, site, 0);
	int descriptor = program < 0 ? program : open_perf_event(event, pid, cpu);
	if (descriptor < 0)
		return descriptor;
	attachments_keep(attachments, site, descriptor);
	int link = link_perf_event(program, descriptor, site->cookie);
	if (link < 0)
		return link;
	attachments_keep(attachments, site, link);
	/* A tracepoint's program runs even while its event is off, and then leaves no records. */
	if (event->type != PERF_TYPE_TRACEPOINT)
		VECTOR_PUSH(attachments->links.arena, attachments->samplers, descriptor);
	return 0;
}

static int sample_process(struct attachments *attachments, const struct module_attachment *site,
			  struct perf_event_attr *event)
{
	int pid = site->pid ? site->pid : attachments->target_pid;
	struct number_list threads = threads_of(attachments->links.arena, pid);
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
	struct number_list cpus = online_cpus(attachments->links.arena);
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
		return attachments_refuse(attachments, site, -error);
	attachments_count(attachments, 1);
	return true;
}

bool attach_perf_event(struct attachments *attachments, const struct module_attachment *site)
{
	return attach_sampler(attachments, site,
			      (struct perf_event_attr){ .type = site->event_type,
							.config = site->event_config,
							.freq = site->is_frequency,
							.sample_period = site->period });
}

bool attach_watchpoint(struct attachments *attachments, const struct module_attachment *site)
{
	uint64_t address = 0;
	if (*site->name) {
		find_kernel_symbols(&site->name, 1, &address);
		if (!address)
			return attachments_refuse(attachments, site, ENOENT);
	}
	return attach_sampler(attachments, site,
			      (struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
							.bp_type = site->mode,
							.bp_addr = address + site->offset,
							.bp_len = site->size,
							.sample_period = 1 });
}

/* Gives each CPU an event that only counts, for the program to read. */
bool attach_counter(struct attachments *attachments, const struct module_attachment *site)
{
	int map = maps_descriptor_named(attachments->programs->maps, "counter_events");
	struct perf_event_attr event = { .type = site->event_type, .config = site->event_config };
	struct number_list cpus = online_cpus(attachments->links.arena);
	VECTOR_EACH (cpu, cpus) {
		uint32_t key = (uint32_t)site->offset * MOST_COUNTING_CPUS + (uint32_t)*cpu;
		int descriptor =
			*cpu < MOST_COUNTING_CPUS ? open_perf_event(&event, -1, *cpu) : -E2BIG;
		if (descriptor == -ENOENT && !site->optional)
			return log_error(attachments->programs->log,
					 "cannot attach probe %s: this machine has no such counter",
					 site->point);
		if (descriptor < 0)
			return attachments_refuse(attachments, site, -descriptor);
		attachments_keep(attachments, site, descriptor);
		int result = bpf_map_update_elem(map, &key, &descriptor, BPF_ANY);
		if (result < 0)
			return attachments_refuse(attachments, site, -result);
	}
	return attach_tracepoint(attachments, site);
}
