/* Finding functions.  Those out of line are found by their symbols, so that only their own units
 * are read.  Inlined copies are found through the units that hold a function's abstract entry. */
#include "translator/debuginfo/dwarf/functions.h"

#include "common/base/progress.h"
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/dwarf/variables.h"

enum {
	LARGE_DWARF = 32 << 20,
};

/* All inlined copies of a function, across units. */
struct inline_family {
	struct named names;
	VECTOR(struct dwarf_unit *) units;
	VECTOR(struct dwarf_function *) copies;
};

/* Where the DWARF of SYMBOL's function starts, if not at the symbol itself. */
static uint64_t patched_entry(const struct elf_symbol *symbol)
{
	unsigned size = architecture.patched_entry_size;
	return symbol->address + (symbol->size > size ? size : 0);
}

static struct named names_of(struct dwarf_module *module, Dwarf_Die *die)
{
	struct named named = { .linkage = die_linkage_name(die),
			       .plain = die_text(die, DW_AT_name) };
	/* An assembler name, as glibc gives its internal aliases, is not what anyone calls it. */
	if (!named.linkage ||
	    (named.plain && !starts_with(named.linkage, "_Z") && !starts_with(named.linkage, "_R")))
		named.linkage = dwarf_scoped_name(module, die);
	if (!named.linkage)
		named.linkage = "";
	return named;
}

struct named dwarf_function_names(struct dwarf_function *function)
{
	return names_of(function->unit->view.module, &function->die);
}

static struct inline_family *family_of(struct dwarf_module *module, Dwarf_Die *origin)
{
	struct named names = names_of(module, origin);
	void **entry = table_insert_name(module->arena, &module->inlines_by_name, names.linkage);
	if (!*entry) {
		struct inline_family *family = *entry =
			ARENA_NEW(module->arena, struct inline_family);
		family->names = names;
		family->names.thing = family;
	}
	return *entry;
}

static void join_family(struct dwarf_module *module, struct dwarf_function *copy)
{
	Dwarf_Die origin = die_origin(&copy->die);
	void **entry = table_insert_pointer(module->arena, &module->inlines_by_origin, origin.addr);
	if (!*entry)
		*entry = family_of(module, &origin);
	VECTOR_PUSH(module->arena, ((struct inline_family *)*entry)->copies, copy);
}

/* 0 for an entry without code. */
static uint64_t entry_of(Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	if (dwarf_entrypc(die, &start) != 0 && dwarf_ranges(die, 0, &base, &start, &end) <= 0)
		return 0;
	return start > 1 && start < UINT64_MAX - 1 ? start : 0;
}

/* GCC splits a function and may inline the tail again, as a call from the function's own heading.
 */
static bool is_remainder(Dwarf_Die *die)
{
	uint64_t column = die_number(die, DW_AT_call_column, 0);
	return column && column == die_number(die, DW_AT_decl_column, 0) &&
	       die_number(die, DW_AT_call_line, 0) == die_number(die, DW_AT_decl_line, 0) &&
	       die_number(die, DW_AT_call_file, 0) == die_number(die, DW_AT_decl_file, 0);
}

static struct dwarf_function *add_function(struct dwarf_unit *unit, Dwarf_Die *die, uint64_t entry,
					   struct dwarf_function *parent)
{
	struct dwarf_module *module = unit->view.module;
	struct dwarf_function *function = ARENA_NEW(module->arena, struct dwarf_function);
	*function = (struct dwarf_function){
		.die = *die, .unit = unit, .parent = parent, .entry = entry
	};
	if (parent) {
		function->is_remainder = is_remainder(die);
		VECTOR_PUSH(module->arena, parent->inlined, function);
		join_family(module, function);
	} else {
		ranges_add(module->arena, &unit->functions, die, function);
	}
	return function;
}

