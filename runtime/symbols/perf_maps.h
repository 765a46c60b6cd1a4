/* perf_maps.h - the names that JIT compilers write to /tmp/perf-PID.map.
 * Anyone may write to /tmp, so a map counts only if it is a regular file, reached without a link,
 * that belongs to the process's user or to root. */
#ifndef BPFTAP_PERF_MAPS_H
#define BPFTAP_PERF_MAPS_H
#include "runtime/symbols/file_search.h"

struct perf_maps {
	struct arena *arena;
	struct file_roots *roots;
	struct table by_process; /* private */
};

struct jit_symbol {
	uint64_t address, size;
	const char *name, *map_name;
};

/* Learns, while it may still live, where the process has its map.  USER is who runs it. */
void perf_maps_note(struct perf_maps *maps, int process, uint32_t user);

/* Returns the latest symbol that covers ADDRESS, or NULL. */
const struct jit_symbol *perf_maps_find(struct perf_maps *maps, int process, uint64_t address);
#endif
