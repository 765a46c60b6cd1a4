/* attachments.h - attaches a module's kernel programs, and lets go of them.
 * Attachments on one event run in the order that the module lists them.  Nothing is pinned, so
 * the kernel undoes everything when the descriptors close, but see definitions.h. */
#ifndef BPFTAP_ATTACHMENTS_H
#define BPFTAP_ATTACHMENTS_H
#include "common/base/progress.h"
#include "runtime/attach/definitions.h"
#include "runtime/attach/detaching.h"
#include "runtime/kernel/programs.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>

/* A perf event that every CPU has one of. */
struct cpu_event {
	const struct module_attachment *site;
	struct perf_event_attr event;
	int *descriptors; /* by CPU; 0 where there has been none */
};

struct attachments {
	struct programs *programs;
	int target_pid;                         /* in our pid namespace, or 0 */
	const volatile sig_atomic_t *cancelled; /* once set, the rest are left out */

	struct held_links links;
	struct number_list samplers; /* perf events that wait for attachments_start() */
	VECTOR(struct cpu_event) cpu_events;
	int cpu_news;                    /* a socket, once there are such events; else 0 or less */
	struct number_list kprobe_links; /* for count_missed_hits() */

	VECTOR(struct site_group *) groups; /* that wait for attach_groups() */
	struct table groups_by_key;
	struct table *semaphores;    /* by their place in a file; made on first use */
	struct table kprobe_repeats; /* how often each has come up */
	struct table
		function_owners; /* the module of each name; "" if it is the kernel, or several */

	int idle_program; /* 0 until it is loaded */
	struct probe_definitions definitions;

	size_t attached, refused;
	struct progress progress;
};

/* False after reporting an error.  Either way, attachments_release() must follow. */
bool attachments_create(struct attachments *attachments);

/* Starts the clocks and counters that samples are taken from. */
void attachments_start(struct attachments *attachments);

/* Perf events end when their CPU goes offline.  When this watch fires, attachments_serve() opens
 * them on the CPUs that have come online. */
struct pollfd attachments_watch(const struct attachments *attachments);
void attachments_serve(struct attachments *attachments);

/* May be called again, and before attachments_create(). */
void attachments_release(struct attachments *attachments);
#endif
