/* preemption.h - keeps a handler on its CPU while it may hold a lock, where the kernel allows that.
 * It is done for all of a module's programs or for none: one that cannot be preempted must not wait
 * for one that can. */
#ifndef BPFTAP_PREEMPTION_H
#define BPFTAP_PREEMPTION_H
#include "common/module/module.h"

struct preemption {
	bool is_known;
	uint32_t disable, enable; /* BTF ids of the kernel's functions; 0 to do without */
	bool has_static_words;    /* functions with PROTOTYPE_WORDS must not be global */
};

bool disables_preemption(const struct module_program *program);
struct preemption choose_preemption(const struct module *module);

/* Replaces CALL_DISABLE_PREEMPTION and CALL_ENABLE_PREEMPTION. */
void control_preemption(const struct preemption *preemption, struct bpf_insn *code, size_t count);
#endif
