/* Parameters and results.
 * Unoptimized code keeps its parameters in a frame that does not exist yet at the first
 * instruction. A probe there is cheaper than one after the prologue, and cannot lie inside a loop,
 * so it goes there whenever the calling convention says for certain where everything is. */
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/dwarf/variables.h"

static void list_parameters(struct arena *arena, Dwarf_Die *parent, bool in_pack,
			    struct die_list *list)
{
	EACH_CHILD (child, parent)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			VECTOR_PUSH(arena, *list, child);
		else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack && !in_pack)
			list_parameters(arena, &child, true, list);
}

/* Constructors and destructors have hidden parameters that only some of their copies take. */
static bool is_absent_from_copy(Dwarf_Die *parameter)
{
	const char *name = die_text(parameter, DW_AT_name);
	return name && (strcmp(name, "__in_chrg") == 0 || strcmp(name, "__vtt_parm") == 0);
}

struct die_list dwarf_parameters(struct dwarf_function *function)
{
	struct arena *arena = function->unit->view.module->arena;
	struct die_list concrete = { 0 }, abstract = { 0 }, merged = { 0 };
	Dwarf_Die origin = die_origin(&function->die);
	list_parameters(arena, &function->die, false, &concrete);
	if (origin.addr == function->die.addr)
		return concrete;
	list_parameters(arena, &origin, false, &abstract);
	VECTOR_EACH (declared, abstract) {
		Dwarf_Die parameter = *declared;
		VECTOR_EACH (copy, concrete)
			if (copy->addr && die_origin(copy).addr == declared->addr) {
				parameter = *copy;
				copy->addr = NULL;
			}
		if (parameter.addr != declared->addr || !is_absent_from_copy(declared))
			VECTOR_PUSH(arena, merged, parameter);
	}
	VECTOR_EACH (copy, concrete)
		if (copy->addr)
			VECTOR_PUSH(arena, merged, *copy);
	return merged;
}

static struct code_place entry_of(struct dwarf_function *function)
{
	return (struct code_place){ function->unit->view.module, function, function->entry, true };
}

static bool has_call_frame_base(struct dwarf_function *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	return dwarf_attr(&function->die, DW_AT_frame_base, &attribute) &&
	       dwarf_expression_at(&attribute, entry_of(function), &operations, &count) &&
	       operations->atom == DW_OP_call_frame_cfa;
}

static bool is_scratch_for_calls(const struct architecture *machine, unsigned dwarf_number)
{
	if (dwarf_number >= machine->dwarf_register_count)
		return true;
	for (unsigned index = 0; index < machine->call_argument_count; index++)
		if (machine->call_arguments[index] == machine->dwarf_registers[dwarf_number])
			return true;
	return false;
}

static bool has_location_lists(struct dwarf_function *function)
{
	Dwarf_Attribute attribute;
	EACH_CHILD (child, &function->die)
		if (dwarf_attr(&child, DW_AT_location, &attribute) &&
		    dwarf_is_location_list(&attribute))
			return true;
	return false;
}

/* GCC records its options.  Clang lists the calls of a function only if it has optimized it. */
bool dwarf_is_optimized(struct dwarf_function *function)
{
	const char *producer = die_text(dwarf_unit_root(function->unit), DW_AT_producer);
	if (producer && strstr(producer, "clang") && !strstr(producer, "rustc"))
		return dwarf_hasattr(&function->die, DW_AT_call_all_calls) ||
		       dwarf_hasattr(&function->die, DW_AT_GNU_all_call_sites);
	return dwarf_is_optimized_by_gcc(function->unit) || has_location_lists(function);
}

