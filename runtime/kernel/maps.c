#include "runtime/kernel/maps.h"

#include "common/kernel/features.h"
#include "runtime/kernel/slow_calls.h"
#include "runtime/system/free_memory.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <ctype.h>
#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEBIBYTE (UINT64_C(1) << 20)

/* Per-CPU values spare handlers from fighting over cache lines, but are preallocated for every
 * possible CPU, which takes about 2 ms for each megabyte. */
#define PER_CPU_MAP_BUDGET (16 * MEBIBYTE)
#define PER_CPU_TOTAL_BUDGET (128 * MEBIBYTE)
/* For the scratch of handlers that wait, preempted, for their CPU. */
#define PREEMPTED_SCRATCH_BUDGET (16 * MEBIBYTE)
/* For the ring that is all there is for output, on some CPUs or all. */
#define LARGE_SPARE_RING (16 * MEBIBYTE)
/* The kernel takes a tenth of a second to fill so much. */
#define SLOW_MAP_SIZE (64 * MEBIBYTE)

enum {
	MOST_PREEMPTED_HANDLERS = 1024,
	LARGEST_PER_CPU_VALUE = 32768,
	HASH_ELEMENT_OVERHEAD = 48,
	HASH_BUCKET_SIZE = 16,
	LARGEST_STOCKED_ELEMENT = 256,
};

bool module_runs_in_kernel(const struct module *module)
{
	return VECTOR_ANY(attachment, module->attachments,
			  attachment_is(attachment->kind, TRAIT_IN_KERNEL));
}

void kernel_object_name(const char *name, char result[BPF_OBJ_NAME_LEN])
{
	char *next = stpcpy(result, "stap_");
	for (; *name && next < result + BPF_OBJ_NAME_LEN - 1; name++)
		*next++ = isalnum((unsigned char)*name) ? *name : '_';
	*next = '\0';
}

static uint64_t power_of_two_from(uint64_t least)
{
	uint64_t power = 1;
	while (power < least)
		power *= 2;
	return power;
}

/* An estimate of the kernel memory that MAP takes when it is full. */
static uint64_t map_memory(const struct map *map)
{
	uint64_t value = map_stride(map) * map->copies, element;
	switch (map->type) {
	case BPF_MAP_TYPE_RINGBUF:
		return map->entries;
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
		element = HASH_ELEMENT_OVERHEAD + round_up(map->definition->key_size, 8) + value;
		if (map->definition->flags & BPF_F_NO_PREALLOC)
			element = 0; /* taken only as it is filled */
		return element * map->entries + power_of_two_from(map->entries) * HASH_BUCKET_SIZE;
	default:
		return value * map->entries;
	}
}

/* Takes what is wanted beyond the need from *BUDGET, as far as that goes. */
static uint64_t spend(uint64_t *budget, uint64_t wanted)
{
	wanted = MIN(wanted, *budget);
	*budget -= wanted;
	return wanted;
}

static uint64_t preempted_slots(const struct module_map *scratch, uint64_t *budget)
{
	uint64_t size = scratch->value_size ? scratch->value_size : 1;
	uint64_t wanted = size * MOST_PREEMPTED_HANDLERS;
	return spend(budget,
		     wanted < PREEMPTED_SCRATCH_BUDGET ? wanted : PREEMPTED_SCRATCH_BUDGET) /
	       size;
}

static uint64_t spare_ring_size(const struct maps *maps, uint64_t least, uint64_t *budget)
{
	if (perf_events_are_allowed() && online_cpus(maps->arena).count == maps->cpu_count)
		return least;
	uint64_t size = maps->ring_size
				? maps->ring_size
				: power_of_two_from(spend(budget, LARGE_SPARE_RING) / 2 + 1);
	return MAX(size, least);
}

static struct map plan_map(const struct maps *maps, size_t index, uint64_t *budget)
{
	const struct module_map *definition = &maps->module->maps.items[index];
	uint64_t entries =
		definition->entries + (uint64_t)definition->entries_per_cpu * maps->cpu_count;
	uint64_t page = (uint64_t)getpagesize();
	if (index == MAP_OUTPUT)
		entries = maps->cpu_count;
	if (index == MAP_SCRATCH && definition->in_kernel && kernel_is_preemptible())
		entries += preempted_slots(definition, budget);
	if (is_spare_ring(definition))
		entries = spare_ring_size(maps, entries, budget);
	if (definition->type == BPF_MAP_TYPE_RINGBUF)
		entries = power_of_two_from(MAX(entries, page));

	struct map map = { definition, definition->type, (uint32_t)MIN(entries, UINT32_MAX), 1,
			   .descriptor = -1 };
	uint64_t per_cpu_size = map_stride(&map) * map.entries * maps->cpu_count;
	if (definition->may_be_per_cpu && definition->in_kernel && maps->cpu_count > 1 &&
	    map.type == BPF_MAP_TYPE_HASH && !(definition->flags & BPF_F_NO_PREALLOC) &&
	    definition->value_size <= LARGEST_PER_CPU_VALUE && per_cpu_size <= PER_CPU_MAP_BUDGET &&
	    per_cpu_size <= *budget) {
		map.type = BPF_MAP_TYPE_PERCPU_HASH;
		*budget -= per_cpu_size;
	}
	if (map.type == BPF_MAP_TYPE_PERCPU_HASH || map.type == BPF_MAP_TYPE_PERCPU_ARRAY)
		map.copies = maps->cpu_count;
	return map;
}