static void read_scope(struct dwarf_unit *unit, Dwarf_Die *scope, struct dwarf_function *parent,
		       unsigned depth)
{
	if (depth > DEEPEST_NESTING)
		return;
	EACH_CHILD (child, scope) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && parent)) {
			if (dwarf_hasattr(&child, DW_AT_declaration))
				continue;
			struct dwarf_function *outer = tag == DW_TAG_subprogram ? NULL : parent;
			uint64_t entry = entry_of(&child);
			read_scope(unit, &child,
				   entry ? add_function(unit, &child, entry, outer) : outer,
				   depth + 1);
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
			   tag == DW_TAG_module ||
			   (die_is_aggregate(&child) && dwarf_unit_has_scopes(unit))) {
			read_scope(unit, &child, parent, depth + 1);
		}
	}
}

static void read_functions(struct dwarf_unit *unit)
{
	if (unit->has_read_functions)
		return;
	unit->has_read_functions = true;
	read_scope(unit, dwarf_unit_root(unit), NULL, 0);
	ranges_sort(&unit->functions);
}

struct dwarf_function *dwarf_function_at(struct dwarf_module *module, uint64_t address)
{
	struct dwarf_unit *unit = dwarf_unit_at(module, address);
	if (!unit)
		return NULL;
	read_functions(unit);
	return ranges_owner(&unit->functions, address);
}

struct dwarf_function *dwarf_inlined_at(const struct dwarf_function *function, uint64_t address)
{
	return VECTOR_PICK(copy, function->inlined, dwarf_haspc(&(*copy)->die, address) > 0);
}

struct dwarf_function *dwarf_innermost_at(struct dwarf_module *module, uint64_t address)
{
	struct dwarf_function *function = dwarf_function_at(module, address), *inner;
	while (function && (inner = dwarf_inlined_at(function, address)))
		function = inner;
	return function;
}

struct dwarf_function *dwarf_outermost(struct dwarf_function *function)
{
	while (function->parent)
		function = function->parent;
	return function;
}

static void note_abstract_function(Dwarf_Die *die, const char *scope, void *data)
{
	(void)scope;
	struct dwarf_unit *unit = data;
	struct dwarf_module *module = unit->view.module;
	if (dwarf_tag(die) != DW_TAG_subprogram || dwarf_hasattr(die, DW_AT_declaration) ||
	    dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges))
		return;
	struct inline_family *family = family_of(module, die);
	if (!family->units.count)
		VECTOR_PUSH(module->arena, module->inlines.members, family->names);
	if (!family->units.count || VECTOR_LAST(family->units) != unit)
		VECTOR_PUSH(module->arena, family->units, unit);
}

static bool refers_elsewhere(Dwarf_Abbrev *abbreviation)
{
	unsigned name, form;
	for (size_t index = 0; dwarf_getabbrevattr(abbreviation, index, &name, &form, NULL) == 0;
	     index++)
		if (name == DW_AT_abstract_origin)
			return form == DW_FORM_ref_addr || form == DW_FORM_GNU_ref_alt ||
			       form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8;
	return false;
}

/* After dwz or link-time optimization, a unit's code may be described by entries of other units. */
static bool borrows_functions(struct dwarf_unit *unit)
{
	if (unit->has_checked_borrowing)
		return unit->borrows;
	unit->has_checked_borrowing = true;
	size_t length;
	for (Dwarf_Off offset = 0; !unit->borrows; offset += length) {
		Dwarf_Abbrev *abbreviation = dwarf_getabbrev(&unit->listed, offset, &length);
		if (!abbreviation || abbreviation == DWARF_END_ABBREV)
			break;
		unsigned tag = dwarf_getabbrevtag(abbreviation);
		unit->borrows = (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram) &&
				refers_elsewhere(abbreviation);
	}
	return unit->borrows;
}

struct searching {
	struct dwarf_module *module;
	struct function_search search;
	struct found_function_list found;
	struct table seen;
	struct table units; /* if it has any, the other units have nothing from the file */
};

