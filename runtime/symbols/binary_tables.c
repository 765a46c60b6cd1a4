/* Putting a binary's unwind table into the kernel, and reading it back. */
#include "runtime/kernel/elements.h"
#include "runtime/symbols/binaries.h"
#include "runtime/unwind/languages.h"

#include <errno.h>

enum {
	MOST_STORE_ATTEMPTS = 100
};

bool binaries_store_block(struct binaries *binaries, struct binary *binary, unsigned level,
			  uint64_t number, const void *block)
{
	uint64_t key = block_key(binary->number, level, number);
	/* The kernel refills its stock of elements only after it has run out. */
	int error = -ENOMEM;
	for (int attempt = 0; error == -ENOMEM && attempt < MOST_STORE_ATTEMPTS; attempt++)
		error = map_update(binaries->blocks_map, &key, block);
	if (error)
		return false;
	VECTOR_PUSH(binary->arena, binary->block_keys, key);
	binaries->block_count++;
	binaries->size += UNWIND_BLOCK_SIZE;
	binary->size += UNWIND_BLOCK_SIZE;
	return true;
}

static struct unwind_block fill_block(const struct unwind_row *rows, size_t count)
{
	struct unwind_block block = { 0 };
	for (size_t index = 0; index < BLOCK_ROWS; index++) {
		block.starts[index] = index < count ? rows[index].start : UINT32_MAX;
		if (index < count)
			block.rules[index] = rows[index].rule;
	}
	return block;
}

uint32_t binaries_store_tree(struct binaries *binaries, struct binary *binary, unsigned first_level,
			     struct unwind_rows *rows)
{
	size_t needed = rows->count / (BLOCK_ROWS - 1) + MOST_LEVELS;
	if (binaries->block_count + needed > UNWIND_MOST_BLOCKS)
		return 0;
	for (uint32_t level = 0; level < MOST_LEVELS; level++) {
		size_t blocks = 0;
		for (size_t first = 0; first < rows->count; first += BLOCK_ROWS, blocks++) {
			struct unwind_block block =
				fill_block(rows->items + first, rows->count - first);
			if (!binaries_store_block(binaries, binary, first_level + level, blocks,
						  &block))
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

static void store_language(struct binaries *binaries, struct binary *binary, struct arena *arena,
			   struct unwind_rows *rows)
{
	struct language_file file = { binary->elf, rows, arena_array(arena, 1, UNWIND_BLOCK_SIZE),
				      NULL };
	describe_language(&file);
	if (file.table->language)
		binaries_store_block(binaries, binary, LANGUAGE_LEVEL, 0, file.table);
	if (file.unknown)
		binaries_warn(binaries, binary, "'%s' is %s, so its stacks have native frames only",
			      binary->name, file.unknown);
}

static void store_table(struct binaries *binaries, struct binary *binary)
{
	struct arena *arena = arena_create();
	struct unwind_rows rows = { 0 };
	if (unwind_rows_read(arena, binary->elf, &rows)) {
		store_language(binaries, binary, arena, &rows);
		binary->levels = binaries_store_tree(binaries, binary, 0, &rows);
	} else {
		binaries_warn(binaries, binary,
			      "the unwind tables of '%s' are damaged, so stacks are cut there",
			      binary->name);
	}
	if (!binary->levels)
		binaries_warn(
			binaries, binary,
			"there is no room for the unwind table of '%s', so stacks are cut there",
			binary->name);
	arena_destroy(arena);
}

void binaries_prepare(struct binaries *binaries, struct binary *binary)
{
	if ((binary->is_prepared && !binary->is_withdrawn) || binaries->files_map < 0)
		return;
	if (!binary->is_prepared && binary->elf && binaries->blocks_map >= 0)
		store_table(binaries, binary);
	if (!binary->is_prepared && binaries->name_tables)
		binaries_store_names(binaries, binary);
	binary->is_prepared = true;
	binary->is_withdrawn = false;
	struct file_entry entry = { binary->number, true, binary->levels };
	if (binary->number != FILE_VDSO)
		map_update(binaries->files_map, &(uint64_t){ file_key(&binary->identity) }, &entry);
}

struct unwind_rule binaries_find_rule(struct binaries *binaries, const struct binary *binary,
				      uint32_t offset)
{
	struct unwind_block block;
	uint64_t number = 0;
	for (uint32_t level = binary->levels; level-- > 0;) {
		uint64_t key = block_key(binary->number, level, number);
		if (map_lookup(binaries->blocks_map, &key, &block) < 0)
			break;
		uint64_t row = block_search(&block, offset);
		if (level == 0)
			return block.rules[row];
		number = number * BLOCK_ROWS + row;
	}
	return (struct unwind_rule){ .kind = RULE_NONE };
}
