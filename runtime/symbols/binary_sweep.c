/* Letting go of the binaries that are no longer in use, and of their numbers.
 * One that no stack has passed through for a whole epoch is first withdrawn from the kernel.  If
 * none has by the end of the next, no frame with its number is on its way any more. */
#include "runtime/kernel/elements.h"
#include "runtime/symbols/binaries.h"

/* A file that is still there may well be run again, so it goes only to make room. */
enum {
	MOST_IDLE_FILES = 512
};

void binaries_note_use(struct binaries *binaries, uint16_t number)
{
	struct binary *binary = binaries_numbered(binaries, number);
	if (binary)
		binary->epoch = binaries->epoch;
}

static bool is_gone(const struct binary *binary)
{
	struct stat status;
	if (!binary->elf || stat(binary->elf->path, &status) < 0)
		return true;
	struct file_identity now = identity_of_status(&status);
	return now.size != binary->identity.size || now.seconds != binary->identity.seconds ||
	       now.nanoseconds != binary->identity.nanoseconds;
}

void binaries_begin_epoch(struct binaries *binaries)
{
	size_t idle = 0;
	for (size_t index = binaries->list.count; index-- > 0;) {
		struct binary *binary = binaries->list.items[index];
		if (binary->epoch == binaries->epoch || binary->is_lasting ||
		    (!is_gone(binary) && ++idle <= MOST_IDLE_FILES))
			continue;
		binary->is_withdrawn = true;
		map_delete(binaries->files_map, &(uint64_t){ file_key(&binary->identity) });
	}
	binaries->epoch++;
}

/* Puts the spare numbers where the kernel will look for one, from TURN on. */
static void offer_numbers(struct binaries *binaries, uint64_t turn)
{
	for (size_t step = 0;
	     binaries->file_numbers && binaries->spare_noticed.count && step < STACK_MOST_FILES;
	     step++) {
		uint32_t *place = &binaries->file_numbers[(turn + step) % STACK_MOST_FILES];
		if (__sync_bool_compare_and_swap(place, 0, VECTOR_LAST(binaries->spare_noticed)))
			binaries->spare_noticed.count--;
	}
}

static void release(struct binaries *binaries, struct binary *binary,
		    void (*forget)(void *data, uint16_t number), void *data)
{
	VECTOR_EACH (key, binary->block_keys)
		map_delete(binaries->blocks_map, key);
	binaries->block_count -= binary->block_keys.count;
	binaries->size -= binary->size;
	VECTOR_EACH (number, binary->numbers) {
		binaries->by_number[*number] = NULL;
		if (*number < FIRST_OWN_FILE)
			VECTOR_PUSH(binaries->arena, binaries->spare_noticed, *number);
		else
			VECTOR_PUSH(binaries->arena, binaries->spare_own, *number);
	}
	forget(data, binary->number);
	arena_destroy(binary->arena);
}

void binaries_sweep(struct binaries *binaries, void (*forget)(void *data, uint16_t number),
		    void *data)
{
	struct arena *old_arena = binaries->index_arena;
	struct binary_list old = binaries->list;
	binaries->index_arena = arena_create();
	binaries->list = (struct binary_list){ 0 };
	binaries->by_key = (struct table){ 0 };
	VECTOR_EACH (binary, old) {
		if ((*binary)->is_withdrawn && (*binary)->epoch != binaries->epoch)
			release(binaries, *binary, forget, data);
		else
			binaries_index(binaries, *binary);
	}
	arena_destroy(old_arena);
	struct stack_state state;
	if (map_lookup(binaries->state_map, &(uint32_t){ 0 }, &state) == 0)
		offer_numbers(binaries, state.noticed_files);
}
