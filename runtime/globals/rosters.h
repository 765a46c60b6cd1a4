/* rosters.h - the runtime's share in keeping an array's order; see struct module_roster.
 * No kernel handler may be using that generation of the array meanwhile. */
#ifndef BPFTAP_ROSTERS_H
#define BPFTAP_ROSTERS_H
#include "runtime/kernel/maps.h"

/* For an element that is about to be written to the kernel.  One whose VALUE has no stamps is new:
 * it gets them, and comes last.  The second leaves its age alone, for elements that were sorted. */
void rosters_enrol(const struct maps *maps, const struct module_global *global, unsigned generation,
		   const void *key, void *value);
void rosters_put_last(const struct maps *maps, const struct module_global *global,
		      unsigned generation, const void *key, void *value);

/* For a generation that has been emptied. */
void rosters_clear(const struct maps *maps, const struct module_global *global,
		   unsigned generation);
#endif
