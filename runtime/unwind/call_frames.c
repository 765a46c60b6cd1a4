/* Running the programs in .eh_frame and .debug_frame.
 * libdw splits a section into entries.  Its own interpreter answers for one address at a time, and
 * starts over for each, which is too slow for a whole file. */
#include "common/base/table.h"
#include "runtime/unwind/cpu_rules.h"

#include <dwarf.h>

enum {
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

/* Ends the current row. */
static void advance(struct machine *machine, uint64_t distance)
{
	struct described_code *code = machine->code;
	if (!code || machine->position >= code->size)
		return;
	unwind_rows_add(machine->arena, &code->rows, machine->position,
			rule_of_state(&machine->state, machine->common->is_signal));
	machine->position = distance < code->size ? machine->position + distance : code->size;
}

static void set_column(struct machine *machine, uint64_t number, struct column_state column)
{
	for (size_t index = 0; index < TRACKED_COLUMNS; index++)
		if (tracked_columns[index] == number)
			machine->state.columns[index] = column;
}

static void set_saved(struct machine *machine, uint64_t number, uint64_t factored_offset)
{
	set_column(machine, number,
		   (struct column_state){ COLUMN_SAVED, (int64_t)(factored_offset *
								  machine->common->data_factor) });
}

static void restore(struct machine *machine, uint64_t number)
{
	for (size_t index = 0; index < TRACKED_COLUMNS; index++)
		if (tracked_columns[index] == number)
			machine->state.columns[index] = machine->common->state.columns[index];
}

static struct column_state column_of_expression(struct cursor expression)
{
	int64_t base = (int64_t)take_fixed(&expression, 1) - DW_OP_breg0;
	bool is_plain =
		!take_signed(&expression) && !expression.failed && expression.at == expression.end;
	return (struct column_state){ is_plain ? COLUMN_AT_REGISTER : COLUMN_ELSEWHERE, base };
}

/* Compilers and linkers start every such expression with a register and an offset. */
static void set_frame_expression(struct frame_state *state, struct cursor expression)
{
	state->base = take_fixed(&expression, 1) - DW_OP_breg0;
	state->offset = take_signed(&expression);
	state->operations = expression.at;
	state->operation_size = expression.failed ? 0 : (size_t)(expression.end - expression.at);
	if (expression.failed)
		state->base = UINT64_MAX;
}

/* The instructions whose first operand is the register that they give a rule. */
static void run_register_rule(struct machine *machine, unsigned operation)
{
	struct cursor *program = &machine->program;
	uint64_t number = take_unsigned(program);
	set_column(machine, number, (struct column_state){ .place = COLUMN_ELSEWHERE });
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
		set_column(machine, number, (struct column_state){ .place = COLUMN_UNCHANGED });
		break;
	case DW_CFA_undefined:
		set_column(machine, number, (struct column_state){ .place = COLUMN_UNDEFINED });
		break;
	case DW_CFA_register:
		set_column(machine, number,
			   (struct column_state){ COLUMN_IN_REGISTER,
						  (int64_t)take_unsigned(program) });
		break;
	case DW_CFA_expression:
		set_column(machine, number, column_of_expression(take_block(program)));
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
	case DW_CFA_AARCH64_negate_ra_state: /* a step strips any signature */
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
		state->operation_size = 0;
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
		set_frame_expression(state, take_block(program));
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
