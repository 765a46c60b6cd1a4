/* Go's frames on arm64.  The return address is at the bottom of each, above the caller's x29. */
#include "runtime/unwind/cpu_rules.h"

struct unwind_rule go_frame_rule(int32_t size)
{
	if (size < 0 || size / 8 > UINT16_MAX)
		return (struct unwind_rule){ .kind = RULE_NONE };
	return (struct unwind_rule){ .offset = size,
				     .kind = RULE_STACK,
				     .frame_place = size ? FRAME_IN_RECORD : FRAME_UNCHANGED,
				     .link_slot = size / 8 };
}

/* Its record is at the top of its frame. */
struct unwind_rule go_c_frame_rule(int32_t size)
{
	struct unwind_rule rule = go_frame_rule(size);
	rule.link_slot = size != 0;
	return rule;
}

/* Returns the offset in the first load or store of a word that is otherwise INSTRUCTION, or 0. */
static uint32_t find_offset(struct code code, uint32_t instruction)
{
	const uint32_t offset_field = 0xfff << 10;
	for (size_t at = 0; at + sizeof(instruction) <= code.size; at += sizeof(instruction)) {
		uint32_t word;
		memcpy(&word, code.bytes + at, sizeof(word));
		if ((word & ~offset_field) == instruction)
			return (word & offset_field) >> 10 << 3;
	}
	return 0;
}

bool go_layout_of(struct go_switches code, struct go_layout *layout)
{
	const uint32_t load_x6_from_x4 = 0xf9400086, store_x3_in_x28 = 0xf9000383;
	*layout = (struct go_layout){ .goroutine = find_offset(code.system, load_x6_from_x4),
				      .link = find_offset(code.growth, store_x3_in_x28),
				      .depth = 8,
				      .outer = 16 };
	return layout->goroutine && layout->link;
}
