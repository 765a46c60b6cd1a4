/* transfer.h - moves one global between the kernel and the interpreter.
 * sharing.c decides when that is safe.  GENERATION is 0 or 1. */
#ifndef BPFTAP_TRANSFER_H
#define BPFTAP_TRANSFER_H
#include "runtime/globals/sharing.h"

/* Accumulated and overwritten globals: these empty the kernel's copy.  A slab is merged as a whole,
 * when it is called for the first global in it. */
void transfer_merge_slab(struct shared_globals *shared, const struct module_global *global,
			 unsigned generation);
void transfer_merge_array(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation);

/* Resident globals. */
void transfer_scalar_in(struct shared_globals *shared, const struct module_global *global,
			enum access_kind access);
void transfer_scalar_out(struct shared_globals *shared, const struct module_global *global,
			 enum access_kind access);
void transfer_array_in(struct shared_globals *shared, const struct module_global *global,
		       unsigned generation, enum access_kind access);
void transfer_array_out(struct shared_globals *shared, const struct module_global *global,
			unsigned generation);
void transfer_changes_out(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation);
#endif
