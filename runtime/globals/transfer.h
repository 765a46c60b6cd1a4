/* transfer.h - moves one global between the kernel and the interpreter.
 * sharing.c decides when that is safe.  GENERATION is 0 or 1. */
#ifndef BPFTAP_TRANSFER_H
#define BPFTAP_TRANSFER_H
#include "runtime/globals/sharing.h"
#include "runtime/kernel/elements.h"

/* Returns NULL for MODULE_NONE, and for a map that no kernel program uses. */
const struct map *kernel_map(const struct shared_globals *shared, int32_t index);

/* The one that kernel handlers use from now on. */
unsigned generation_in_use(const struct shared_globals *shared, const struct module_global *global);

/* Reports ERROR, an errno value, unless it is 0. */
void transfer_check(struct shared_globals *shared, const struct module_global *global, int error);

/* Accumulated and overwritten globals: these empty the kernel's copy.  A slab is merged as a whole,
 * when it is called for the first global in it. */
void transfer_merge_slab(struct shared_globals *shared, const struct module_global *global,
			 unsigned generation);
void transfer_merge_array(struct shared_globals *shared, const struct module_global *global,
			  unsigned generation);

/* Resident globals.  ACCESS_TAKE empties the kernel's copy. */
void transfer_scalar_in(struct shared_globals *shared, const struct module_global *global,
			unsigned generation, enum access_kind access);
void transfer_array_in(struct shared_globals *shared, const struct module_global *global,
		       unsigned generation, enum access_kind access);
void transfer_array_out(struct shared_globals *shared, const struct module_global *global,
			unsigned generation);

/* Makes ELEMENTS, which are as MAP would hold them, all that the interpreter has of GLOBAL. */
void transfer_replace_array(struct shared_globals *shared, const struct module_global *global,
			    const struct map *map, const struct elements *elements);
#endif
