#include "translator/providers/kernel/hazards.h"

#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/kernel/providers.h"

#define RECURSES                                                                            \
	"is unsafe to probe: the kernel passes through it on its way into or out of every " \
	"handler, and would recurse until its stack overflows"
#define DEADLOCKS                                                                              \
	"is unsafe to probe: it runs while the locks of a script's own arrays and output are " \
	"held, so a handler can hang the machine (guru mode, -g, takes that risk)"

/* Fired by rcu_read_unlock(), which ends a handler, or by the lock checker on its behalf. */
static const char *const recursing_tracepoints[] = { "sched_set_need_resched_tp", "lock_acquire",
						     "lock_release", NULL };

/* Fired by whoever has just won a spin lock. */
static const char *const locked_tracepoints[] = { "contention_end", "lock_acquired", NULL };

static const char *const locked_functions[] = { "*_raw_spin_*lock*",
						"do_raw_spin_*",
						"*queued_spin_*lock*",
						"pv_wait*",
						"pv_kick*",
						"pv_hash",
						"kvm_wait",
						"kvm_kick_cpu",
						"*pcpu_freelist_*",
						"*bpf_lru_*",
						"bpf_common_lru_*",
						"htab_*",
						"*_htab_elem",
						"lookup_elem_raw",
						"pcpu_copy_value",
						"pcpu_init_value",
						"*bpf_ringbuf_reserve",
						NULL };

static const char *const trampoline_functions[] = {
	"*rcu_*",        "*preempt*", "*raise_softirq*", "*irq_work_*", "*resched*",
	"*sched_clock*", "*bpf_*",    "*migrate_*able",  NULL
};

/* Such a lock fails where another would wait for itself. */
static bool maps_have_resilient_locks(struct translation *translation)
{
	const char *why;
	struct btf_module *types = kernel_types(translation, "kernel", &why);
	return types && btf_file_find(types->file, BTF_KIND_TYPEDEF, "rqspinlock_t");
}

const char *tracepoint_hazard(struct translation *translation, const char *name, bool is_named)
{
	if (matches_any(recursing_tracepoints, name))
		return RECURSES;
	if (is_named && translation->settings->guru)
		return NULL;
	return matches_any(locked_tracepoints, name) && !maps_have_resilient_locks(translation)
		       ? DEADLOCKS
		       : NULL;
}

const char *function_hazard(struct translation *translation, const char *name, bool is_named)
{
	if (!matches_any(locked_functions, name))
		return NULL;
	return is_named && (translation->settings->guru || maps_have_resilient_locks(translation))
		       ? NULL
		       : DEADLOCKS;
}

bool trampolines_call(const char *name)
{
	return matches_any(trampoline_functions, name);
}
