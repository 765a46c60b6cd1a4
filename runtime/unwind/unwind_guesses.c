/* Rules for code without call frame information, where its instructions leave little doubt. */
#include "runtime/unwind/cpu_rules.h"

enum {
	/* Every program has such a gap, from the start files, and sorting its symbols takes time.
	 */
	USUAL_GAP = 224,
};

/* The first symbol at or after ADDRESS. */
static const struct elf_symbol *first_from(const struct elf_symbol_list *symbols, uint64_t address)
{
	size_t low = COUNT_BEFORE(index, symbols->count, symbols->items[index].address < address);
	return low < symbols->count ? &symbols->items[low] : NULL;
}

void unwind_rows_guess(struct arena *arena, struct elf_file *file, uint64_t start, uint64_t end,
		       struct unwind_rows *rows)
{
	struct gap gap = { arena, rows, (const uint8_t *)elf_rawfile(file->elf, NULL), start, end };
	if (guess_whole_gap(&gap))
		return;
	unwind_rows_add(arena, rows, start, (struct unwind_rule){ .kind = RULE_NONE });
	uint64_t address = 0;
	const struct elf_symbol *next = NULL;
	if (end - start > USUAL_GAP && elf_file_address_of(file, start, &address))
		next = first_from(elf_file_symbols(file), address);
	for (; gap.at < end; gap.at++, address++) {
		if (next && next->address == address) {
			/* The cold part of a function is jumped to, not called. */
			if (strstr(next->name, ".cold"))
				unwind_rows_add(arena, rows, gap.at,
						(struct unwind_rule){ .kind = RULE_NONE });
			else if (next->type != STT_OBJECT && next->type != STT_TLS)
				guess_function_start(&gap, next->size);
			next = first_from(elf_file_symbols(file), address + 1);
		}
		guess_sequence(&gap);
	}
	while (VECTOR_LAST(*rows).start > end)
		rows->count--;
}