static const char *unit_source(struct dwarf_unit *unit)
{
	Dwarf_Die *root = dwarf_unit_root(unit);
	return dwarf_source_path(unit->view.module, root, die_text(root, DW_AT_name));
}

/* Spares a pattern such as "*@fs/open.c" from reading every unit's functions and lines.  That
 * misses the copies in a unit that includes the file, so it is done only where reading all takes
 * long. */
static void narrow_to_units(struct searching *searching)
{
	const char *file = searching->search.file, *ending = file ? strrchr(file, '.') : NULL;
	GElf_Shdr entries = { 0 };
	elf_file_section(searching->module->file->debuginfo, ".debug_info", &entries);
	if (entries.sh_size < LARGE_DWARF || !ending || ending[1] != 'c' ||
	    !strpbrk(searching->search.name, "*?["))
		return;
	VECTOR_EACH (unit, searching->module->units) {
		const char *path = unit_source(*unit);
		if (path && source_matches(file, path))
			*table_insert_pointer(searching->module->arena, &searching->units, *unit) =
				*unit;
	}
}

static bool wants_unit(struct searching *searching, struct dwarf_unit *unit)
{
	return !searching->units.count ||
	       (unit && (table_find_pointer(&searching->units, unit) || borrows_functions(unit)));
}

static bool is_in_file(struct searching *searching, const struct function_match *match)
{
	const char *file = searching->search.file;
	if (!file)
		return true;
	const char *path =
		match->function ? dwarf_heading(match->function).file : match->symbol->source;
	if (path && source_matches(file, path))
		return true;
	/* What a parser generator or a macro defines may claim to come from another file. */
	path = match->function && !match->function->parent ? unit_source(match->function->unit)
							   : NULL;
	return path && !strpbrk(searching->search.name, "*?[") && source_matches(file, path);
}

static void add_match(struct searching *searching, struct function_match match, const void *family)
{
	struct arena *arena = searching->module->arena;
	uint64_t key[] = { match.entry, (uintptr_t)family };
	/* Several units may describe the same code, but within one, two calls may start together.
	 */
	void *describer = family ? (void *)dwarf_outermost(match.function) : searching;
	void *seen = table_find(&searching->seen, key, sizeof(key));
	if ((seen && (!family || seen != describer)) || !is_in_file(searching, &match))
		return;
	*table_insert(arena, &searching->seen, key, sizeof(key)) = describer;
	VECTOR_PUSH(arena, searching->found, match);
}

/* What the unwind tables cover is code, and not data among it. */
static bool is_unwindable(struct dwarf_module *module, uint64_t address)
{
	return dwarf_frame_rule(module, address).is_known;
}

/* The symbol of an indirect function is only the code that picks a version for this processor. */
static bool add_versions(struct searching *searching, struct function_match match)
{
	struct dwarf_module *module = searching->module;
	const struct elf_symbol *chooser = match.symbol;
	struct address_list versions = code_addresses_taken(
		module->arena, elf_file_code(module->file, chooser->address, chooser->size));
	bool has_any = false;
	VECTOR_EACH (version, versions) {
		if (!is_unwindable(module, *version))
			continue;
		has_any = match.is_chosen_at_run_time = true;
		match.entry = *version;
		add_match(searching, match, NULL);
	}
	return has_any;
}

static void add_symbol(struct searching *searching, const struct name_match *named)
{
	struct dwarf_module *module = searching->module;
	const struct elf_symbol *symbol = named->thing;
	struct function_match match = { named->name, symbol->address, NULL, symbol, false };
	if ((symbol->type == STT_GNU_IFUNC && add_versions(searching, match)) ||
	    !wants_unit(searching, dwarf_unit_at(module, patched_entry(symbol))))
		return;
	if (symbol->is_label && !module->is_kernel && !is_unwindable(module, symbol->address))
		return;
	struct dwarf_function *function = dwarf_function_at(module, symbol->address);
	if (!function) {
		match.entry = patched_entry(symbol);
		function = dwarf_function_at(module, match.entry);
	}
	if (!function || function->entry != match.entry)
		match.entry = symbol->address;
	if (function && function->entry == match.entry)
		match.function = function;
	else if (clone_suffix(symbol->name))
		match.name = symbol->name;
	add_match(searching, match, NULL);
}

