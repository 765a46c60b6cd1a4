/* Finding types, globals and enumerators by name.  Units are indexed only until a search ends. */
#include "common/base/text.h"
#include "translator/debuginfo/dwarf/module.h"

struct indexing {
	struct dwarf_unit *unit;
	struct definitions *into;
	enum category category;
	struct table imported; /* used only for a unit's own index */
	unsigned depth;
};

static bool is_own(const struct indexing *indexing)
{
	return indexing->into == &indexing->unit->own;
}

static void add_under(struct indexing *indexing, const char *name, Dwarf_Die *die)
{
	struct arena *arena = indexing->unit->view.module->arena;
	struct definition **link = (struct definition **)table_insert_name(
		arena, &indexing->into->tables[indexing->category],
		canonical_spelling(arena, name));
	/* Every unit repeats the types of its headers; one of each kind is enough. */
	for (; *link && indexing->category != VARIABLES; link = &(*link)->next)
		if (dwarf_tag(&(*link)->die) == dwarf_tag(die) &&
		    (indexing->category == TYPES || !is_own(indexing)))
			return;
	struct definition *definition = ARENA_NEW(arena, struct definition);
	*definition = (struct definition){ *die, *link };
	*link = definition;
}

/* A name without its scopes is marked, so that what really has none comes first. */
static void add(struct indexing *indexing, Dwarf_Die *die, const char *scope)
{
	struct dwarf_module *module = indexing->unit->view.module;
	const char *name = die_text(die, DW_AT_name), *full = name;
	if (!name)
		return;
	if (dwarf_hasattr(die, DW_AT_specification) || dwarf_hasattr(die, DW_AT_abstract_origin))
		full = dwarf_scoped_name(module, die);
	else if (*scope)
		full = arena_printf(module->arena, "%s%s", scope, name);
	add_under(indexing, full, die);
	if (full != name)
		add_under(indexing, arena_printf(module->arena, ":%s", name), die);
}

static bool has_storage(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_location) ||
	       dwarf_hasattr_integrate(die, DW_AT_const_value);
}

static void index_declaration(Dwarf_Die *die, const char *scope, void *data);

static void index_import(struct indexing *indexing, Dwarf_Die *die)
{
	struct arena *arena = indexing->unit->view.module->arena;
	Dwarf_Die root = die_reference(die, DW_AT_import);
	if (!root.addr || table_find_pointer(&indexing->imported, root.addr))
		return;
	*table_insert_pointer(arena, &indexing->imported, root.addr) = indexing;
	dwarf_visit_declarations(arena, &root, index_declaration, indexing);
}

static void index_nested(struct indexing *indexing, Dwarf_Die *die, const char *scope)
{
	const char *inner = NULL, *name = die_text(die, DW_AT_name);
	struct dwarf_unit *unit = indexing->unit;
	if (!name || !dwarf_unit_has_scopes(unit))
		return;
	EACH_CHILD (child, die) {
		if (!die_is_aggregate(&child) && dwarf_tag(&child) != DW_TAG_enumeration_type)
			continue;
		if (!inner)
			inner = arena_printf(unit->view.module->arena, "%s%s::", scope, name);
		index_declaration(&child, inner, indexing);
	}
}

static void index_declaration(Dwarf_Die *die, const char *scope, void *data)
{
	struct indexing *indexing = data;
	int tag = dwarf_tag(die);
	if (indexing->depth >= DEEPEST_NESTING / 8)
		return;
	indexing->depth++;
	if (tag == DW_TAG_imported_unit && is_own(indexing)) {
		index_import(indexing, die);
	} else if (indexing->category == VARIABLES) {
		if (tag == DW_TAG_variable && (is_own(indexing) || has_storage(die)))
			add(indexing, die, scope);
	} else if (tag == DW_TAG_enumeration_type && indexing->category == ENUMERATORS) {
		EACH_CHILD (child, die)
			add(indexing, &child, scope);
	} else if (die_is_aggregate(die) || tag == DW_TAG_enumeration_type ||
		   tag == DW_TAG_typedef || tag == DW_TAG_base_type) {
		if (indexing->category == TYPES && !dwarf_hasattr(die, DW_AT_declaration))
			add(indexing, die, scope);
		if (die_is_aggregate(die))
			index_nested(indexing, die, scope);
	}
	indexing->depth--;
}

