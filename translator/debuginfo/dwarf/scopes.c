/* What a name means in a function, if it is none of the function's own: the classes and namespaces
 * around the function are searched from the inside out, as the compiler did. */
#include "common/base/text.h"
#include "translator/debuginfo/dwarf/variables.h"

/* A variable or enumerator that has the name, and the scope that it is visible in. */
struct candidate {
	Dwarf_Die die;
	const char *scope; /* like "a::b::" */
	bool is_foreign;   /* of another unit */
};

struct resolving {
	struct dwarf_module *module;
	const char *name;
	VECTOR(struct candidate) candidates;
	struct string_list used; /* the namespaces of the using-directives that have been passed */
	struct meaning meaning;
	unsigned steps; /* bounds the work on circular entries */
};

static bool is_named(Dwarf_Die *die, const char *name)
{
	const char *own = die_text(die, DW_AT_name);
	return own && strcmp(own, name) == 0;
}

static bool settle(struct resolving *resolving, Dwarf_Die die)
{
	resolving->meaning.die = die;
	return die.addr;
}

/* Outermost first, around the place where DIE was first declared. */
static struct die_list enclosing(struct dwarf_module *module, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die);
	Dwarf_Die declaration = die_reference(&origin, DW_AT_specification);
	return dwarf_parents(module, declaration.addr ? &declaration : &origin);
}

/* What an anonymous or inline namespace or a plain enum declares belongs to the scope around it. */
static const char *scope_inside(struct arena *arena, const char *scope, Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_name);
	int tag = dwarf_tag(die);
	bool is_scope = die_is_aggregate(die) || die_flag(die, DW_AT_enum_class) ||
			(tag == DW_TAG_namespace && !die_flag(die, DW_AT_export_symbols));
	return name && is_scope ? arena_printf(arena, "%s%s::", scope, name) : scope;
}

static const char *scope_around(struct dwarf_module *module, Dwarf_Die *die)
{
	const char *scope = "";
	struct die_list parents = enclosing(module, die);
	VECTOR_EACH (parent, parents)
		scope = scope_inside(module->arena, scope, parent);
	return scope;
}

static void add_candidates(struct resolving *resolving, struct die_list found, bool is_foreign)
{
	VECTOR_EACH (die, found) {
		if (is_foreign && !die_flag(die, DW_AT_external))
			continue;
		struct candidate added = { *die, scope_around(resolving->module, die), is_foreign };
		struct candidate *same = NULL;
		VECTOR_EACH (candidate, resolving->candidates)
			if (strcmp(candidate->scope, added.scope) == 0)
				same = candidate;
		if (!same)
			VECTOR_PUSH(resolving->module->arena, resolving->candidates, added);
		else if (!is_foreign && dwarf_hasattr(die, DW_AT_location))
			*same = added;
	}
}

/* Only GCC describes the variables that a unit takes from others.  Finding those means reading
 * every unit, so the symbol table is asked first whether there can be any. */
static bool may_use_foreign(struct resolving *resolving, struct dwarf_unit *unit)
{
	if (dwarf_is_by_gcc(unit) || (resolving->candidates.count && !dwarf_unit_has_scopes(unit)))
		return false;
	const char *name = resolving->name;
	const char *mangled = arena_printf(resolving->module->arena, "%zu%s", strlen(name), name);
	size_t count = 0;
	VECTOR_EACH (symbol, *elf_file_symbols(resolving->module->file))
		count += (symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
			 (strcmp(symbol->name, name) == 0 || strstr(symbol->name, mangled));
	size_t own = 0;
	VECTOR_EACH (candidate, resolving->candidates)
		own += dwarf_hasattr(&candidate->die, DW_AT_location);
	return count > own;
}

Dwarf_Die dwarf_enumerator_in(Dwarf_Die *type, const char *name)
{
	if (dwarf_tag(type) == DW_TAG_enumeration_type && !die_flag(type, DW_AT_enum_class))
		EACH_CHILD (enumerator, type)
			if (is_named(&enumerator, name))
				return enumerator;
	return (Dwarf_Die){ 0 };
}

static bool settle_in_scope(struct resolving *resolving, const char *scope)
{
	VECTOR_EACH (candidate, resolving->candidates)
		if (strcmp(candidate->scope, scope) == 0)
			return settle(resolving, candidate->die);
	return false;
}

static bool search_class(struct resolving *resolving, Dwarf_Die class)
{
	class = dwarf_class_definition(resolving->module, class);
	if (!class.addr || ++resolving->steps > DEEPEST_NESTING)
		return false;
	EACH_CHILD (child, &class) {
		int tag = dwarf_tag(&child);
		if (settle(resolving, dwarf_enumerator_in(&child, resolving->name)))
			return true;
		if ((tag != DW_TAG_member && tag != DW_TAG_variable) ||
		    !is_named(&child, resolving->name))
			continue;
		resolving->meaning.is_member = !dwarf_hasattr(&child, DW_AT_declaration);
		return (!resolving->meaning.is_member &&
			settle_in_scope(resolving, scope_around(resolving->module, &child))) ||
		       settle(resolving, child);
	}
	EACH_CHILD (child, &class)
		if ((dwarf_tag(&child) == DW_TAG_inheritance ||
		     (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_name))) &&
		    search_class(resolving, die_type(&child)))
			return true;
	return false;
}

