/* Running the programs in .eh_frame and .debug_frame.
 * libdw splits a section into entries.  Its own interpreter answers for one address at a time, and
 * starts over for each, which is too slow for a whole file. */
#include "common/base/table.h"
#include "runtime/unwind/unwind_rows.h"

#include <dwarf.h>

enum {
	DWARF_RBX = 3,
	DWARF_RBP = 6,
	DWARF_RETURN_ADDRESS = 16,
	MOST_REMEMBERED = 64,
};

/* Reading past the end gives zeros and sets `failed`. */
struct cursor {
	const uint8_t *at, *end;
	bool failed;
};

static const uint8_t *take_bytes(struct cursor *cursor, uint64_t size)
{
	if (cursor->failed || size > (uint64_t)(cursor->end - cursor->at)) {
		cursor->failed = true;
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

static uint64_t take_fixed(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;
	const uint8_t *bytes = take_bytes(cursor, size);
	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static uint64_t take_variable(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = take_fixed(cursor, 1);
		value |= (byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && byte & 0x40 && shift + 7 < 64)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
	cursor->failed = true;
	return 0;
}

static uint64_t take_unsigned(struct cursor *cursor)
{
	return take_variable(cursor, false);
}

static uint64_t take_signed(struct cursor *cursor)
{
	return take_variable(cursor, true);
}

static struct cursor take_block(struct cursor *cursor)
{
	uint64_t size = take_unsigned(cursor);
	const uint8_t *bytes = take_bytes(cursor, size);
	return (struct cursor){ .at = bytes, .end = bytes ? bytes + size : NULL, .failed = !bytes };
}

static uint64_t take_encoded(struct cursor *cursor, unsigned encoding)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return take_fixed(cursor, 8);
	case DW_EH_PE_udata4:
		return take_fixed(cursor, 4);
	case DW_EH_PE_sdata4:
		return (int32_t)take_fixed(cursor, 4);
	case DW_EH_PE_udata2:
		return take_fixed(cursor, 2);
	case DW_EH_PE_sdata2:
		return (int16_t)take_fixed(cursor, 2);
	case DW_EH_PE_uleb128:
		return take_unsigned(cursor);
	case DW_EH_PE_sleb128:
		return take_signed(cursor);
	default:
		cursor->failed = true;
		return 0;
	}
}

/* One row of DWARF's table, with only what a rule can say. */
struct frame_state {
	uint64_t base, offset;
	bool has_expression;
	struct unwind_rule expression;
	int8_t rbp_slot, rbx_slot;
	enum {
		RETURN_ELSEWHERE,
		RETURN_ON_STACK,
		RETURN_UNDEFINED,
		RETURN_IN_REGISTER
	} return_place;
	uint64_t return_register;
};

/* What the entries that share a CIE have in common. */
struct common_entry {
	uint64_t code_factor, data_factor;
	unsigned encoding;
	bool has_augmentation, is_signal;
	struct frame_state state;
};

struct machine {
	struct arena *arena;
	const struct frame_section *section;
	const struct common_entry *common;
	struct described_code *code; /* NULL while a CIE runs */
	struct cursor program;
	uint64_t position;
	struct frame_state state, remembered[MOST_REMEMBERED];
	unsigned remembered_count;
};

static uint64_t take_address(struct machine *machine)
{
	const struct frame_section *section = machine->section;
	unsigned encoding = machine->common->encoding;
	uint64_t here = section->address + (machine->program.at - (uint8_t *)section->data.d_buf);
	machine->program.failed |= (encoding & 0xf0) > DW_EH_PE_pcrel;
	return take_encoded(&machine->program, encoding) + (encoding & DW_EH_PE_pcrel ? here : 0);
}

static struct unwind_rule make_rule(enum rule_kind kind, uint64_t dwarf_register, uint64_t offset)
{
	static const uint8_t first_eight[] = { UNWIND_RAX, UNWIND_RDX, UNWIND_RCX, UNWIND_RBX,
					       UNWIND_RSI, UNWIND_RDI, UNWIND_RBP, UNWIND_RSP };
	if (dwarf_register >= 16 || (int64_t)offset != (int32_t)offset)
		return (struct unwind_rule){ .kind = RULE_NONE };
	uint8_t base = dwarf_register < 8 ? first_eight[dwarf_register] : dwarf_register - 8;
	return (struct unwind_rule){ .kind = kind, .base = base, .offset = (int32_t)offset };
}

static bool is_rest(struct cursor cursor, const uint8_t *bytes, size_t size)
{
	return !cursor.failed && (size_t)(cursor.end - cursor.at) == size &&
	       memcmp(cursor.at, bytes, size) == 0;
}

/* The expressions that compilers and linkers write for the frame's end. */
static struct unwind_rule rule_of_expression(struct cursor expression)
{
	static const uint8_t loaded[] = { DW_OP_deref, DW_OP_plus_uconst, 8 };
	uint64_t base = take_fixed(&expression, 1) - DW_OP_breg0;
	uint64_t offset = take_signed(&expression);
	if (is_rest(expression, loaded, 0))
		return make_rule(RULE_REGISTER, base, offset);
	if (is_rest(expression, loaded, 1))
		return make_rule(RULE_LOADED, base, offset);
	if (is_rest(expression, loaded, sizeof(loaded)))
		return make_rule(RULE_LOADED_PLUS_8, base, offset);
	for (uint8_t threshold = 0; threshold < 16 && offset == 8; threshold++) {
		const uint8_t linkage[] = {
			DW_OP_breg16, 0,          DW_OP_lit15, DW_OP_and, DW_OP_lit0 + threshold,
			DW_OP_ge,     DW_OP_lit3, DW_OP_shl,   DW_OP_plus
		};
		if (is_rest(expression, linkage, sizeof(linkage)))
			return make_rule(RULE_LINKAGE, base, threshold);
	}
	return (struct unwind_rule){ .kind = RULE_NONE };
}

static struct unwind_rule current_rule(const struct machine *machine)
{
	const struct frame_state *state = &machine->state;
	struct unwind_rule rule = state->has_expression
					  ? state->expression
					  : make_rule(RULE_REGISTER, state->base, state->offset);
	if (state->return_place == RETURN_UNDEFINED)
		return (struct unwind_rule){ .kind = RULE_OUTERMOST };
	if (machine->common->is_signal && rule.kind == RULE_LOADED && rule.base == UNWIND_RSP &&
	    rule.offset == SIGNAL_CONTEXT_OFFSET + UNWIND_RSP * 8)
		return (struct unwind_rule){ .kind = RULE_SIGNAL, .offset = SIGNAL_CONTEXT_OFFSET };
	if (state->return_place == RETURN_IN_REGISTER && rule.kind == RULE_REGISTER &&
	    rule.base == UNWIND_RSP)
		return make_rule(RULE_RETURN_IN_BASE, state->return_register, rule.offset);
	if (state->return_place != RETURN_ON_STACK || rule.kind == RULE_NONE)
		return (struct unwind_rule){ .kind = RULE_NONE };
	rule.rbp_slot = state->rbp_slot;
	rule.rbx_slot = state->rbx_slot;
	return rule;
}

/* Ends the current row. */
static void advance(struct machine *machine, uint64_t distance)
{
	struct described_code *code = machine->code;
	if (!code || machine->position >= code->size)
		return;
	unwind_rows_add(machine->arena, &code->rows, machine->position, current_rule(machine));
	machine->position = distance < code->size ? machine->position + distance : code->size;
}

static void set_slot(struct frame_state *state, uint64_t number, int8_t slot)
{
	if (number == DWARF_RBP)
		state->rbp_slot = slot;
	else if (number == DWARF_RBX)
		state->rbx_slot = slot;
	else if (number == DWARF_RETURN_ADDRESS)
		state->return_place = slot == -1 ? RETURN_ON_STACK : RETURN_ELSEWHERE;
}

static void set_saved(struct machine *machine, uint64_t number, uint64_t factored_offset)
{
	int64_t offset = (int64_t)(factored_offset * machine->common->data_factor);
	bool fits =
		offset && offset % 8 == 0 && offset / 8 >= SLOT_LOWEST && offset / 8 <= INT8_MAX;
	set_slot(&machine->state, number, fits ? offset / 8 : SLOT_LOST);
}

static void restore(struct machine *machine, uint64_t number)
{
	const struct frame_state *initial = &machine->common->state;
	if (number == DWARF_RETURN_ADDRESS) {
		machine->state.return_place = initial->return_place;
		machine->state.return_register = initial->return_register;
	} else {
		set_slot(&machine->state, number,
			 number == DWARF_RBP ? initial->rbp_slot : initial->rbx_slot);
	}
}

/* The instructions whose first operand is the register that they give a rule. */
static void run_register_rule(struct machine *machine, unsigned operation)
{
	static const uint8_t at_rbp[] = { DW_OP_breg6, 0 };
	struct cursor *program = &machine->program;
	struct frame_state *state = &machine->state;
	uint64_t number = take_unsigned(program);
	set_slot(state, number, SLOT_LOST);
	switch (operation) {
	case DW_CFA_offset_extended:
		set_saved(machine, number, take_unsigned(program));
		break;
	case DW_CFA_offset_extended_sf:
		set_saved(machine, number, take_signed(program));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		set_saved(machine, number, -take_unsigned(program));
		break;
	case DW_CFA_restore_extended:
		restore(machine, number);
		break;
	case DW_CFA_same_value:
		set_slot(state, number, SLOT_UNCHANGED);
		break;
	case DW_CFA_undefined:
		if (number == DWARF_RETURN_ADDRESS)
			state->return_place = RETURN_UNDEFINED;
		break;
	case DW_CFA_register: {
		uint64_t holder = take_unsigned(program);
		if (number == DWARF_RETURN_ADDRESS) {
			state->return_place = RETURN_IN_REGISTER;
			state->return_register = holder;
		}
		break;
	}
	case DW_CFA_expression:
		if (is_rest(take_block(program), at_rbp, sizeof(at_rbp)) && number == DWARF_RBP)
			state->rbp_slot = SLOT_AT_RBP;
		break;
	case DW_CFA_val_expression:
		take_block(program);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		take_unsigned(program);
		break;
	default:
		program->failed = true;
	}
}

static void run_extended(struct machine *machine, unsigned operation)
{
	struct cursor *program = &machine->program;
	struct frame_state *state = &machine->state;
	switch (operation) {
	case DW_CFA_nop:
		break;
	case DW_CFA_GNU_args_size:
		take_unsigned(program);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(machine, take_fixed(program, 1 << (operation - DW_CFA_advance_loc1)) *
					 machine->common->code_factor);
		break;
	case DW_CFA_set_loc: {
		uint64_t address = take_address(machine);
		if (machine->code)
			advance(machine, address - machine->code->address - machine->position);
		break;
	}
	case DW_CFA_remember_state:
		program->failed |= machine->remembered_count == MOST_REMEMBERED;
		if (!program->failed)
			machine->remembered[machine->remembered_count++] = *state;
		break;
	case DW_CFA_restore_state:
		program->failed |= !machine->remembered_count;
		if (!program->failed)
			*state = machine->remembered[--machine->remembered_count];
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		state->has_expression = false;
		state->base = take_unsigned(program);
		if (operation == DW_CFA_def_cfa)
			state->offset = take_unsigned(program);
		else if (operation == DW_CFA_def_cfa_sf)
			state->offset = take_signed(program) * machine->common->data_factor;
		break;
	case DW_CFA_def_cfa_offset:
		state->offset = take_unsigned(program);
		break;
	case DW_CFA_def_cfa_offset_sf:
		state->offset = take_signed(program) * machine->common->data_factor;
		break;
	case DW_CFA_def_cfa_expression:
		state->has_expression = true;
		state->expression = rule_of_expression(take_block(program));
		break;
	default:
		run_register_rule(machine, operation);
	}
}

static bool run_program(struct machine *machine)
{
	struct cursor *program = &machine->program;
	machine->state = machine->common->state;
	machine->position = machine->remembered_count = 0;
	while (!program->failed && program->at < program->end) {
		unsigned operation = *program->at++, operand = operation & 0x3f;
		if (operation >= DW_CFA_restore)
			restore(machine, operand);
		else if (operation >= DW_CFA_offset)
			set_saved(machine, operand, take_unsigned(program));
		else if (operation >= DW_CFA_advance_loc)
			advance(machine, operand * machine->common->code_factor);
		else
			run_extended(machine, operation);
	}
	advance(machine, UINT64_MAX);
	return !program->failed;
}

static bool read_augmentation(const Dwarf_CIE *entry, struct common_entry *common)
{
	common->has_augmentation = entry->augmentation[0] == 'z';
	if (!common->has_augmentation)
		return true;
	struct cursor data = { .at = entry->augmentation_data,
			       .end = entry->augmentation_data + entry->augmentation_data_size };
	for (const char *letter = entry->augmentation + 1; *letter; letter++)
		if (*letter == 'R')
			common->encoding = take_fixed(&data, 1);
		else if (*letter == 'P')
			take_encoded(&data, take_fixed(&data, 1));
		else if (*letter == 'L')
			take_fixed(&data, 1);
		else if (*letter == 'S')
			common->is_signal = true;
	return !data.failed;
}

static const struct common_entry *read_common_entry(struct machine *machine, const Dwarf_CIE *entry)
{
	struct common_entry *common = ARENA_NEW(machine->arena, struct common_entry);
	common->code_factor = entry->code_alignment_factor;
	common->data_factor = entry->data_alignment_factor;
	machine->common = common;
	machine->code = NULL;
	machine->program = (struct cursor){ .at = entry->initial_instructions,
					    .end = entry->initial_instructions_end };
	if (!read_augmentation(entry, common) || !run_program(machine))
		return NULL;
	common->state = machine->state;
	return common;
}

static bool read_code_entry(struct machine *machine, const Dwarf_FDE *entry,
			    struct described_code_list *list)
{
	struct described_code code = { 0 };
	machine->code = &code;
	machine->program = (struct cursor){ .at = entry->start, .end = entry->end };
	code.address = take_address(machine);
	code.size = take_encoded(&machine->program, machine->common->encoding);
	if (machine->common->has_augmentation)
		take_block(&machine->program);
	bool is_sound = code.size <= UINT32_MAX && run_program(machine);
	if (is_sound && code.size)
		VECTOR_PUSH(machine->arena, *list, code);
	machine->code = NULL;
	return is_sound;
}

/* Reads the common entries into COMMONS or, given LIST, the others. */
static bool read_entries(struct machine *machine, struct frame_section *section,
			 struct table *commons, struct described_code_list *list)
{
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next;; offset = next) {
		int outcome = dwarf_next_cfi(section->elf_identity, &section->data,
					     section->is_eh_frame, offset, &next, &entry);
		if (outcome != 0 || next <= offset)
			return outcome == 1;
		if (dwarf_cfi_cie_p(&entry) && !list) {
			const struct common_entry *common = read_common_entry(machine, &entry.cie);
			if (!common)
				return false;
			*table_insert(machine->arena, commons, &offset, sizeof(offset)) =
				(void *)common;
		} else if (!dwarf_cfi_cie_p(&entry) && list) {
			machine->common =
				table_find(commons, &entry.fde.CIE_pointer, sizeof(offset));
			if (!machine->common || !read_code_entry(machine, &entry.fde, list))
				return false;
		}
	}
}

bool call_frames_read(struct arena *arena, struct frame_section *section,
		      struct described_code_list *list)
{
	struct machine machine = { .arena = arena, .section = section };
	struct table commons = { 0 };
	return read_entries(&machine, section, &commons, NULL) &&
	       read_entries(&machine, section, &commons, list);
}
