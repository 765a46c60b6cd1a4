/* Putting a binary's names into the kernel, for a script that decides on them there.  Each row is
 * what names.c says of its first address; common/routines/stacks/name_table.h has the form. */
#include "common/routines/stacks/name_table.h"
#include "runtime/symbols/names.h"

#include <stdlib.h>

enum {
	RECORD_HEADER_SIZE = offsetof(struct name_record, text),
};

struct tabulation {
	struct binaries *binaries;
	struct binary *binary;
	struct arena *arena;
	struct file_names *header;
	struct source_index *source;
	struct table records; /* from a record's bytes to its place */
	char block[UNWIND_BLOCK_SIZE];
	uint32_t block_number, block_used;
	bool has_failed;
};

static void store_records(struct tabulation *tabulation)
{
	tabulation->has_failed |=
		!binaries_store_block(tabulation->binaries, tabulation->binary, NAME_RECORDS_LEVEL,
				      tabulation->block_number++, tabulation->block);
	tabulation->block_used = 0;
}

/* Returns its place.  TEXT is harmless already. */
static uint32_t add_record(struct tabulation *tabulation, const struct buffer *text, uint64_t size,
			   enum name_use use)
{
	struct name_record record;
	size_t length = at_most(text->length, LONGEST_RECORD_TEXT);
	record.size = (uint32_t)size;
	record.use = use;
	*(char *)mempcpy(record.text, buffer_text(text), length) = 0;
	size_t whole = RECORD_HEADER_SIZE + length + 1;
	void **known = table_insert(tabulation->arena, &tabulation->records, &record, whole);
	if (!*known) {
		if (tabulation->block_used + whole > UNWIND_BLOCK_SIZE)
			store_records(tabulation);
		uint32_t place =
			tabulation->block_number << RECORD_OFFSET_BITS | tabulation->block_used;
		memcpy(tabulation->block + tabulation->block_used, &record, whole);
		tabulation->block_used += whole;
		*known = arena_copy(tabulation->arena, &place, sizeof(place));
	}
	return *(uint32_t *)*known;
}

static struct name_row symbol_row(struct tabulation *tabulation, uint64_t address,
				  struct buffer *text)
{
	struct elf_file *file = tabulation->binary->elf;
	struct frame_name name = { .linked = address };
	enum name_use use = NAME_OF_SYMBOL;
	const struct elf_symbol *symbol = elf_file_symbol_at(file, address);
	if (symbol)
		name_by_symbol(tabulation->arena, symbol, &name);
	while (!name.symbol && use < NAME_IF_RETURN)
		name_unnamed_code(file, ++use == NAME_IF_RETURN, &name);
	if (!name.symbol)
		return (struct name_row){ 0 };
	append_harmless(text, name.symbol, false);
	return (struct name_row){ add_record(tabulation, text, name.size, use),
				  (uint32_t)(address - name.offset - tabulation->header->start) };
}

static struct name_row source_row(struct tabulation *tabulation, enum name_table table,
				  uint64_t address, struct buffer *text)
{
	const struct source_places *places = source_index_find(tabulation->source, address);
	if (table == NAME_TABLE_INLINED)
		append_inlined_calls(text, places);
	else if (places->items[0].file)
		append_harmless(text, places->items[0].file, false);
	if (!text->length)
		return (struct name_row){ 0 };
	return (struct name_row){ add_record(tabulation, text, 0, NAME_OF_SYMBOL),
				  table == NAME_TABLE_LINES ? places->items[0].line : 0 };
}

static void list_symbol_bounds(struct arena *arena, struct elf_file *file,
			       struct address_list *bounds)
{
	VECTOR_EACH (symbol, *elf_file_symbols(file)) {
		VECTOR_PUSH(arena, *bounds, symbol->address);
		VECTOR_PUSH(arena, *bounds, symbol->address + (symbol->size ? symbol->size : 1));
	}
	list_unnamed_code(arena, file, bounds);
}

static int compare_addresses(const void *one, const void *other)
{
	uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;
	return COMPARE(left, right);
}

static void store_table(struct tabulation *tabulation, enum name_table table)
{
	struct arena *arena = tabulation->arena;
	struct elf_file *file = tabulation->binary->elf;
	struct address_list bounds = { 0 };
	VECTOR_PUSH(arena, bounds, tabulation->header->start);
	if (table != NAME_TABLE_SYMBOLS)
		tabulation->source = source_index_of_file(arena, file, table == NAME_TABLE_LINES);
	if (table == NAME_TABLE_SYMBOLS)
		list_symbol_bounds(arena, file, &bounds);
	else
		source_index_list_bounds(tabulation->source, &bounds);
	VECTOR_SORT(bounds, compare_addresses);

	struct unwind_rows rows = { 0 };
	struct buffer text = { 0 };
	VECTOR_EACH (address, bounds) {
		uint64_t start = *address - tabulation->header->start;
		if (start >= UINT32_MAX || (address > bounds.items && address[-1] == *address))
			continue;
		buffer_truncate(&text, 0);
		struct name_row row = table == NAME_TABLE_SYMBOLS
					      ? symbol_row(tabulation, *address, &text)
					      : source_row(tabulation, table, *address, &text);
		struct unwind_rule as_rule;
		memcpy(&as_rule, &row, sizeof(row));
		unwind_rows_add(arena, &rows, start, as_rule);
	}
	buffer_release(&text);
	tabulation->header->levels[table] = binaries_store_tree(
		tabulation->binaries, tabulation->binary, NAME_TREE_LEVEL(table, 0), &rows);
	tabulation->has_failed |= !tabulation->header->levels[table];
}

static void describe_file(const struct binary *binary, struct file_names *header)
{
	for (size_t index = 0; index + 1 < sizeof(header->path) && binary->name[index]; index++) {
		header->path[index] = harmless_byte(binary->name[index]);
		if (binary->name[index] == '/')
			header->base_name = index + 1;
	}
	header->file_size = binary->identity.size;
	if (!binary->elf)
		return;
	measure_module(binary->elf, &header->start, &header->size);
	VECTOR_EACH (segment, binary->elf->segments)
		if (segment->p_type == PT_LOAD && header->segment_count < MOST_NAMED_SEGMENTS)
			header->segments[header->segment_count++] =
				(struct named_segment){ segment->p_offset, segment->p_filesz,
							segment->p_memsz, segment->p_vaddr };
}

void binaries_store_names(struct binaries *binaries, struct binary *binary)
{
	/* Without its header, a decision on one of the file's names is counted. */
	if (!binary->name || (!binary->elf && binary->failure))
		return;
	struct arena *arena = arena_create();
	struct tabulation tabulation = { binaries, binary, arena,
					 arena_array(arena, 1, UNWIND_BLOCK_SIZE),
					 .block_used = RECORD_HEADER_SIZE };
	describe_file(binary, tabulation.header);
	for (enum name_table table = 0; table < NAME_TABLE_COUNT; table++)
		if (tabulation.header->segment_count && binaries->name_tables >> table & 1)
			store_table(&tabulation, table);
	store_records(&tabulation);
	if (tabulation.has_failed ||
	    !binaries_store_block(binaries, binary, NAME_HEADER_LEVEL, 0, tabulation.header))
		binaries_warn(binaries, binary, "there is no room for the names of '%s'",
			      binary->name);
	arena_destroy(arena);
}
