/* map_creation.h - the system call that makes a map, which no signal interrupts. */
#ifndef BPFTAP_MAP_CREATION_H
#define BPFTAP_MAP_CREATION_H
#include "runtime/kernel/maps.h"

/* Returns a descriptor, or a negative errno value.  A map that IS_SLOW to make is left to another
 * process, so that a signal can end this one meanwhile. */
int make_map(const struct map *map, uint32_t flags, bool is_slow);
#endif
