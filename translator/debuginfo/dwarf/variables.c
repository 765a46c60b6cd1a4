/* Which variables a place in the code can see. */
#include "translator/debuginfo/dwarf/variables.h"

#include "translator/debuginfo/declared_type.h"

struct local {
	const char *name;
	Dwarf_Die die;
	enum variable_role role;
	size_t position; /* among the parameters */
};

/* Those of inner blocks come first, and hide others of the same name. */
struct scope {
	struct arena *arena;
	VECTOR(struct local) locals;
	struct table names;
};

static bool die_is_declaration(Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die);
	return dwarf_hasattr(&origin, DW_AT_declaration);
}

static void add_local(struct scope *scope, Dwarf_Die *die, enum variable_role role, size_t position)
{
	const char *name = die_text(die, DW_AT_name);
	/* Go describes a variable that it has moved to the heap by its address. */
	name += name && *name == '&';
	if (!name || table_find_name(&scope->names, name))
		return;
	*table_insert_name(scope->arena, &scope->names, name) = scope;
	VECTOR_PUSH(scope->arena, scope->locals, (struct local){ name, *die, role, position });
}

/* What a block declares `extern`, or in an enum, hides outer names too, but is not listed. */
static void add_declared(struct scope *scope, Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_variable)
		add_local(scope, die, die_is_declaration(die) ? ROLE_OTHER : ROLE_LOCAL, 0);
	else if (dwarf_tag(die) == DW_TAG_enumeration_type && !die_flag(die, DW_AT_enum_class))
		EACH_CHILD (enumerator, die)
			add_local(scope, &enumerator, ROLE_OTHER, 0);
}

/* The abstract block has the statics, and what was optimized out of this copy. */
static void add_variables(struct scope *scope, Dwarf_Die *block)
{
	Dwarf_Die sources[] = { *block, die_origin(block) };
	for (size_t index = 0; index < (sources[0].addr == sources[1].addr ? 1 : 2); index++)
		EACH_CHILD (child, &sources[index])
			add_declared(scope, &child);
}

static void add_inner_blocks(struct scope *scope, Dwarf_Die *block, uint64_t address,
			     unsigned depth)
{
	EACH_CHILD (child, block)
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_NESTING &&
		    dwarf_haspc(&child, address) > 0) {
			add_inner_blocks(scope, &child, address, depth + 1);
			add_variables(scope, &child);
		}
}

static struct scope scope_at(struct code_place place)
{
	struct scope scope = { .arena = place.module->arena };
	if (!place.function)
		return scope;
	add_inner_blocks(&scope, &place.function->die, place.address, 0);
	struct die_list parameters = dwarf_parameters(place.function);
	for (size_t index = 0; index < parameters.count; index++)
		add_local(&scope, &parameters.items[index], ROLE_PARAMETER, index);
	add_variables(&scope, &place.function->die);
	return scope;
}

static bool read_local(struct reading *reading, struct local *local, struct target_value *value)
{
	if (!(local->role == ROLE_PARAMETER ? dwarf_read_parameter(reading, local->position, value)
					    : dwarf_read_local(reading, &local->die, value)))
		return false;
	if (local->name == die_text(&local->die, DW_AT_name))
		return true;
	if (value->form == TARGET_IN_MEMORY)
		value->expression = reading_memory(reading, value->expression, value->type->size);
	else if (value->form == TARGET_IN_PIECES)
		value->expression = value->pieces.items->value;
	value->form = TARGET_IN_MEMORY;
	value->type = debug_type_expand(value->type)->target;
	return value->type || reading_fail(reading, "has a damaged type");
}

