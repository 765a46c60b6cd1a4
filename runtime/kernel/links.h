/* links.h - the kernel's ways to tie a program to an event.
 * Functions that open something return its descriptor, or a negative errno value. */
#ifndef BPFTAP_LINKS_H
#define BPFTAP_LINKS_H
#include "common/module/module.h"

#include <linux/perf_event.h>

/* BPF_TRACE_UPROBE_MULTI, which the headers of 6.1 lack. */
enum {
	ATTACH_TYPE_UPROBE_MULTI = 48
};

enum uprobe_multi_support {
	UPROBE_MULTI_MISSING,
	UPROBE_MULTI_FOR_ALL_PROCESSES, /* its pid filter lets only one thread through */
	UPROBE_MULTI_COMPLETE,
};

/* These find out by trying. */
enum uprobe_multi_support probe_uprobe_multi(void);
bool probe_kprobe_multi(void);

/* The perf event type of "kprobe" or "uprobe", or -1 if the kernel lacks them. */
int probe_event_type(const char *name);

int open_perf_event(struct perf_event_attr *event, int pid, int cpu);

/* The link keeps the event open. */
int link_perf_event(int program, int event, uint64_t cookie);

/* One ATTACH_KPROBE or ATTACH_UPROBE, by a perf event of TYPE. */
int link_single_probe(int program, int type, const struct module_attachment *site);

/* The event of tracefs at PATH, such as "sched/sched_switch", under the root FOLDER. */
int link_trace_event(int program, int folder, const char *path, uint64_t cookie);

/* Many, which agree in `path`, `pid` and `is_return`. */
int link_uprobes(int program, const struct module_attachment *const *sites, size_t count);
int link_kprobes(int program, const struct module_attachment *const *sites, size_t count);

int link_trampoline(int program, const struct module_attachment *site);
int link_tracepoint(int program, const char *name);
#endif