/* Follows a using-declaration of the name, and notes the using-directives. */
static bool search_imports(struct resolving *resolving, Dwarf_Die *scope)
{
	struct dwarf_module *module = resolving->module;
	const struct die_list *children = dwarf_children(module, scope);
	VECTOR_EACH (child, *children) {
		int tag = dwarf_tag(child);
		if (tag != DW_TAG_imported_module && tag != DW_TAG_imported_declaration)
			continue;
		Dwarf_Die imported = die_reference(child, DW_AT_import);
		if (imported.addr && tag == DW_TAG_imported_module)
			VECTOR_PUSH(module->arena, resolving->used,
				    scope_inside(module->arena, scope_around(module, &imported),
						 &imported));
		else if (is_named(&imported, resolving->name) &&
			 settle_in_scope(resolving, scope_around(module, &imported)))
			return true;
	}
	return false;
}

/* The names of a used namespace count in the nearest scope that holds both it and the directive. */
static bool search_namespace(struct resolving *resolving, const char *scope)
{
	if (settle_in_scope(resolving, scope))
		return true;
	return VECTOR_ANY(used, resolving->used,
			  starts_with(*used, scope) && settle_in_scope(resolving, *used));
}

static bool search_outwards(struct resolving *resolving, Dwarf_Die *function);

/* The body of a function, from inside a lambda or a local class. */
static bool search_outer_block(struct resolving *resolving, Dwarf_Die *block)
{
	EACH_CHILD (child, block) {
		int tag = dwarf_tag(&child);
		bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
		if (settle(resolving, is_variable && is_named(&child, resolving->name)
					      ? child
					      : dwarf_enumerator_in(&child, resolving->name)))
			return true;
	}
	return dwarf_tag(block) == DW_TAG_subprogram && search_outwards(resolving, block);
}

static bool search_outwards(struct resolving *resolving, Dwarf_Die *function)
{
	struct dwarf_module *module = resolving->module;
	struct die_list parents = enclosing(module, function);
	if (++resolving->steps > DEEPEST_NESTING)
		return false;
	for (size_t index = parents.count; index--;) {
		Dwarf_Die *parent = &parents.items[index];
		int tag = dwarf_tag(parent);
		if (die_is_aggregate(parent) ? search_class(resolving, *parent)
					     : search_imports(resolving, parent))
			return true;
		if (tag == DW_TAG_subprogram)
			return search_outer_block(resolving, parent);
		if (tag == DW_TAG_lexical_block && search_outer_block(resolving, parent))
			return true;
		if ((tag == DW_TAG_namespace || !index) &&
		    search_namespace(resolving, scope_inside(module->arena,
							     scope_around(module, parent), parent)))
			return true;
	}
	return false;
}

static bool search_blocks(struct resolving *resolving, Dwarf_Die *block, uint64_t address,
			  unsigned depth)
{
	EACH_CHILD (child, block)
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_NESTING &&
		    dwarf_haspc(&child, address) > 0 &&
		    search_blocks(resolving, &child, address, depth + 1))
			return true;
	Dwarf_Die origin = die_origin(block);
	return search_imports(resolving, block) ||
	       (origin.addr != block->addr && search_imports(resolving, &origin));
}

/* A name that the function cannot see serves too, if the unit has it only once. */
static void settle_anywhere(struct resolving *resolving)
{
	struct meaning *meaning = &resolving->meaning;
	const char *names = NULL;
	VECTOR_EACH (candidate, resolving->candidates) {
		if (candidate->is_foreign)
			continue;
		meaning->die = candidate->die;
		bool is_first = !names;
		names = arena_printf(resolving->module->arena, "%s%s%s%s", is_first ? "" : names,
				     is_first ? "" : ", ", candidate->scope, resolving->name);
		meaning->rivals = is_first ? NULL : names;
	}
}

/* Go's variables have their package in their name, as its functions do. */
static const char *in_go_package(struct dwarf_unit *unit, const char *name)
{
	const char *package = die_text(dwarf_unit_root(unit), DW_AT_name);
	return package && dwarf_is_by_go(unit)
		       ? arena_printf(unit->view.module->arena, "%s.%s", package, name)
		       : NULL;
}

struct meaning dwarf_meaning_of(struct code_place place, struct dwarf_unit *unit, const char *name)
{
	struct resolving resolving = { .module = place.module, .name = name };
	const char *qualified = in_go_package(unit, name);
	if (qualified)
		return (struct meaning){ .die = dwarf_find_variable(&unit->view, qualified) };
	add_candidates(&resolving, dwarf_namesakes(&unit->view, VARIABLES, name), false);
	add_candidates(&resolving, dwarf_namesakes(&unit->view, ENUMERATORS, name), false);
	if (may_use_foreign(&resolving, unit))
		add_candidates(&resolving, dwarf_namesakes(&place.module->view, VARIABLES, name),
			       true);
	Dwarf_Die *function =
		place.function && dwarf_unit_has_scopes(unit) ? &place.function->die : NULL;
	if (!(function && (search_blocks(&resolving, function, place.address, 0) ||
			   search_outwards(&resolving, function))) &&
	    !search_namespace(&resolving, ""))
		settle_anywhere(&resolving);
	return resolving.meaning;
}
