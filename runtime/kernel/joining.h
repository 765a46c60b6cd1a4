/* joining.h - makes one program of a uprobe's handler and its companion, since the kernel's way to
 * each program costs about as much as a short handler.  The joined program may sleep, but holds the
 * RCU read lock around the handler, as the kernel does for a program that may not.  So the handler
 * never sleeps, and maps_wait_for_handlers() waits for it.  If the handler has a first try, the
 * companion runs only when that has given up. */
#ifndef BPFTAP_JOINING_H
#define BPFTAP_JOINING_H
#include "common/module/module.h"
#include "runtime/kernel/running_types.h"

enum {
	LONGEST_JOINING_ENTRY = 32
};

/* The companion that PROGRAM is worth trying with, or NULL.  The verifier has the last word. */
const struct module_program *joinable_companion(struct running_types *types,
						const struct module *module, uint32_t program);

/* Writes a joined program's entry, which COMPANION's code and then HANDLER's must follow.  Returns
 * its length. */
size_t write_joining_entry(struct running_types *types, const struct module_program *companion,
			   const struct module_program *handler,
			   struct bpf_insn entry[LONGEST_JOINING_ENTRY]);
#endif
