/* The arm64 relocations that the translator looks for, and where thread-locals lie. */
#include "translator/architectures/machine_code.h"

enum {
	THREAD_HEADER_SIZE = 16
};

enum relocation_kind relocation_kind_of(unsigned type, unsigned word_size)
{
	(void)word_size;
	switch (type) {
	case R_AARCH64_GLOB_DAT:
		return RELOCATION_ADDRESS;
	case R_AARCH64_JUMP_SLOT:
		return RELOCATION_CALL;
	case R_AARCH64_ABS64:
		return RELOCATION_POINTER;
	case R_AARCH64_RELATIVE:
		return RELOCATION_OWN_ADDRESS;
	case R_AARCH64_IRELATIVE:
		return RELOCATION_CHOSEN;
	case R_AARCH64_TLS_TPREL:
		return RELOCATION_THREAD_OFFSET;
	case R_AARCH64_TLS_DTPMOD:
		return RELOCATION_THREAD_MODULE;
	case R_AARCH64_TLSDESC:
		return RELOCATION_THREAD_DESCRIPTOR;
	default:
		return RELOCATION_OTHER;
	}
}

/* The block follows a header at the thread pointer, with the alignment that it has in the file. */
int64_t program_thread_block_offset(const GElf_Phdr *segment)
{
	uint64_t alignment = segment->p_align ? segment->p_align : 1;
	return (int64_t)(THREAD_HEADER_SIZE + (segment->p_vaddr - THREAD_HEADER_SIZE) % alignment);
}
