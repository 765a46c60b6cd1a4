/* The x86-64 relocations that the translator looks for, and where thread-locals lie. */
#include "translator/architectures/machine_code.h"

enum relocation_kind relocation_kind_of(unsigned type, unsigned word_size)
{
	static const unsigned wide_types[] = {
		[R_386_32] = R_X86_64_64,
		[R_386_GLOB_DAT] = R_X86_64_GLOB_DAT,
		[R_386_JMP_SLOT] = R_X86_64_JUMP_SLOT,
		[R_386_RELATIVE] = R_X86_64_RELATIVE,
		[R_386_TLS_TPOFF] = R_X86_64_TPOFF64,
		[R_386_TLS_DTPMOD32] = R_X86_64_DTPMOD64,
		[R_386_IRELATIVE] = R_X86_64_IRELATIVE,
	};
	if (word_size == 4)
		type = type < ARRAY_LENGTH(wide_types) ? wide_types[type] : R_X86_64_NONE;
	switch (type) {
	case R_X86_64_GLOB_DAT:
		return RELOCATION_ADDRESS;
	case R_X86_64_JUMP_SLOT:
		return RELOCATION_CALL;
	case R_X86_64_64:
		return RELOCATION_POINTER;
	case R_X86_64_RELATIVE:
		return RELOCATION_OWN_ADDRESS;
	case R_X86_64_IRELATIVE:
		return RELOCATION_CHOSEN;
	case R_X86_64_TPOFF64:
		return RELOCATION_THREAD_OFFSET;
	case R_X86_64_DTPMOD64:
		return RELOCATION_THREAD_MODULE;
	case R_X86_64_TLSDESC:
		return RELOCATION_THREAD_DESCRIPTOR;
	default:
		return RELOCATION_OTHER;
	}
}

/* The block ends at the thread pointer, and keeps the alignment that it has in the file. */
int64_t program_thread_block_offset(const GElf_Phdr *segment)
{
	uint64_t alignment = segment->p_align ? segment->p_align : 1;
	uint64_t skew = segment->p_vaddr % alignment;
	return skew - round_up(segment->p_memsz + skew, alignment);
}
