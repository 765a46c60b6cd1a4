/* preemption.h - keeps a handler on its CPU while it may hold a lock, where the kernel allows that.
 * It is done for all of a module's uprobes or for none: they wait long for a holder, so one that
 * cannot be preempted must not wait for one that can. */
#ifndef BPFTAP_PREEMPTION_H
#define BPFTAP_PREEMPTION_H
#include "runtime/kernel/maps.h"
#include "runtime/kernel/running_types.h"

struct preemption {
	bool is_known;
	uint32_t disable, enable; /* BTF ids of the kernel's functions; 0 to do without */
	/* Before Linux 6.15, no global function may be called meanwhile.  Then this says for each
	 * program whether it has static ones instead; the others do without.  The verifier goes
	 * through a static function at each call, and so may find the program too long. */
	bool *is_static;
};

struct preemption choose_preemption(const struct maps *maps, struct running_types *types);

static inline bool has_static_functions(const struct preemption *preemption, size_t program)
{
	return preemption->is_static && preemption->is_static[program];
}

/* Replaces CALL_DISABLE_PREEMPTION and CALL_ENABLE_PREEMPTION in CODE, a copy of PROGRAM's. */
void control_preemption(const struct preemption *preemption, size_t program, struct bpf_insn *code,
			size_t count);
#endif
