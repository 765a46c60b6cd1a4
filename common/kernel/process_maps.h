/* process_maps.h - what a process has mapped, from /proc/PID/maps. */
#ifndef BPFTAP_PROCESS_MAPS_H
#define BPFTAP_PROCESS_MAPS_H
#include "common/base/vector.h"

#include <stdbool.h>

struct mapping {
	uint64_t start, end, offset, inode;
	bool is_code, is_writable;
	const char *path; /* also a name such as "[vdso]", or "" */
};
struct mapping_list {
	VECTOR_FIELDS(struct mapping);
};

/* By rising address.  Empty if the process has gone, or is not ours to see. */
struct mapping_list read_mappings(struct arena *arena, int pid);
#endif
