#include "runtime/kernel/elements.h"

#include "common/kernel/features.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <errno.h>

enum {
	FIRST_BATCH = 64,
	LARGEST_BATCH = 16384,
};

#define UNPREEMPTED(call)                                                      \
	({                                                                     \
		bool was_raised = kernel_is_preemptible() && raise_priority(); \
		int result = (call);                                           \
		lower_priority(was_raised);                                    \
		result;                                                        \
	})

int map_lookup(int map, const void *key, void *value)
{
	return UNPREEMPTED(bpf_map_lookup_elem(map, key, value));
}

int map_update(int map, const void *key, const void *value)
{
	return UNPREEMPTED(bpf_map_update_elem(map, key, value, BPF_ANY));
}

int map_delete(int map, const void *key)
{
	return UNPREEMPTED(bpf_map_delete_elem(map, key));
}

int map_update_batch(int map, const void *keys, const void *values, uint32_t count)
{
	return UNPREEMPTED(bpf_map_update_batch(map, keys, values, &count, NULL));
}

int map_read_all(const struct map *map, bool and_delete, struct elements *elements)
{
	size_t key_size = map->definition->key_size, value_size = map_stride(map) * map->copies;
	uint64_t position = 0;
	void *from = NULL;
	for (uint32_t batch = FIRST_BATCH;;) {
		uint32_t count = batch;
		void *keys = buffer_extend(&elements->keys, count * key_size);
		void *values = buffer_extend(&elements->values, count * value_size);
		int error = -UNPREEMPTED(
			(and_delete ? bpf_map_lookup_and_delete_batch : bpf_map_lookup_batch)(
				map->descriptor, from, &position, keys, values, &count, NULL));
		if (!error || error == ENOENT)
			elements->count += count;
		buffer_truncate(&elements->keys, elements->count * key_size);
		buffer_truncate(&elements->values, elements->count * value_size);
		/* ENOSPC: one bucket holds more than a batch. */
		if (error && error != ENOSPC)
			return error == ENOENT ? 0 : error;
		if (!error)
			from = &position;
		if (error || batch < LARGEST_BATCH)
			batch *= 2;
	}
}

int map_update_all(const struct map *map, const struct elements *elements)
{
	uint32_t count = (uint32_t)elements->count;
	return count ? -map_update_batch(map->descriptor, elements->keys.bytes,
					 elements->values.bytes, count)
		     : 0;
}

void elements_release(struct elements *elements)
{
	buffer_release(&elements->keys);
	buffer_release(&elements->values);
	elements->count = 0;
}