static bool is_needed(const struct maps *maps, size_t index)
{
	return index == MAP_CONTROL || maps->items[index].definition->in_kernel;
}

/* Returns "global 'NAME'" or "map 'NAME'". */
static const char *describe_map(const struct maps *maps, size_t index)
{
	VECTOR_EACH (global, maps->module->globals)
		if (global->key_count && global->sharing != SHARING_PRIVATE &&
		    (global->maps[0] == (int32_t)index || global->maps[1] == (int32_t)index))
			return arena_printf(maps->arena, "global '%s'", global->name);
	return arena_printf(maps->arena, "map '%s'", maps->items[index].definition->name);
}

/* Plans every map, with at most BUDGET bytes for what only helps.  Returns their size. */
static uint64_t plan_maps(struct maps *maps, uint64_t budget)
{
	uint64_t total = 0;
	for (size_t index = 0; index < maps->module->maps.count; index++) {
		maps->items[index] = plan_map(maps, index, &budget);
		maps->descriptors[index] = -1;
		total += is_needed(maps, index) ? map_memory(&maps->items[index]) : 0;
	}
	return total;
}

static bool fit_into_memory(struct maps *maps, struct log *log)
{
	uint64_t available = available_memory(), total = plan_maps(maps, 0);
	uint64_t budget = total < available ? (available - total) / 2 : 0;
	total = plan_maps(maps, MIN(budget, PER_CPU_TOTAL_BUDGET));
	size_t largest = MAP_CONTROL;
	for (size_t index = 0; index < maps->module->maps.count; index++) {
		if (!is_needed(maps, index))
			continue;
		uint64_t size = map_memory(&maps->items[index]);
		if (size > map_memory(&maps->items[largest]))
			largest = index;
		if (log->verbosity >= 2)
			log_note(log, 2, "  %s: %u entries%s, %.2f MiB", describe_map(maps, index),
				 maps->items[index].entries,
				 maps->items[index].copies > 1 ? " for each CPU" : "",
				 (double)size / MEBIBYTE);
	}
	log_note(log, 2, "Maps take %.1f MiB of kernel memory.", (double)total / MEBIBYTE);

	maps->memory_left = available - MIN(total, available);
	if (total <= available)
		return true;
	return log_error(log,
			 "the script needs %.0f MiB of kernel memory, and %.0f MiB is available.  "
			 "The largest part is %s, with %u entries: lower its size, "
			 "MAXMAPENTRIES or MAXSTRINGLEN.",
			 (double)total / MEBIBYTE, (double)available / MEBIBYTE,
			 describe_map(maps, largest), maps->items[largest].entries);
}

/* For a map that grows, the kernel starts each CPU with a single large element in stock, and gets
 * more only once that is taken and interrupts are on.  A handler may need several before then. */
static void stock_elements(const struct maps *maps, const struct map *map)
{
	const struct module_map *definition = map->definition;
	size_t size = (size_t)definition->key_size + definition->value_size;
	cpu_set_t allowed, one;
	if (map->type != BPF_MAP_TYPE_HASH || !(definition->flags & BPF_F_NO_PREALLOC) ||
	    size <= LARGEST_STOCKED_ELEMENT || sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return;
	void *zeros = memory_array(size, 1);
	for (unsigned cpu = 0; cpu < maps->cpu_count && cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (sched_setaffinity(0, sizeof(one), &one) == 0 &&
		    bpf_map_update_elem(map->descriptor, zeros, zeros, BPF_ANY) == 0)
			bpf_map_delete_elem(map->descriptor, zeros);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	free(zeros);
}

static int make_map(const void *request)
{
	const struct map *map = request;
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = map->flags);
	char name[BPF_OBJ_NAME_LEN];
	kernel_object_name(map->definition->name, name);
	return bpf_map_create(map->type, name, map->definition->key_size,
			      map->definition->value_size, map->entries, &options);
}

static bool create_map(struct maps *maps, size_t index, struct log *log)
{
	struct map *map = &maps->items[index];
	map->flags = map->definition->flags;
	if (index == MAP_CONTROL || index == MAP_GLOBALS)
		map->flags |= BPF_F_MMAPABLE;
	int descriptor = map_memory(map) > SLOW_MAP_SIZE ? make_elsewhere(make_map, map, NULL)
							 : make_map(map);
	if (descriptor == -EPERM)
		return log_kernel_error(log, EPERM, "use BPF");
	if (descriptor < 0)
		return log_kernel_error(log, -descriptor, "create %s with %u entries",
					describe_map(maps, index), map->entries);
	map->descriptor = maps->descriptors[index] = close_with_arena(maps->arena, descriptor);
	stock_elements(maps, map);
	return true;
}

/* Maps the values of an array, or fresh memory if DESCRIPTOR is -1. */
static void *map_value(struct maps *maps, int descriptor, size_t size, struct log *log)
{
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0);
	if (address != MAP_FAILED)
		return unmap_with_arena(maps->arena, address, size);
	log_kernel_error(log, errno, "share memory with the handlers");
	return NULL;
}