static const struct elf_symbol *find_object(struct dwarf_module *module, const char *name)
{
	return VECTOR_FIND(symbol, *elf_file_symbols(module->file),
			   (symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
				   strcmp(symbol->name, name) == 0);
}

/* gold leaves a discarded variable an address, which may be that of another. */
static bool has_lost_symbol(struct dwarf_module *module, Dwarf_Die *die)
{
	const char *name =
		die_linkage_name(die) ? die_linkage_name(die) : die_text(die, DW_AT_name);
	return elf_file_section(module->file, ".note.gnu.gold-version", NULL) &&
	       elf_file_section(module->file->debuginfo, ".symtab", NULL) &&
	       die_flag(die, DW_AT_external) && dwarf_hasattr(die, DW_AT_location) &&
	       !find_object(module, name);
}

static struct expression *symbol_address(struct reading *reading, const struct elf_symbol *symbol)
{
	return symbol->type == STT_TLS ? reading_thread_local(reading, symbol->address)
				       : reading_variable_address(reading, symbol->address);
}

/* For a variable that a unit only declares, the symbol table knows the place. */
static bool read_global(struct reading *reading, Dwarf_Die *die, struct target_value *value)
{
	struct dwarf_module *module = reading->place.module;
	if (dwarf_tag(die) == DW_TAG_enumerator) {
		*value = (struct target_value){
			.form = TARGET_COMPUTED,
			.expression = build_number(reading->builder,
						   die_number(die, DW_AT_const_value, 0)),
		};
		return true;
	}
	if (dwarf_read_variable(reading, die, value))
		return !has_lost_symbol(module, die) ||
		       reading_fail(reading, "has been removed by the linker");
	if (dwarf_hasattr(die, DW_AT_location) || !die_flag(die, DW_AT_external))
		return false;
	const char *name =
		die_linkage_name(die) ? die_linkage_name(die) : die_text(die, DW_AT_name);
	const struct elf_symbol *symbol = find_object(module, name);
	if (!symbol && !die_is_declaration(die))
		return false;
	value->form = TARGET_IN_MEMORY;
	value->expression =
		symbol ? symbol_address(reading, symbol) : reading_imported_variable(reading, name);
	return value->expression;
}

/* After link-time optimization, the unit with the code is not the one of the source file. */
static struct meaning find_visible_global(struct code_place place, const char *name)
{
	struct dwarf_unit *unit = dwarf_unit_at(place.module, place.address);
	struct meaning found = unit ? dwarf_meaning_of(place, unit, name) : (struct meaning){ 0 };
	if (!place.function)
		return found;
	Dwarf_Die origin = die_origin(&place.function->die), root = die_root(&origin);
	struct dwarf_unit *source = dwarf_unit_of(place.module, &origin);
	if (source == unit || (found.die.addr && dwarf_tag(&root) == DW_TAG_partial_unit))
		return found;
	struct meaning declared = dwarf_meaning_of(place, source, name);
	if (!declared.die.addr || die_origin(&found.die).addr == declared.die.addr)
		return found;
	Dwarf_Die placed = dwarf_tag(&declared.die) == DW_TAG_variable
				   ? dwarf_find_placed_variable(place.module, &declared.die)
				   : (Dwarf_Die){ 0 };
	if (placed.addr)
		declared.die = placed;
	return declared;
}

static struct reading start_reading(struct site_query query, struct code_place place)
{
	return (struct reading){ .builder = query.builder,
				 .site = query.site,
				 .place = place,
				 .has_registers = !query.site->event.is_return };
}

static bool has_result(struct site_query query, struct code_place place)
{
	return query.site->event.is_return && place.function &&
	       dwarf_type(place.module, die_type(&place.function->die))->kind != DEBUG_VOID;
}

static const char *explain_no_function(struct code_place place)
{
	const char *why;
	struct dwarf_unit *unit = dwarf_unit_at(place.module, place.address);
	Dwarf_Die *root = unit ? dwarf_unit_root(unit) : &(Dwarf_Die){ 0 };
	const char *split = die_text(root, DW_AT_dwo_name);
	if (!split)
		split = die_text(root, DW_AT_GNU_dwo_name);
	if (split && root->addr == unit->listed.addr)
		return arena_printf(
			place.module->arena,
			"its debug information is in '%s', which is missing or of another build",
			split);
	if (!dwarf_module_read(place.module, &why))
		why = dwarf_explain_absence(place.module, why);
	else
		why = arena_printf(place.module->arena,
				   "the debug information of '%s' does not describe this function",
				   place.module->file->name);
	return why;
}

enum lookup dwarf_find_local(struct site_query query, struct code_place place, const char *name,
			     struct target_value *value, const char **why)
{
	struct arena *arena = query.builder.arena;
	struct reading reading = start_reading(query, place);
	if (name[1] == '$')
		return LOOKUP_MISSING;
	struct scope scope = scope_at(place);
	struct local *local = NULL;
	VECTOR_EACH (candidate, scope.locals)
		if (strcmp(candidate->name, name + 1) == 0)
			local = candidate;
	if (local && local->role == ROLE_PARAMETER && query.site->event.is_return)
		return LOOKUP_AT_ENTRY;

	bool found;
	struct meaning global = { 0 };
	if (!local)
		global = find_visible_global(place, name + 1);
	if (global.rivals) {
		*why = arena_printf(arena, "it could be any of %s; name one with @var",
				    global.rivals);
		return LOOKUP_FAILED;
	}
	if (global.is_member && strcmp(name, "$this") != 0) {
		enum lookup object = dwarf_find_local(query, place, "$this", value, why);
		value->member = name + 1;
		return object;
	}
	if (global.die.addr && query.site->event.is_return &&
	    dwarf_tag(&global.die) != DW_TAG_enumerator)
		return LOOKUP_AT_ENTRY;
	if (strcmp(name, "$return") == 0 && has_result(query, place)) {
		found = dwarf_read_result(&reading, value);
	} else if (local) {
		found = local->role == ROLE_OTHER ? read_global(&reading, &local->die, value)
						  : read_local(&reading, local, value);
	} else if (global.die.addr) {
		found = read_global(&reading, &global.die, value);
	} else if (place.function) {
		return LOOKUP_MISSING;
	} else {
		*why = arena_printf(arena, "%s; without it, read %s", explain_no_function(place),
				    query.site->event.is_return
					    ? "the result with returnval(), and arguments with "
					      "@entry(pointer_arg(1)) and its kin"
					    : "arguments with pointer_arg(1), int_arg(2) and their "
					      "kin, and a result with returnval()");
		return LOOKUP_FAILED;
	}
	if (!found)
		*why = arena_printf(arena, "it %s", reading.why);
	if (!found && local && place.function->parent)
		*why = arena_printf(
			arena, "%s, in the copy that is inlined into '%s' (.call leaves those out)",
			*why, dwarf_describe_function(dwarf_outermost(place.function)).name);
	return found ? LOOKUP_FOUND : LOOKUP_FAILED;
}

/* A listing leaves out what cannot be read; $$vars shows it as `?`. */
struct visible_list dwarf_list_locals(struct site_query query, struct code_place place)
{
	struct arena *arena = query.builder.arena;
	struct visible_list list = { 0 };
	bool is_return = query.site->event.is_return;
	if (has_result(query, place))
		VECTOR_PUSH(
			arena, list,
			(struct visible_variable){
				"$return", ROLE_RESULT,
				dwarf_type(place.module, die_type(&place.function->die))->name });
	struct scope scope = scope_at(place);
	VECTOR_EACH (local, scope.locals) {
		struct reading reading = start_reading(query, place);
		struct target_value value;
		if (local->role == ROLE_OTHER || (is_return && local->role != ROLE_PARAMETER) ||
		    (!is_return && query.translation->settings->listing &&
		     !read_local(&reading, local, &value)))
			continue;
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){
				    arena_printf(arena, "$%s", local->name), local->role,
				    dwarf_type(place.module, die_type(&local->die))->name });
	}
	return list;
}