static bool is_named_part(const struct name_match *match, const char *pattern, const char *part)
{
	const char *suffix = clone_suffix(((const struct elf_symbol *)match->thing)->name);
	return suffix && strstr(suffix, part) && !strstr(pattern, part);
}

/* A ".cold" part is never a way into its function.  A ".part" is entered after the function's first
 * statements, so it stands for the function only if those are nowhere to be probed. */
static void find_out_of_line(struct searching *searching)
{
	struct dwarf_module *module = searching->module;
	const char *pattern = searching->search.name;
	if (!module->symbols.members.count)
		VECTOR_EACH (symbol, *elf_file_symbols(module->file))
			if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
				VECTOR_PUSH(
					module->arena, module->symbols.members,
					(struct named){ .linkage = symbol->name, .thing = symbol });
	struct match_list matches = name_set_search(module->arena, &module->symbols, pattern);
	VECTOR_EACH (match, matches)
		if (!is_named_part(match, pattern, ".cold") &&
		    !is_named_part(match, pattern, ".part"))
			add_symbol(searching, match);
	if (searching->found.count && !searching->search.with_remainders)
		return;
	VECTOR_EACH (match, matches)
		if (!is_named_part(match, pattern, ".cold"))
			add_symbol(searching, match);
}

static void list_inlines(struct dwarf_unit *unit)
{
	if (unit->has_listed_inlines)
		return;
	unit->has_listed_inlines = true;
	dwarf_visit_declarations(unit->view.module->arena, dwarf_unit_root(unit),
				 note_abstract_function, unit);
}

static void read_if_borrowing(struct dwarf_unit *unit)
{
	if (borrows_functions(unit))
		read_functions(unit);
}

static void once_for_each_unit(struct dwarf_module *module, bool *is_done,
			       void (*read)(struct dwarf_unit *unit))
{
	struct progress progress =
		progress_start("Indexing the DWARF of", module->view.interface.name);
	for (size_t index = 0; !*is_done && index < module->units.count; index++) {
		progress_update(&progress, index, module->units.count);
		read(module->units.items[index]);
	}
	progress_finish(&progress);
	*is_done = true;
}

static void list_inlines_that_mention(struct dwarf_module *module, const Elf_Data *entries,
				      uint32_t offset)
{
	const uint8_t *start = entries->d_buf, *end = start + entries->d_size - sizeof(offset);
	/* Small numbers are the commonest bytes, so the search goes by the greater one. */
	unsigned which = (offset >> 8 & 0xff) > (offset & 0xff);
	size_t unit = 0;
	for (const uint8_t *at = start + 1;
	     at < end && (at = memchr(at, offset >> which * 8 & 0xff, end - at)); at++) {
		if (memcmp(at - which, &offset, sizeof(offset)) != 0)
			continue;
		while (unit + 1 < module->units.count &&
		       (const uint8_t *)module->units.items[unit + 1]->listed.addr <= at)
			unit++;
		list_inlines(module->units.items[unit]);
	}
}

/* To read all the units of a kernel takes seconds.  GCC writes a name as its offset among the
 * strings, so a search for those bytes finds the few units that can have it. */
