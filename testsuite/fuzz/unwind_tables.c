/* A traced binary: its unwind tables, symbols and source lines. */
#include "runtime/symbols/source_lines.h"
#include "runtime/unwind/unwind_rows.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *why;
	struct arena *arena = arena_create();
	struct elf_file *file =
		elf_file_from_memory(arena, arena_copy(arena, data, size), size, "/fuzzed", &why);
	struct unwind_rows rows = { 0 };
	if (file && unwind_rows_read(arena, file, &rows)) {
		struct source_index *source =
			source_index_create(arena, elf_file_dwarf(file, &why), true);
		assert(rows.count && rows.items[0].start == 0);
		for (size_t index = 1; index < rows.count; index++) {
			assert(rows.items[index - 1].start < rows.items[index].start);
			elf_file_symbol_at(file, rows.items[index].start);
			source_index_find(source, rows.items[index].start);
		}
	}
	arena_destroy(arena);
	return 0;
}
