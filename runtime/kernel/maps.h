/* maps.h - a module's maps: their sizes on this machine, and their creation. */
#ifndef BPFTAP_MAPS_H
#define BPFTAP_MAPS_H
#include "common/base/buffer.h"
#include "common/module/module.h"
#include "common/module/protocol.h"
#include "runtime/system/log.h"

struct map {
	const struct module_map *definition;
	uint32_t type, entries;
	uint32_t copies;   /* values for each key: one, or one for each possible CPU */
	int descriptor;    /* -1 if it was not created */
	uint8_t *contents; /* of one that its definition makes BPF_F_MMAPABLE */
	uint32_t flags;
};

/* Whether it is the ring that takes the output of CPUs without a perf ring. */
static inline bool is_spare_ring(const struct module_map *map)
{
	return map->type == BPF_MAP_TYPE_RINGBUF && strcmp(map->name, "spare_output") == 0;
}

/* Everything is released with the arena. */
struct maps {
	struct arena *arena;
	const struct module *module;
	struct map *items; /* indexed as module.maps */
	int *descriptors;  /* the same, for BPF_PSEUDO_MAP_IDX */
	unsigned cpu_count;
	uint64_t memory_left; /* that the run may still take, once the maps are full */
	uint64_t ring_size;   /* of each CPU's output, as asked for; or 0 */

	/* Shared with the kernel, if there are kernel programs, and with forked children. */
	struct control *control;
	uint8_t *kernel_globals; /* NULL if no kernel program uses MAP_GLOBALS */
	uint8_t *constants;

	int barrier, barrier_entry; /* see maps_wait_for_handlers() */
};

bool module_runs_in_kernel(const struct module *module);

/* Makes no BPF system call for a module that does not run in the kernel. */
bool maps_create(struct maps *maps, struct arena *arena, const struct module *module,
		 uint64_t ring_size, struct log *log);

/* Returns -1 if there is no such map in the kernel. */
int maps_descriptor_named(const struct maps *maps, const char *name);

/* Returns once every kernel handler that was running at the call has finished. */
void maps_wait_for_handlers(struct maps *maps);

/* The bytes from one CPU's copy of a value to the next. */
static inline size_t map_stride(const struct map *map)
{
	return round_up(map->definition->value_size, 8);
}

/* Copies NAME with a prefix that marks it as ours, as far as the kernel's rules allow. */
void kernel_object_name(const char *name, char result[BPF_OBJ_NAME_LEN]);
#endif
