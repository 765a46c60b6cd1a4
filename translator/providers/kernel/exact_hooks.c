#include "translator/providers/kernel/exact_hooks.h"

#include "common/kernel/features.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/tracefs.h"

#include <unistd.h>

/* These fire with preemption off, so a raw tracepoint is exact, and the cheapest hook there is. */
static const char *const atomic_tracepoints[] = { "sched_switch",
						  "sched_wak*",
						  "sched_stat_*",
						  "sched_migrate_task",
						  "sched_*_tp",
						  "irq_handler_*",
						  "softirq_*",
						  "tasklet_*",
						  "*timer_*",
						  "tick_*",
						  "ipi_*",
						  "csd_*",
						  "*_function_e*",
						  "*_single_e*",
						  "reschedule_e*",
						  "irq_work_e*",
						  "nmi_*",
						  "rcu_*",
						  "cpu_idle*",
						  "signal_*",
						  "page_fault_user",
						  "tlb_flush",
						  "napi_*",
						  "net_dev_*",
						  "netif_receive_skb",
						  "qdisc_*",
						  "workqueue_queue_work",
						  "workqueue_activate_work",
						  "x86_fpu_*",
						  "sched_process_free",
						  NULL };

/* The kernel refuses kprobes on its tracing code, and on the library, where these are defined. */
static const char *const unreachable_tracepoints[] = {
	"bpf_*",        "clock_*",        "cpu_frequency*", "*pm_*",
	"power*",       "pstate_*",       "suspend_resume", "wakeup_source_*",
	"guest_halt_*", "error_report_*", "ma_*",           "preempt_*",
	"irq_??*able",  "*_msr",          "rdpmc",          NULL
};

/* Interrupts fire these as well as tasks.  The kernel skips a kprobe in an interrupt that has come
 * upon another kprobe's handler, or that of a system call. */
static const char *const mixed_tracepoints[] = {
	"*_skb", "skb_*",        "netif_*",   "tcp_*",          "udp_*",        "inet_*",
	"sk_*",  "sock_*_limit", "sock_rcv*", "icmp_*",         "fib*",         "neigh_*",
	"xdp_*", "*complete*",   "*_done",    "block_rq_error", "contention_*", NULL
};

struct preemption {
	bool is_known, calls_for_kprobes;
};
TRANSLATION_STATE(struct preemption, known_preemption);

static struct btf_file *types_of_kernel(struct translation *translation)
{
	const char *why;
	struct btf_module *types = kernel_types(translation, "kernel", &why);
	return types ? types->file : NULL;
}

/* A multi-link needs no perf event. */
bool may_use_kprobes(struct translation *translation)
{
	if (translation->settings->for_other_kernel)
		return true;
	if (access("/sys/bus/event_source/devices/kprobe", F_OK) != 0)
		return false;
	if (perf_events_are_allowed())
		return true;
	struct btf_file *types = types_of_kernel(translation);
	return types && btf_file_find(types, BTF_KIND_FUNC, "register_fprobe_ips");
}

bool kprobes_are_more_exact(struct translation *translation)
{
	struct preemption *known = known_preemption(translation);
	if (!known->is_known && !translation->settings->for_other_kernel &&
	    !translation->settings->listing && !translation->session->is_passive)
		known->calls_for_kprobes = may_use_kprobes(translation) && kernel_is_preemptible();
	known->is_known = true;
	return known->calls_for_kprobes;
}

/* The runtime sees to these, for it can load the same code for their records. */
static bool is_on_syscalls(const struct site *site)
{
	return site->context->registers == REGISTERS_BEHIND_FIRST_WORD;
}

static bool has_busy_hooks(const struct translation *translation)
{
	return VECTOR_ANY(handler, translation->handlers,
			  is_on_syscalls((*handler)->site) ||
				  (*handler)->site->event.kind == ATTACH_KPROBE);
}

static bool is_exposed(const struct site *site, bool spares_interrupts)
{
	return site->event.kind == ATTACH_RAW_TRACEPOINT && !is_on_syscalls(site) &&
	       !matches_any(atomic_tracepoints, site->event.name) &&
	       !matches_any(unreachable_tracepoints, site->event.name) &&
	       !(spares_interrupts && matches_any(mixed_tracepoints, site->event.name));
}

/* CONTEXTS holds those that have been made, since sites of a kind must share one. */
static void move_to_iterator(struct translation *translation, struct site *site,
			     struct table *contexts)
{
	struct arena *arena = translation->arena;
	const char *iterator =
		arena_printf(arena, TRACEPOINT_ITERATOR_PREFIX "%s", site->event.name);
	if (site->event.optional && !tracefs_allows_function(translation, iterator))
		return;
	void **made = table_insert_pointer(arena, contexts, site->context);
	if (!*made) {
		struct probe_context context = *site->context;
		context.program_type = BPF_PROG_TYPE_KPROBE;
		context.has_cookie = context.words_are_arguments = true;
		*made = arena_copy(arena, &context, sizeof(context));
	}
	site->context = *made;
	site->event.kind = ATTACH_TRACEPOINT_ITERATOR;
	site->event.name = iterator;
}

static void move_exposed_tracepoints(struct translation *translation)
{
	struct table contexts = { 0 };
	bool spares_interrupts = has_busy_hooks(translation);
	VECTOR_EACH (handler, translation->handlers)
		if (is_exposed((*handler)->site, spares_interrupts) &&
		    kprobes_are_more_exact(translation) &&
		    tracepoints_allow_preemption(types_of_kernel(translation)))
			move_to_iterator(translation, (*handler)->site, &contexts);
}

/* It has no points of its own, and must come last, to see every other provider's handlers. */
const struct provider exact_hooks_provider = {
	.patterns = (const char *const[]){ NULL },
	.finish = move_exposed_tracepoints,
};
