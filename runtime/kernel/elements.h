/* elements.h - reading and changing maps while handlers run.
 * As long as it works on a map for us, the kernel skips the kprobes, records and samples of our
 * CPU, and goes on doing so if we are preempted there.  So nothing else may call it for that. */
#ifndef BPFTAP_ELEMENTS_H
#define BPFTAP_ELEMENTS_H
#include "runtime/kernel/maps.h"

/* These return 0 or a negative errno value. */
int map_lookup(int map, const void *key, void *value);
int map_update(int map, const void *key, const void *value);
int map_delete(int map, const void *key);
int map_update_batch(int map, const void *keys, const void *values, uint32_t count);

/* Elements outside the kernel: COUNT keys, and for each as many values as its map has copies. */
struct elements {
	struct buffer keys, values;
	size_t count;
};

/* These return 0 or an errno value.  Reading is for hash maps, and appends to ELEMENTS. */
int map_read_all(const struct map *map, bool and_delete, struct elements *elements);
int map_update_all(const struct map *map, const struct elements *elements);
void elements_release(struct elements *elements);
#endif
