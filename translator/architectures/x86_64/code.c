/* The few x86-64 instructions and relocations that the translator looks for. */
#include "translator/architectures/machine_code.h"

enum {
	CALL = 0xe8,
	JUMP = 0xe9,
	SHORT_JUMP = 0xeb,
	FIRST_SHORT_BRANCH = 0x70,
	FIRST_BRANCH = 0x80, /* after ESCAPE */
	ESCAPE = 0x0f,
	INDIRECT = 0xff,
	LOAD_ADDRESS = 0x8d,
	WIDE_PREFIX = 0x48,
	RELATIVE_OPERAND = 0x05,
	JUMP_THROUGH_RELATIVE = 0x25,
	DISTANCE_SIZE = 4,
};

/* Follows the 32-bit distance at OFFSET, which ends its instruction.  0 if it is cut off. */
static uint64_t far_target(struct code code, uint64_t offset)
{
	int32_t distance;
	if (offset + DISTANCE_SIZE > code.size)
		return 0;
	memcpy(&distance, code.bytes + offset, DISTANCE_SIZE);
	return code.address + offset + DISTANCE_SIZE + distance;
}

/* 0 unless a jump could start at OFFSET. */
static uint64_t jump_target(struct code code, uint64_t offset)
{
	const uint8_t *bytes = code.bytes + offset;
	if (offset + 2 > code.size)
		return 0;
	if (bytes[0] == SHORT_JUMP || (bytes[0] & 0xf0) == FIRST_SHORT_BRANCH)
		return code.address + offset + 2 + (int8_t)bytes[1];
	if (bytes[0] == ESCAPE && (bytes[1] & 0xf0) == FIRST_BRANCH)
		return far_target(code, offset + 2);
	return bytes[0] == JUMP ? far_target(code, offset + 1) : 0;
}

struct address_list code_addresses_taken(struct arena *arena, struct code code)
{
	struct address_list addresses = { 0 };
	for (uint64_t offset = 0; offset + 3 + DISTANCE_SIZE <= code.size; offset++) {
		const uint8_t *bytes = code.bytes + offset;
		if ((bytes[0] & 0xfb) == WIDE_PREFIX && bytes[1] == LOAD_ADDRESS &&
		    (bytes[2] & 0xc7) == RELATIVE_OPERAND)
			VECTOR_PUSH(arena, addresses, far_target(code, offset + 3));
	}
	return addresses;
}

struct transfer_list code_direct_calls(struct arena *arena, struct code code)
{
	struct transfer_list calls = { 0 };
	for (uint64_t offset = 0; offset + 1 + DISTANCE_SIZE <= code.size; offset++)
		if (code.bytes[offset] == CALL)
			VECTOR_PUSH(arena, calls,
				    (struct transfer){ code.address + offset + 1 + DISTANCE_SIZE,
						       far_target(code, offset + 1) });
	return calls;
}

struct transfer_list code_linkage_entries(struct arena *arena, struct code table,
					  uint64_t entry_size)
{
	static const uint8_t landing[] = { 0xf3, 0x0f, 0x1e, 0xfa }, bounds_prefix = 0xf2;
	struct transfer_list entries = { 0 };
	entry_size = entry_size == 8 ? 8 : 16;
	for (uint64_t start = 0; start + entry_size <= table.size; start += entry_size) {
		uint64_t offset = start;
		if (memcmp(table.bytes + offset, landing, sizeof(landing)) == 0)
			offset += sizeof(landing);
		offset += table.bytes[offset] == bounds_prefix;
		if (table.bytes[offset] == INDIRECT &&
		    table.bytes[offset + 1] == JUMP_THROUGH_RELATIVE)
			VECTOR_PUSH(arena, entries,
				    (struct transfer){ table.address + start,
						       far_target(table, offset + 2) });
	}
	return entries;
}

bool code_may_jump_to(struct code code, uint64_t address)
{
	for (uint64_t offset = 0; offset < code.size; offset++)
		if (jump_target(code, offset) == address)
			return true;
	return false;
}

bool code_may_call(struct code code)
{
	enum {
		NEAR = 1 << 28
	};
	for (uint64_t offset = 0; offset + 1 < code.size; offset++) {
		const uint8_t *bytes = code.bytes + offset;
		unsigned operation = bytes[1] >> 3 & 7;
		if (bytes[0] == INDIRECT && (operation == 2 || operation == 4))
			return true;
		/* Only a jump can end a function in a tail call; a branch is seldom used so. */
		bool is_short = (bytes[0] & 0xf0) == FIRST_SHORT_BRANCH;
		uint64_t target = bytes[0] == CALL ? far_target(code, offset + 1)
				  : is_short       ? 0
						   : jump_target(code, offset);
		if (target && target - code.address + NEAR < 2 * NEAR &&
		    target - code.address >= code.size)
			return true;
	}
	return !code.size;
}

enum relocation_kind relocation_kind_of(unsigned type)
{
	switch (type) {
	case R_X86_64_GLOB_DAT:
		return RELOCATION_ADDRESS;
	case R_X86_64_JUMP_SLOT:
		return RELOCATION_CALL;
	case R_X86_64_TPOFF64:
		return RELOCATION_THREAD_OFFSET;
	case R_X86_64_DTPMOD64:
		return RELOCATION_THREAD_MODULE;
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