static bool resolve_symbols(struct maps *maps, struct log *log)
{
	const struct module *module = maps->module;
	size_t count = module->symbols.count;
	const char **names = arena_array(maps->arena, count, sizeof(*names));
	uint64_t *addresses = arena_array(maps->arena, count, sizeof(*addresses));
	for (size_t index = 0; index < count; index++)
		names[index] = module->symbols.items[index].name;
	find_kernel_symbols(names, count, addresses);
	for (size_t index = 0; index < count; index++) {
		if (!addresses[index])
			return log_error(log,
					 "/proc/kallsyms gives no address for '%s'.  It shows "
					 "addresses only with sudo or CAP_SYSLOG, and variables "
					 "only with CONFIG_KALLSYMS_ALL.",
					 names[index]);
		memcpy(maps->constants + module->symbols.items[index].offset, &addresses[index],
		       sizeof(addresses[index]));
	}
	return true;
}

static bool fill_constants(struct maps *maps, struct log *log)
{
	const struct module *module = maps->module;
	const struct map *map = &maps->items[MAP_CONSTANTS];
	maps->constants = arena_array(maps->arena, map->definition->value_size + 1, 1);
	if (module->constants.count)
		memcpy(maps->constants, module->constants.items, module->constants.count);
	if (!resolve_symbols(maps, log))
		return false;
	uint32_t key = 0;
	if (map->descriptor >= 0 &&
	    (bpf_map_update_elem(map->descriptor, &key, maps->constants, BPF_ANY) < 0 ||
	     bpf_map_freeze(map->descriptor) < 0))
		return log_kernel_error(log, errno, "store the script's constants");
	return true;
}

static bool create_in_kernel(struct maps *maps, struct log *log)
{
	if (kernel_is_too_old())
		return log_error(log, KERNEL_TOO_OLD);
	if (!fit_into_memory(maps, log))
		return false;
	for (size_t index = 0; index < maps->module->maps.count; index++)
		if (is_needed(maps, index) && !create_map(maps, index, log))
			return false;
	for (struct map *map = maps->items; map < maps->items + maps->module->maps.count; map++)
		if (map->descriptor >= 0 && map->definition->flags & BPF_F_MMAPABLE &&
		    !(map->contents = map_value(maps, map->descriptor,
						map->entries * map_stride(map), log)))
			return false;
	const struct map *globals = &maps->items[MAP_GLOBALS];
	if (globals->descriptor < 0)
		return true;
	maps->kernel_globals =
		map_value(maps, globals->descriptor, globals->definition->value_size, log);
	return maps->kernel_globals;
}

bool maps_create(struct maps *maps, struct arena *arena, const struct module *module,
		 uint64_t ring_size, struct log *log)
{
	*maps = (struct maps){
		.arena = arena,
		.module = module,
		.items = arena_array(arena, module->maps.count, sizeof(struct map)),
		.descriptors = arena_array(arena, module->maps.count, sizeof(int)),
		.cpu_count = possible_cpu_count(),
		.ring_size = ring_size,
		.barrier = -1,
	};
	if (!module_runs_in_kernel(module))
		plan_maps(maps, 0);
	else if (!create_in_kernel(maps, log))
		return false;
	maps->control =
		map_value(maps, maps->descriptors[MAP_CONTROL], sizeof(struct control), log);
	return maps->control && fill_constants(maps, log);
}

int maps_descriptor_named(const struct maps *maps, const char *name)
{
	/* The library's maps come before the script's, whose names are the user's choice. */
	for (size_t index = 0; index < maps->module->maps.count; index++)
		if (strcmp(maps->module->maps.items[index].name, name) == 0)
			return maps->descriptors[index];
	return -1;
}

/* The kernel ends an update of a map of maps by waiting for the programs that might still see the
 * old entry.  Unlike membarrier(), that also works with nohz_full. */
void maps_wait_for_handlers(struct maps *maps)
{
	if (maps->barrier < 0) {
		maps->barrier_entry = close_with_arena(
			maps->arena,
			bpf_map_create(BPF_MAP_TYPE_ARRAY, "stap_barrier", 4, 4, 1, NULL));
		LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = maps->barrier_entry);
		maps->barrier = close_with_arena(maps->arena,
						 bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS,
								"stap_barrier", 4, 4, 1, &options));
	}
	uint32_t key = 0;
	if (bpf_map_update_elem(maps->barrier, &key, &maps->barrier_entry, BPF_ANY) < 0)
		syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
}
