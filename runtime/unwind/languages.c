#include "runtime/unwind/languages.h"

const GElf_Phdr *code_segment(const struct elf_file *file, uint64_t address)
{
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    (!address || address - segment->p_vaddr < segment->p_filesz))
			return segment;
	return NULL;
}

void describe_language(struct language_file *file)
{
	if (elf_file_word_size(file->elf) == sizeof(uint64_t) && !describe_python(file) &&
	    !describe_hotspot(file))
		describe_go(file);
}
