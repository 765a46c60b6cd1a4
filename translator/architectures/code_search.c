/* Searching a run of instructions, on any architecture. */
#include "translator/architectures/machine_code.h"

/* A byte that starts no instruction is passed over. */
#define EACH_INSTRUCTION(each, offset, code)                                                     \
	uint64_t offset = 0;                                                                     \
	for (struct instruction each; each = instruction_at(code, offset), offset < (code).size; \
	     offset += each.size ? each.size : 1)

struct address_list code_addresses_taken(struct arena *arena, struct code code)
{
	struct address_list addresses = { 0 };
	EACH_INSTRUCTION (each, offset, code)
		if (each.relative_address)
			VECTOR_PUSH(arena, addresses, each.relative_address);
	return addresses;
}

struct transfer_list code_direct_calls(struct arena *arena, struct code code)
{
	struct transfer_list calls = { 0 };
	EACH_INSTRUCTION (each, offset, code)
		if (each.call_target)
			VECTOR_PUSH(arena, calls,
				    (struct transfer){ code.address + offset + each.size,
						       each.call_target });
	return calls;
}

struct transfer_list code_linkage_entries(struct arena *arena, struct code table,
					  uint64_t entry_size)
{
	struct transfer_list entries = { 0 };
	entry_size = entry_size == 8 ? 8 : 16;
	for (uint64_t start = 0; start + entry_size <= table.size; start += entry_size) {
		uint64_t slot = linkage_slot_at(table, start);
		if (slot)
			VECTOR_PUSH(arena, entries,
				    (struct transfer){ table.address + start, slot });
	}
	return entries;
}

bool code_may_jump_to(struct code code, uint64_t address)
{
	EACH_INSTRUCTION (each, offset, code)
		if (each.jump_target == address)
			return true;
	return false;
}
