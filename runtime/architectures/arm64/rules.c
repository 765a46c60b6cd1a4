/* From a row of call frame information to a rule for arm64. */
#include "runtime/unwind/cpu_rules.h"

enum {
	DWARF_FRAME = 29,
	DWARF_LINK = 30,
	DWARF_SP = 31,
};

const unsigned native_elf_machine = EM_AARCH64;
const uint64_t tracked_columns[TRACKED_COLUMNS] = { DWARF_LINK, DWARF_FRAME, UINT64_MAX };

struct unwind_rule rule_of_state(const struct frame_state *state, bool is_signal)
{
	struct column_state link = state->columns[0], frame = state->columns[1];
	if (link.place == COLUMN_UNDEFINED)
		return (struct unwind_rule){ .kind = RULE_OUTERMOST };
	if (is_signal)
		return (struct unwind_rule){ .kind = RULE_SIGNAL, .offset = SIGNAL_CONTEXT_OFFSET };
	bool is_saved = link.place == COLUMN_SAVED && link.value < 0 && link.value % 8 == 0 &&
			link.value >= -8L * UINT16_MAX;
	if (state->operation_size || (state->base != DWARF_SP && state->base != DWARF_FRAME) ||
	    state->offset > INT32_MAX || (!is_saved && link.place != COLUMN_UNCHANGED))
		return (struct unwind_rule){ .kind = RULE_NONE };
	bool has_record = is_saved && frame.place == COLUMN_SAVED && frame.value == link.value - 8;
	return (struct unwind_rule){
		.offset = (int32_t)state->offset,
		.kind = state->base == DWARF_SP ? RULE_STACK : RULE_FRAME,
		.frame_place = has_record                        ? FRAME_IN_RECORD
			       : frame.place == COLUMN_UNCHANGED ? FRAME_UNCHANGED
								 : FRAME_LOST,
		.link_slot = is_saved ? (uint16_t)(-link.value / 8) : 0,
	};
}
