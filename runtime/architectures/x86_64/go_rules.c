/* Go's frames on x86-64. */
#include "runtime/unwind/cpu_rules.h"

struct unwind_rule go_frame_rule(int32_t size)
{
	if (size < 0 || size > INT32_MAX - 8)
		return (struct unwind_rule){ .kind = RULE_NONE };
	return (struct unwind_rule){ .offset = size + 8,
				     .kind = RULE_REGISTER,
				     .base = UNWIND_SP,
				     .rbp_slot = size ? -2 : SLOT_UNCHANGED,
				     .rbx_slot = SLOT_LOST };
}

struct unwind_rule go_c_frame_rule(int32_t size)
{
	return go_frame_rule(size);
}

/* Sets *OPERAND to the SIZE bytes after the first instruction that starts with OPCODE. */
static bool find_operand(struct code code, const char *opcode, void *operand, size_t size)
{
	const uint8_t *found = memmem(code.bytes, code.size, opcode, strlen(opcode));
	if (!found || (size_t)(code.bytes + code.size - found) < strlen(opcode) + size)
		return false;
	memcpy(operand, found + strlen(opcode), size);
	return true;
}

bool go_layout_of(struct go_switches code, struct go_layout *layout)
{
	static const char load_local[] = "\x64\x48\x8b\x04\x25", set_rcx[] = "\x48\xc7\xc1";
	static const char compare_with_member[] = "\x48\x3b\x83";
	static const char subtract_slot[] = "\x48\x2b\x74\x24", subtract_top[] = "\x48\x2b\x34\x24";
	bool is_known = (find_operand(code.system, load_local, &layout->current, 4) ||
			 find_operand(code.system, set_rcx, &layout->current, 4)) &&
			find_operand(code.system, compare_with_member, &layout->goroutine, 4) &&
			(find_operand(code.foreign, subtract_slot, &layout->depth, 1) ||
			 find_operand(code.foreign, subtract_top, &layout->depth, 0));
	layout->caller = layout->depth + 8;
	return is_known;
}