static bool is_symbol_of(struct arena *arena, const struct elf_symbol *symbol, const char *name,
			 const char *file)
{
	if ((symbol->type != STT_OBJECT && symbol->type != STT_TLS) ||
	    (file && symbol->source && !source_matches(basename(file), symbol->source)))
		return false;
	const char *last = strrchr(name, ':');
	if (!strstr(symbol->name, last ? last + 1 : name))
		return false;
	const char *readable = demangle(arena, symbol->name, false);
	return strcmp(symbol->name, name) == 0 || (readable && strcmp(readable, name) == 0);
}

/* The symbol table has a variable's address, though not its type.  An exported name wins. */
static bool find_symbol(struct reading *reading, const char *written, struct target_value *value,
			const char **why)
{
	struct dwarf_module *module = reading->place.module;
	const char *at = strchr(written, '@');
	const char *name = arena_copy(module->arena, written, strcspn(written, "@"));
	const struct elf_symbol *exported = NULL, *private = NULL;
	bool has_rival = false;
	VECTOR_EACH (symbol, *elf_file_symbols(module->file)) {
		if (!is_symbol_of(module->arena, symbol, name, at ? at + 1 : NULL))
			continue;
		if (symbol->binding != STB_LOCAL) {
			exported = symbol;
			continue;
		}
		has_rival |= private && private->address != symbol->address;
		private = symbol;
	}
	const char *absence;
	bool has_dwarf = dwarf_module_read(module, &absence);
	absence = has_dwarf ? "the debug information omits it"
			    : dwarf_explain_absence(module, absence);
	const struct elf_symbol *symbol = at && (private || has_dwarf) ? private
					  : exported                   ? exported
								       : private;
	if (!symbol || (symbol == private && has_rival)) {
		*why = arena_printf(module->arena, "unable to find global '%s' in %s%s%s", written,
				    module->view.interface.name,
				    symbol      ? ", which has several of that name; add @FILE, as "
				    : has_dwarf ? ""
						: ": no symbol has that name, and ",
				    symbol || !has_dwarf ? absence : "");
		return false;
	}
	*value = (struct target_value){ .form = TARGET_IN_MEMORY,
					.type = declared_opaque(module->translation, name),
					.expression = symbol_address(reading, symbol),
					.space = module->view.interface.space };
	value->type->absence =
		arena_printf(module->arena, "the type of '%s' is not known: %s", name, absence);
	if (!value->expression)
		*why = arena_printf(module->arena, "global '%s' %s", name, reading->why);
	return value->expression;
}

bool dwarf_find_global(struct debug_module *interface, struct builder builder,
		       const struct site *site, const char *name, struct target_value *value,
		       const char **why)
{
	struct dwarf_view *view = (struct dwarf_view *)interface;
	struct reading reading = { .builder = builder, .site = site, .place.module = view->module };
	Dwarf_Die die = dwarf_find_variable(view, name);
	/* What assembly defines, or the program copies from a library, is only ever declared. */
	if (!die.addr && find_object(view->module, name))
		for (size_t index = 0; !die.addr && index < view->module->units.count; index++)
			die = dwarf_find_unit_variable(view->module->units.items[index], name);
	if (!die.addr)
		return find_symbol(&reading, name, value, why);
	if (read_global(&reading, &die, value))
		return true;
	*why = arena_printf(builder.arena, "global '%s' %s", name, reading.why);
	return false;
}

struct debug_module *dwarf_view_from(struct code_place place)
{
	const char *why;
	if (!dwarf_module_read(place.module, &why))
		place.module->view.interface.absence = dwarf_explain_absence(place.module, why);
	struct dwarf_unit *unit = dwarf_unit_at(place.module, place.address);
	return unit ? &unit->view.interface : &place.module->view.interface;
}
