/* Putting a binary's unwind table into the kernel, and reading it back. */
#include "runtime/symbols/binaries.h"
#include "runtime/unwind/unwind_rows.h"

#include <bpf/bpf.h>
#include <errno.h>

enum {
	MOST_STORE_ATTEMPTS = 100
};

static bool store_block(struct binaries *binaries, uint64_t key, const struct unwind_row *rows,
			size_t count)
{
	struct unwind_block block = { 0 };
	for (size_t index = 0; index < BLOCK_ROWS; index++) {
		block.starts[index] = index < count ? rows[index].start : UINT32_MAX;
		if (index < count)
			block.rules[index] = rows[index].rule;
	}
	/* The kernel refills its stock of elements only after it has run out. */
	int error = -ENOMEM;
	for (int attempt = 0; error == -ENOMEM && attempt < MOST_STORE_ATTEMPTS; attempt++)
		error = bpf_map_update_elem(binaries->blocks_map, &key, &block, BPF_ANY);
	binaries->block_count += !error;
	return !error;
}

/* Returns the number of levels, or 0 if there is no room.  ROWS is used up. */
static uint32_t store_tree(struct binaries *binaries, uint16_t number, struct unwind_rows *rows)
{
	size_t needed = rows->count / (BLOCK_ROWS - 1) + MOST_LEVELS;
	if (binaries->block_count + needed > UNWIND_MOST_BLOCKS)
		return 0;
	for (uint32_t level = 0; level < MOST_LEVELS; level++) {
		size_t blocks = 0;
		for (size_t first = 0; first < rows->count; first += BLOCK_ROWS, blocks++) {
			if (!store_block(binaries, block_key(number, level, blocks),
					 rows->items + first, rows->count - first))
				return 0;
			rows->items[blocks] =
				(struct unwind_row){ .start = rows->items[first].start };
		}
		rows->count = blocks;
		if (blocks == 1)
			return level + 1;
	}
	return 0;
}

static void store_table(struct binaries *binaries, struct binary *binary)
{
	struct arena *arena = arena_create();
	struct unwind_rows rows = { 0 };
	if (!unwind_rows_read(arena, binary->elf, &rows))
		binaries_warn(binaries, binary,
			      "the unwind tables of '%s' are damaged, so stacks are cut there",
			      binary->name);
	else if (!(binary->levels = store_tree(binaries, binary->number, &rows)))
		binaries_warn(
			binaries, binary,
			"there is no room for the unwind table of '%s', so stacks are cut there",
			binary->name);
	arena_destroy(arena);
}

void binaries_prepare(struct binaries *binaries, struct binary *binary)
{
	if (binary->is_prepared || binaries->files_map < 0)
		return;
	binary->is_prepared = true;
	if (binary->elf && binaries->blocks_map >= 0)
		store_table(binaries, binary);
	struct file_entry entry = { binary->number, true, binary->levels };
	if (binary->number != FILE_VDSO)
		bpf_map_update_elem(binaries->files_map, &(uint64_t){ file_key(&binary->identity) },
				    &entry, BPF_ANY);
}

struct unwind_rule binaries_find_rule(struct binaries *binaries, const struct binary *binary,
				      uint32_t offset)
{
	struct unwind_block block;
	uint64_t number = 0;
	for (uint32_t level = binary->levels; level-- > 0;) {
		uint64_t key = block_key(binary->number, level, number);
		if (bpf_map_lookup_elem(binaries->blocks_map, &key, &block) < 0)
			break;
		uint64_t row = block_search(&block, offset);
		if (level == 0)
			return block.rules[row];
		number = number * BLOCK_ROWS + row;
	}
	return (struct unwind_rule){ .kind = RULE_NONE };
}
