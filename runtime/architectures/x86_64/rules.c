/* From a row of call frame information to a rule for x86-64. */
#include "runtime/unwind/cpu_rules.h"

#include <dwarf.h>

enum {
	DWARF_RBX = 3,
	DWARF_RBP = 6,
	DWARF_RETURN_ADDRESS = 16,
};

const unsigned native_elf_machine = EM_X86_64;
const uint64_t tracked_columns[TRACKED_COLUMNS] = { DWARF_RETURN_ADDRESS, DWARF_RBP, DWARF_RBX };

static struct unwind_rule make_rule(enum rule_kind kind, uint64_t dwarf_register, uint64_t offset)
{
	static const uint8_t first_eight[] = { UNWIND_RAX, UNWIND_RDX, UNWIND_RCX, UNWIND_RBX,
					       UNWIND_RSI, UNWIND_RDI, UNWIND_RBP, UNWIND_SP };
	if (dwarf_register >= 16 || (int64_t)offset != (int32_t)offset)
		return (struct unwind_rule){ .kind = RULE_NONE };
	uint8_t base = dwarf_register < 8 ? first_eight[dwarf_register] : dwarf_register - 8;
	return (struct unwind_rule){ .kind = kind, .base = base, .offset = (int32_t)offset };
}

static bool has_operations(const struct frame_state *state, const uint8_t *bytes, size_t size)
{
	return state->operation_size == size && memcmp(state->operations, bytes, size) == 0;
}

/* Knows the expressions that compilers and linkers write for the frame's end. */
static struct unwind_rule rule_of_end(const struct frame_state *state)
{
	static const uint8_t loaded[] = { DW_OP_deref, DW_OP_plus_uconst, 8 };
	if (!state->operation_size)
		return make_rule(RULE_REGISTER, state->base, state->offset);
	if (has_operations(state, loaded, 1))
		return make_rule(RULE_LOADED, state->base, state->offset);
	if (has_operations(state, loaded, sizeof(loaded)))
		return make_rule(RULE_LOADED_PLUS_8, state->base, state->offset);
	for (uint8_t threshold = 0; threshold < 16 && state->offset == 8; threshold++) {
		const uint8_t linkage[] = {
			DW_OP_breg16, 0,          DW_OP_lit15, DW_OP_and, DW_OP_lit0 + threshold,
			DW_OP_ge,     DW_OP_lit3, DW_OP_shl,   DW_OP_plus
		};
		if (has_operations(state, linkage, sizeof(linkage)))
			return make_rule(RULE_LINKAGE, state->base, threshold);
	}
	return (struct unwind_rule){ .kind = RULE_NONE };
}

static int8_t slot_of(struct column_state column)
{
	int64_t words = column.value / 8;
	if (column.place == COLUMN_UNCHANGED)
		return SLOT_UNCHANGED;
	bool fits = words && column.value % 8 == 0 && words >= SLOT_LOWEST && words <= INT8_MAX;
	return (int8_t)(column.place == COLUMN_SAVED && fits ? words : SLOT_LOST);
}

struct unwind_rule rule_of_state(const struct frame_state *state, bool is_signal)
{
	struct column_state address = state->columns[0], rbp = state->columns[1];
	struct unwind_rule rule = rule_of_end(state);
	if (address.place == COLUMN_UNDEFINED)
		return (struct unwind_rule){ .kind = RULE_OUTERMOST };
	if (is_signal && rule.kind == RULE_LOADED && rule.base == UNWIND_SP &&
	    rule.offset == SIGNAL_CONTEXT_OFFSET + UNWIND_SP * 8)
		return (struct unwind_rule){ .kind = RULE_SIGNAL, .offset = SIGNAL_CONTEXT_OFFSET };
	if (address.place == COLUMN_IN_REGISTER && rule.kind == RULE_REGISTER &&
	    rule.base == UNWIND_SP)
		return make_rule(RULE_RETURN_IN_BASE, (uint64_t)address.value,
				 (uint64_t)rule.offset);
	if (slot_of(address) != -1 || rule.kind == RULE_NONE)
		return (struct unwind_rule){ .kind = RULE_NONE };
	rule.rbp_slot = slot_of(rbp);
	if (rbp.place == COLUMN_AT_REGISTER && rbp.value == DWARF_RBP)
		rule.rbp_slot = SLOT_AT_RBP;
	rule.rbx_slot = slot_of(state->columns[2]);
	return rule;
}