/* Whether the location of PARAMETER holds only once the prologue has moved it there. */
static bool waits_for_prologue(struct dwarf_function *function, Dwarf_Die *parameter)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	if (!dwarf_attr(parameter, DW_AT_location, &attribute))
		return false;
	if (!dwarf_expression_at(&attribute, entry_of(function), &operations, &count))
		return !dwarf_is_optimized(function);
	for (const Dwarf_Op *operation = operations; operation < operations + count; operation++) {
		unsigned atom = operation->atom;
		if (atom == DW_OP_fbreg &&
		    ((int64_t)operation->number < 0 || !has_call_frame_base(function)))
			return true;
		if (atom >= DW_OP_reg0 && atom <= DW_OP_breg31 &&
		    !dwarf_is_location_list(&attribute) &&
		    !is_scratch_for_calls(function->unit->view.module->architecture,
					  (atom - DW_OP_reg0) % (DW_OP_breg0 - DW_OP_reg0)))
			return true;
	}
	return false;
}

static bool has_c_convention(struct dwarf_function *function)
{
	uint64_t language = die_number(dwarf_unit_root(function->unit), DW_AT_language, DW_LANG_C);
	uint64_t convention = die_number(&function->die, DW_AT_calling_convention, DW_CC_normal);
	if (language == DW_LANG_Rust)
		return !die_linkage_name(&function->die);
	return language != DW_LANG_Go && language != DW_LANG_D && language != DW_LANG_Swift &&
	       convention == DW_CC_normal;
}

static const char *clone_suffix_of(struct dwarf_function *function)
{
	const struct elf_symbol *symbol =
		elf_file_symbol_at(function->unit->view.module->file, function->entry);
	return symbol ? clone_suffix(symbol->name) : NULL;
}

/* An optimizer may drop or split the parameters of a function whose callers it all knows. */
static bool takes_declared_parameters(struct dwarf_function *function,
				      const struct die_list *parameters, size_t count)
{
	const char *suffix = clone_suffix_of(function);
	if (!has_c_convention(function) ||
	    (suffix &&
	     (strstr(suffix, "isra") || strstr(suffix, "constprop") || strstr(suffix, "part"))))
		return false;
	if (function->unit->view.module->word_size == 4 && dwarf_is_optimized(function) &&
	    !die_flag(&function->die, DW_AT_external))
		return false;
	for (size_t index = 0; index < count && !die_flag(&function->die, DW_AT_external); index++)
		if (!dwarf_hasattr(&parameters->items[index], DW_AT_location))
			return false;
	return true;
}

static bool is_word(const struct debug_type *type)
{
	return (type->kind == DEBUG_INTEGER || type->kind == DEBUG_ENUM ||
		type->kind == DEBUG_POINTER) &&
	       type->size <= sizeof(uint64_t);
}

static bool is_plain_at_entry(struct dwarf_function *function, const struct die_list *parameters,
			      const struct table *named)
{
	struct dwarf_module *module = function->unit->view.module;
	VECTOR_EACH (parameter, *parameters) {
		const char *name = die_text(parameter, DW_AT_name);
		struct debug_type *type = dwarf_type(module, die_type(parameter));
		if (!is_word(type) || dwarf_type_leads_to_run_time_size(type) ||
		    (name && table_find_name(named, name)))
			return false;
	}
	struct debug_type *result = dwarf_type(module, die_type(&function->die));
	return result->kind == DEBUG_VOID || result->kind == DEBUG_FLOAT || is_word(result);
}

static bool starts_loop(struct dwarf_function *function, uint64_t address)
{
	const struct address_range *range = ranges_before(&function->unit->functions, address);
	return range && code_may_jump_to(elf_file_code(function->unit->view.module->file, address,
						       range->end - address),
					 address);
}

uint64_t dwarf_probe_address(struct dwarf_function *function, const struct table *named)
{
	if (function->parent)
		return function->entry;
	if (function->unit->view.module->translation->settings->search_prologues)
		return dwarf_prologue_end(function);
	struct die_list parameters = dwarf_parameters(function);
	bool waits = false;
	VECTOR_EACH (parameter, parameters)
		waits = waits || waits_for_prologue(function, parameter);
	if (!waits || dwarf_is_optimized(function))
		return function->entry;
	if (!takes_declared_parameters(function, &parameters, parameters.count))
		return dwarf_prologue_end(function);
	/* A parameter can be changed in the frame on any kernel, but in a register only on some. */
	if (is_plain_at_entry(function, &parameters, named) &&
	    !script_may_write(function->unit->view.module->translation, NULL))
		return function->entry;
	uint64_t body = dwarf_prologue_end(function);
	return starts_loop(function, body) ? function->entry : body;
}