static void index_unit(struct dwarf_unit *unit, struct definitions *into, enum category category)
{
	struct indexing indexing = { .unit = unit, .into = into, .category = category };
	into->units_read[category]++;
	dwarf_visit_declarations(unit->view.module->arena, dwarf_unit_root(unit), index_declaration,
				 &indexing);
}

struct wanted {
	enum category category;
	const char *name;
	int tag; /* or 0 */
};

static bool has_tag(Dwarf_Die *die, int tag)
{
	int found = dwarf_tag(die);
	return !tag || found == tag || (tag == DW_TAG_structure_type && found == DW_TAG_class_type);
}

/* Prefers a variable's definition to its declaration. */
static struct definition *look_up(const struct definitions *index, struct wanted wanted)
{
	struct definition *best = NULL;
	for (struct definition *found =
		     table_find_name(&index->tables[wanted.category], wanted.name);
	     found; found = found->next)
		if (has_tag(&found->die, wanted.tag) && (!best || has_storage(&found->die)))
			best = found;
	return best;
}

static struct wanted in_any_scope(struct dwarf_module *module, struct wanted wanted)
{
	wanted.name = arena_printf(module->arena, ":%s", wanted.name);
	return wanted;
}

static struct definition *find_in_unit(struct dwarf_unit *unit, struct wanted wanted)
{
	if (!unit->own.units_read[wanted.category])
		index_unit(unit, &unit->own, wanted.category);
	struct definition *found = look_up(&unit->own, wanted);
	return found ? found : look_up(&unit->own, in_any_scope(unit->view.module, wanted));
}

static bool index_next_unit(struct dwarf_module *module, enum category category)
{
	size_t next = module->definitions.units_read[category];
	if (!dwarf_module_read(module, NULL) || next >= module->units.count)
		return false;
	index_unit(module->units.items[next], &module->definitions, category);
	return true;
}

static struct definition *find_in_module(struct dwarf_module *module, struct wanted wanted)
{
	struct definition *found;
	while (!(found = look_up(&module->definitions, wanted)))
		if (!index_next_unit(module, wanted.category))
			return look_up(&module->definitions, in_any_scope(module, wanted));
	return found;
}

static Dwarf_Die find(struct dwarf_view *view, struct wanted wanted)
{
	wanted.name = canonical_spelling(view->module->arena, wanted.name);
	struct definition *found = view->unit ? find_in_unit(view->unit, wanted) : NULL;
	if (!found || (wanted.category == VARIABLES && !has_storage(&found->die))) {
		struct definition *elsewhere = find_in_module(view->module, wanted);
		found = elsewhere ? elsewhere : found;
	}
	return found ? found->die : (Dwarf_Die){ 0 };
}

struct debug_type *dwarf_find_type(struct debug_module *interface, const char *name)
{
	static const struct {
		const char *word;
		int tag;
	} keywords[] = { { "struct ", DW_TAG_structure_type },
			 { "class ", DW_TAG_structure_type },
			 { "union ", DW_TAG_union_type },
			 { "enum ", DW_TAG_enumeration_type } };
	struct dwarf_view *view = (struct dwarf_view *)interface;
	struct wanted wanted = { TYPES, name, 0 };
	for (size_t index = 0; index < ARRAY_LENGTH(keywords); index++)
		if (starts_with(name, keywords[index].word))
			wanted = (struct wanted){ TYPES, name + strlen(keywords[index].word),
						  keywords[index].tag };
	Dwarf_Die die = find(view, wanted);
	return die.addr ? dwarf_type(view->module, die) : NULL;
}