static bool find_by_mention(struct dwarf_module *module, const char *name,
			    struct match_list *matches)
{
	enum {
		MOST_SEARCHES = 16
	};
	const struct elf_file *file = module->file->debuginfo;
	Elf_Data *strings = elf_getdata(elf_file_section(file, ".debug_str", NULL), NULL);
	Elf_Data *entries = elf_getdata(elf_file_section(file, ".debug_info", NULL), NULL);
	size_t size = strlen(name) + 1;
	if (!module->is_kernel || module->has_listed_inlines || !strings || !entries ||
	    entries->d_size < LARGE_DWARF || file->header.e_type == ET_REL ||
	    size <= sizeof(uint32_t) || strpbrk(name, "*?[\\:") ||
	    !dwarf_is_by_gcc(module->units.items[module->units.count / 2]))
		return false;
	const char *first = strings->d_buf, *end = first + strings->d_size;
	for (const char *at = first; (at = memmem(at, end - at, name, size)); at++) {
		if (++module->mention_searches > MOST_SEARCHES)
			return false;
		list_inlines_that_mention(module, entries, at - first);
	}
	struct inline_family *family = table_find_name(&module->inlines_by_name, name);
	if (family)
		VECTOR_PUSH(module->arena, *matches, (struct name_match){ family, name });
	return true;
}

static void find_inlined(struct searching *searching)
{
	struct dwarf_module *module = searching->module;
	struct match_list matches = { 0 };
	if (module->units.count && !find_by_mention(module, searching->search.name, &matches)) {
		once_for_each_unit(module, &module->has_listed_inlines, list_inlines);
		matches = name_set_search(module->arena, &module->inlines, searching->search.name);
	}
	if (matches.count)
		once_for_each_unit(module, &module->has_read_borrowers, read_if_borrowing);
	VECTOR_EACH (match, matches) {
		struct inline_family *family = match->thing;
		VECTOR_EACH (unit, family->units)
			if (wants_unit(searching, *unit))
				read_functions(*unit);
		VECTOR_EACH (copy, family->copies)
			if ((!(*copy)->is_remainder || searching->search.with_remainders) &&
			    wants_unit(searching, (*copy)->unit))
				add_match(searching,
					  (struct function_match){ .name = match->name,
								   .entry = (*copy)->entry,
								   .function = *copy },
					  (*copy)->is_remainder ? (void *)*copy : family);
	}
}

static struct found_function_list find_as(struct dwarf_module *module,
					  struct function_search search, const char *pattern)
{
	search.name = pattern;
	struct searching searching = { .module = module, .search = search };
	if (dwarf_module_read(module, NULL)) {
		narrow_to_units(&searching);
		if (search.inlined)
			find_inlined(&searching);
	}
	if (search.out_of_line)
		find_out_of_line(&searching);
	return searching.found;
}

/* In "f(char *)" the star is a wildcard only if no function takes that pointer, and the method may
 * be a constant one only if there is no other. */
struct found_function_list dwarf_find_functions(struct dwarf_module *module,
						struct function_search search)
{
	const char *exact = pattern_with_pointers(module->arena, search.name);
	struct found_function_list found = find_as(module, search, exact);
	if (!found.count && strchr(exact, '('))
		found = find_as(module, search, arena_printf(module->arena, "%s const", exact));
	if (!found.count && strcmp(exact, search.name) != 0)
		found = find_as(module, search, search.name);
	return found;
}

struct function_match dwarf_describe_function(struct dwarf_function *function)
{
	struct named names = names_of(function->unit->view.module, &function->die);
	return (struct function_match){
		.name = name_matches(function->unit->view.module->arena, &names, "*"),
		.entry = function->entry,
		.function = function,
	};
}

struct function_match dwarf_describe_address(struct dwarf_module *module, uint64_t address,
					     bool innermost)
{
	struct dwarf_function *function = innermost ? dwarf_innermost_at(module, address)
						    : dwarf_function_at(module, address);
	const struct elf_symbol *symbol = elf_file_symbol_at(module->file, address);
	struct function_match match = { 0 };
	if (!function && symbol && symbol->address == address)
		function = dwarf_function_at(module, patched_entry(symbol));
	if (function) {
		match = dwarf_describe_function(function);
	} else if (symbol && symbol->type == STT_FUNC) {
		match.name = name_matches(module->arena, &(struct named){ .linkage = symbol->name },
					  "*");
		match.entry = symbol->address;
	}
	match.symbol = function && function->parent ? NULL : symbol;
	return match;
}
