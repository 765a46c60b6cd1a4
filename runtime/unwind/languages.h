/* languages.h - the files that run Python, Java or Go. */
#ifndef BPFTAP_LANGUAGES_H
#define BPFTAP_LANGUAGES_H
#include "common/routines/stacks/language_table.h"
#include "runtime/unwind/unwind_rows.h"

struct language_file {
	struct elf_file *elf;
	struct unwind_rows *rows; /* complete; they may be given duties */
	struct language_table *table;
	const char *unknown; /* what it runs, if that is of a version which cannot be followed */
};

/* Fills in `table` or `unknown`, if the file is a language's. */
void describe_language(struct language_file *file);

/* The rest is between the files that implement it.  Each returns whether the file is its own. */
bool describe_python(struct language_file *file);
bool describe_hotspot(struct language_file *file);
bool describe_go(struct language_file *file);

/* The segment of code that holds ADDRESS, or for 0 the first; NULL if there is none. */
const GElf_Phdr *code_segment(const struct elf_file *file, uint64_t address);

/* ADDRESS as a language's table has it. */
static inline uint64_t mapped_like(const GElf_Phdr *code, uint64_t address)
{
	return address - code->p_vaddr + code->p_offset;
}

/* Appends what Go's table says of its functions.  False if FILE has none. */
bool go_frames_read(struct arena *arena, struct elf_file *file, struct described_code_list *list);
#endif
