/* instruction_starts FILE: prints where each instruction of FILE's .text starts, for
 * process/breakpoints.sh to compare with a disassembler. */
#include "translator/architectures/machine_code.h"

#include <inttypes.h>

int main(int count, char **arguments)
{
	struct arena *arena = arena_create();
	const char *why;
	GElf_Shdr text;
	struct elf_file *file = count == 2 ? elf_file_open(arena, "", arguments[1], &why) : NULL;
	if (!file || !elf_file_section(file, ".text", &text))
		return 1;
	struct code code = elf_file_code(file, text.sh_addr, text.sh_size);
	for (uint64_t offset = 0, size; (size = instruction_at(code, offset).size); offset += size)
		printf("%" PRIx64 "\n", code.address + offset);
	arena_destroy(arena);
	return 0;
}
