/* perf_maps.h - the names that JIT compilers write to /tmp/perf-PID.map.
 * Anyone may write to /tmp, so a map counts only if it is a regular file, reached without a link,
 * that belongs to the process's user or to root. */
#ifndef BPFTAP_PERF_MAPS_H
#define BPFTAP_PERF_MAPS_H
#include "runtime/symbols/file_search.h"

struct perf_maps {
	struct file_roots *roots;
	size_t size; /* about how much memory they take */
	unsigned epoch;
	struct arena *arena; /* for these two */
	struct table by_process;
	VECTOR(struct perf_map *) list;
};

void perf_maps_start(struct perf_maps *maps, struct file_roots *roots);
void perf_maps_finish(struct perf_maps *maps);

/* A sweep forgets the processes that have ended, and were not noted in this epoch. */
void perf_maps_begin_epoch(struct perf_maps *maps);
void perf_maps_sweep(struct perf_maps *maps);

struct jit_symbol {
	uint64_t address, size;
	const char *name, *map_name;
};

/* Learns, while it may still live, where the process has its map.  USER is who runs it. */
void perf_maps_note(struct perf_maps *maps, int process, uint32_t user);

/* Returns the latest symbol that covers ADDRESS, or NULL. */
const struct jit_symbol *perf_maps_find(struct perf_maps *maps, int process, uint64_t address);
#endif