bool dwarf_find_enumerator(struct debug_module *interface, const char *name, int64_t *value)
{
	Dwarf_Die die =
		find((struct dwarf_view *)interface, (struct wanted){ ENUMERATORS, name, 0 });
	*value = die_number(&die, DW_AT_const_value, 0);
	return die.addr;
}

Dwarf_Die dwarf_find_definition(struct dwarf_module *module, Dwarf_Die *die)
{
	int tag = dwarf_tag(die) == DW_TAG_class_type ? DW_TAG_structure_type : dwarf_tag(die);
	struct wanted wanted = { TYPES, dwarf_scoped_name(module, die), tag };
	return wanted.name ? find(&module->view, wanted) : (Dwarf_Die){ 0 };
}

struct die_list dwarf_namesakes(struct dwarf_view *view, enum category category, const char *name)
{
	struct dwarf_module *module = view->module;
	struct definitions *index = view->unit ? &view->unit->own : &module->definitions;
	if (view->unit && !index->units_read[category])
		index_unit(view->unit, index, category);
	while (!view->unit && index_next_unit(module, category))
		;
	struct die_list list = { 0 };
	const char *keys[] = { name, arena_printf(module->arena, ":%s", name) };
	for (size_t key = 0; key < ARRAY_LENGTH(keys); key++)
		for (struct definition *found =
			     table_find_name(&index->tables[category], keys[key]);
		     found; found = found->next)
			VECTOR_PUSH(module->arena, list, found->die);
	return list;
}

Dwarf_Die dwarf_find_unit_variable(struct dwarf_unit *unit, const char *name)
{
	struct definition *found = find_in_unit(unit, (struct wanted){ VARIABLES, name, 0 });
	return found ? found->die : (Dwarf_Die){ 0 };
}

/* Link-time optimization leaves the name of the source file with the abstract entry. */
static const char *unit_path_of(struct dwarf_module *module, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), root = die_root(&origin);
	return dwarf_source_path(module, &root, die_text(&root, DW_AT_name));
}

/* Of several units that match, the one with the shortest path wins. */
static Dwarf_Die find_in_file(struct dwarf_module *module, const char *name, const char *file)
{
	while (index_next_unit(module, VARIABLES))
		;
	Dwarf_Die best = { 0 };
	size_t shortest = SIZE_MAX;
	const char *keys[] = { name, arena_printf(module->arena, ":%s", name) };
	for (size_t index = 0; index < ARRAY_LENGTH(keys) && !best.addr; index++)
		for (struct definition *found =
			     table_find_name(&module->definitions.tables[VARIABLES], keys[index]);
		     found; found = found->next) {
			const char *path = unit_path_of(module, &found->die);
			if (!path || !source_matches(file, path))
				path = dwarf_source_of(module, &found->die);
			if (path && source_matches(file, path) && strlen(path) < shortest) {
				best = found->die;
				shortest = strlen(path);
			}
		}
	return best;
}

Dwarf_Die dwarf_find_variable(struct dwarf_view *view, const char *name)
{
	const char *at = strchr(name, '@');
	if (at)
		return find_in_file(view->module, arena_copy(view->module->arena, name, at - name),
				    at + 1);
	return find(view, (struct wanted){ VARIABLES, name, 0 });
}

Dwarf_Die dwarf_find_placed_variable(struct dwarf_module *module, Dwarf_Die *abstract)
{
	const char *name = dwarf_scoped_name(module, abstract);
	if (!name || has_storage(abstract))
		return *abstract;
	while (index_next_unit(module, VARIABLES))
		;
	for (struct definition *found = table_find_name(&module->definitions.tables[VARIABLES],
							canonical_spelling(module->arena, name));
	     found; found = found->next)
		if (die_origin(&found->die).addr == abstract->addr)
			return found->die;
	return (Dwarf_Die){ 0 };
}