static struct passed_value describe_passed(struct dwarf_function *function, Dwarf_Die *die)
{
	struct debug_type *type = dwarf_type(function->unit->view.module, die_type(die));
	bool is_pinned = dwarf_unit_has_scopes(function->unit) && dwarf_type_is_pinned(type);
	return (struct passed_value){ .type = type, .is_pinned = is_pinned };
}

static struct expression *word_of(struct reading *reading, int number)
{
	if (number == NO_REGISTER)
		return reading_fail(reading,
				    "is in a floating-point register, which a probe cannot read");
	if (reading->site->event.is_return && number == (int)architecture.result)
		return build_intrinsic(reading->builder, "return_value", NULL);
	return reading_register(reading, number);
}

static bool read_passed(struct reading *reading, const struct passed_value *passed,
			struct target_value *value)
{
	const uint64_t word = reading->place.module->word_size, size = passed->type->size;
	*value = (struct target_value){ .form = TARGET_IN_MEMORY,
					.type = passed->type,
					.space = reading->place.module->view.interface.space };
	if (passed->is_stacked) {
		value->expression = reading_offset(reading, reading_frame_address(reading),
						   passed->stack_offset);
		if (passed->is_indirect)
			value->expression = reading_memory(reading, value->expression, word);
		return value->expression;
	}
	if (passed->is_indirect || size <= word) {
		value->form = passed->is_indirect ? TARGET_IN_MEMORY : TARGET_COMPUTED;
		return (value->expression = word_of(reading, passed->registers[0]));
	}
	value->form = TARGET_IN_PIECES;
	for (size_t index = 0; index < ARRAY_LENGTH(passed->registers); index++) {
		struct target_piece piece = { index * word * 8, (index ? size - word : word) * 8,
					      word_of(reading, passed->registers[index]) };
		if (piece.value)
			VECTOR_PUSH(reading->builder.arena, value->pieces, piece);
	}
	return value->pieces.count;
}

bool dwarf_read_parameter(struct reading *reading, size_t index, struct target_value *value)
{
	struct dwarf_function *function = reading->place.function;
	struct die_list parameters = dwarf_parameters(function);
	Dwarf_Die *parameter = &parameters.items[index];
	if (function->parent || reading->place.address != function->entry ||
	    !waits_for_prologue(function, parameter))
		return dwarf_read_local(reading, parameter, value);

	struct passed_value result = describe_passed(function, &function->die);
	struct passed_value *passed =
		arena_array(reading->builder.arena, index + 1, sizeof(*passed));
	for (size_t earlier = 0; earlier <= index; earlier++)
		passed[earlier] = describe_passed(function, &parameters.items[earlier]);
	value->type = passed[index].type;
	if (!takes_declared_parameters(function, &parameters, index))
		return reading_fail(reading, "has no place until the function's prologue has run; "
					     "try -P");
	assign_call_places(&result, passed, index + 1, reading->place.module->word_size);
	return read_passed(reading, &passed[index], value);
}

bool dwarf_read_result(struct reading *reading, struct target_value *value)
{
	struct dwarf_function *function = reading->place.function;
	struct passed_value result = describe_passed(function, &function->die);
	value->type = result.type;
	if (!has_c_convention(function) && !is_word(result.type))
		return reading_fail(reading, "is returned in a way that only its compiler knows");
	const char *suffix = clone_suffix_of(function);
	if (suffix && strstr(suffix, "isra"))
		diagnose_warning(
			function->unit->view.module->translation->diagnostics,
			reading->builder.location,
			"the result of '%s' is junk if no caller uses it, since the compiler "
			"has changed the function's interface (%s)",
			dwarf_function_names(function).linkage, suffix);
	assign_call_places(&result, NULL, 0, reading->place.module->word_size);
	reading->has_registers = reading->site->context->registers != REGISTERS_NONE;
	return read_passed(reading, &result, value);
}
