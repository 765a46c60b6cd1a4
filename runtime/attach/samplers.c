/* samplers.c - perf events: samples, watchpoints and counters. */
#include "common/base/text.h"
#include "common/kernel/kernel_files.h"
#include "common/routines/routines.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/elements.h"
#include "runtime/kernel/links.h"

#include <errno.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Returns the event's descriptor, or a negative errno value. */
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
	return descriptor;
}

static int sample_process(struct attachments *attachments, const struct module_attachment *site,
			  struct perf_event_attr *event)
{
	int pid = site->pid ? site->pid : attachments->target_pid;
	struct arena *arena = attachments->links.arena;
	struct number_list threads = threads_of(arena, pid),
			   descendants = descendants_of(arena, pid);
	/* We are a descendant ourselves when the target is the shell that started us. */
	VECTOR_EACH (descendant, descendants) {
		struct number_list others = threads_of(arena, *descendant);
		VECTOR_EACH (thread, others)
			if (*descendant != getpid())
				VECTOR_PUSH(arena, threads, *thread);
	}
	int result = -ESRCH;
	event->inherit = true;
	VECTOR_EACH (thread, threads) {
		int sampler = add_sampler(attachments, site, event, *thread, -1);
		if (sampler < 0 && sampler != -ESRCH)
			return sampler;
		if (sampler >= 0)
			result = 0;
	}
	return result;
}

/* An event that only counts, for the program to read.  Returns as add_sampler() does. */
static int add_counter(struct attachments *attachments, const struct module_attachment *site,
		       struct perf_event_attr *event, int cpu)
{
	int descriptor = cpu < MOST_COUNTING_CPUS ? open_perf_event(event, -1, cpu) : -E2BIG;
	if (descriptor < 0)
		return descriptor;
	attachments_keep(attachments, site, descriptor);
	int map = maps_descriptor_named(attachments->programs->maps, "counter_events");
	uint32_t key = (uint32_t)site->offset * MOST_COUNTING_CPUS + (uint32_t)cpu;
	int error = map_update(map, &key, &descriptor);
	return error ? error : descriptor;
}

/* Returns as add_sampler() does. */
static int open_on_cpu(struct attachments *attachments, struct cpu_event *wanted, int cpu)
{
	if ((unsigned)cpu >= attachments->programs->maps->cpu_count)
		return -ENODEV;
	/* We may hear of a CPU that we found online already. */
	if (wanted->descriptors[cpu] > 0)
		ioctl(wanted->descriptors[cpu], PERF_EVENT_IOC_DISABLE, 0);
	return wanted->descriptors[cpu] =
		       wanted->event.sample_period
			       ? add_sampler(attachments, wanted->site, &wanted->event, -1, cpu)
			       : add_counter(attachments, wanted->site, &wanted->event, cpu);
}

/* The kernel announces each change of a device to all who listen. */
static void listen_for_cpus(struct attachments *attachments)
{
	attachments->cpu_news =
		close_with_arena(attachments->links.arena,
				 socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
					NETLINK_KOBJECT_UEVENT));
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	if (bind(attachments->cpu_news, (struct sockaddr *)&address, sizeof(address)) != 0)
		attachments->cpu_news = -1;
}

/* Returns 0 or a negative errno value. */
static int open_on_cpus(struct attachments *attachments, const struct module_attachment *site,
			struct perf_event_attr event)
{
	struct arena *arena = attachments->links.arena;
	struct cpu_event wanted = {
		site, event, arena_array(arena, attachments->programs->maps->cpu_count, sizeof(int))
	};
	if (site->scope != SCOPE_ONE_CPU && !attachments->cpu_news)
		listen_for_cpus(attachments);
	struct number_list cpus = online_cpus(arena);
	VECTOR_EACH (cpu, cpus) {
		int result = open_on_cpu(attachments, &wanted, *cpu);
		if (result < 0 && result != -ENODEV)
			return result;
		if (result >= 0 && site->scope == SCOPE_ONE_CPU)
			return 0;
	}
	VECTOR_PUSH(arena, attachments->cpu_events, wanted);
	return 0;
}

struct pollfd attachments_watch(const struct attachments *attachments)
{
	return (struct pollfd){ attachments->cpu_news > 0 ? attachments->cpu_news : -1, POLLIN, 0 };
}

static void welcome_cpu(struct attachments *attachments, int cpu)
{
	VECTOR_EACH (wanted, attachments->cpu_events) {
		int result = open_on_cpu(attachments, wanted, cpu);
		if (result >= 0)
			ioctl(result, PERF_EVENT_IOC_ENABLE, 0);
		else if (result != -ENODEV)
			log_warning(attachments->programs->log, "probe %s misses CPU %d: %s",
				    wanted->site->point, cpu, describe_error(-result));
	}
}

void attachments_serve(struct attachments *attachments)
{
	static const char start[] = "online@/devices/system/cpu/cpu";
	for (char news[64] = ""; recv(attachments->cpu_news, news, sizeof(news) - 1, 0) > 0;)
		if (starts_with(news, start))
			welcome_cpu(attachments, (int)strtol(news + strlen(start), NULL, 10));
}

static bool attach_sampler(struct attachments *attachments, const struct module_attachment *site,
			   struct perf_event_attr event)
{
	struct log *log = attachments->programs->log;
	if (site->scope == SCOPE_PROCESS && !site->pid && !attachments->target_pid)
		return log_error(log, "probe %s needs a process: give -c or -x", site->point);
	event.disabled = true;
	int error = site->scope == SCOPE_PROCESS ? sample_process(attachments, site, &event)
						 : open_on_cpus(attachments, site, event);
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

bool attach_counter(struct attachments *attachments, const struct module_attachment *site)
{
	int error = open_on_cpus(
		attachments, site,
		(struct perf_event_attr){ .type = site->event_type, .config = site->event_config });
	if (error == -ENOENT && !site->optional)
		return log_error(attachments->programs->log,
				 "cannot attach probe %s: this machine has no such counter",
				 site->point);
	return error ? attachments_refuse(attachments, site, -error)
		     : attach_tracepoint(attachments, site);
}
