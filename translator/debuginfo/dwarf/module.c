/* A module's units, and the scopes and source files of what they declare. */
#include "translator/debuginfo/dwarf/module.h"

#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/dwarf/variables.h"

TRANSLATION_STATE_BY_KEY(struct dwarf_module *, module_by_file);

struct dwarf_module *dwarf_module_of(struct translation *translation, struct elf_file *file,
				     const char *name, enum address_space space)
{
	struct arena *arena = translation->arena;
	struct dwarf_module **entry =
		module_by_file(translation, arena_printf(arena, "%p", (void *)file));
	if (*entry)
		return *entry;
	struct dwarf_module *module = *entry = ARENA_NEW(arena, struct dwarf_module);
	module->translation = translation;
	module->arena = arena;
	module->file = file;
	module->is_kernel = space == SPACE_KERNEL;
	module->word_size = elf_file_word_size(file);
	module->architecture = architecture_for(module->word_size);
	module->view.module = module;
	module->view.interface = (struct debug_module){
		.name = name,
		.space = space,
		.find_type = dwarf_find_type,
		.find_global = dwarf_find_global,
		.find_enumerator = dwarf_find_enumerator,
	};
	return module;
}

static struct dwarf_unit *add_unit(struct dwarf_module *module, Dwarf_Die root)
{
	struct dwarf_unit *unit = ARENA_NEW(module->arena, struct dwarf_unit);
	unit->view = module->view;
	unit->view.unit = unit;
	unit->listed = root;
	*table_insert_pointer(module->arena, &module->units_by_handle, root.cu) = unit;
	return unit;
}

static void list_units(struct dwarf_module *module, Dwarf *dwarf)
{
	Dwarf_Die root;
	for (Dwarf_CU *handle = NULL;
	     dwarf && dwarf_get_units(dwarf, handle, &handle, NULL, NULL, &root, NULL) == 0;) {
		if (!root.addr)
			continue;
		struct dwarf_unit *unit = add_unit(module, root);
		VECTOR_PUSH(module->arena, module->units, unit);
		ranges_add(module->arena, &module->unit_ranges, &root, unit);
	}
}

bool dwarf_module_read(struct dwarf_module *module, const char **why)
{
	const char *unwanted;
	Dwarf *dwarf = elf_file_dwarf(module->file, why ? why : &unwanted);
	if (dwarf && !module->has_read_units) {
		module->has_read_units = true;
		list_units(module, dwarf);
		list_units(module, dwarf_getalt(dwarf));
		ranges_sort(&module->unit_ranges);
	}
	return dwarf;
}

const char *dwarf_explain_absence(struct dwarf_module *module, const char *why)
{
	const char *name = module->file->name;
	bool is_packaged = starts_with(name, "/usr/") && !starts_with(name, "/usr/local/");
	return arena_printf(module->arena, "%s (%s)", why,
			    is_packaged ? "install its debug package, PACKAGE-dbgsym on Debian and "
					  "Ubuntu or PACKAGE-debuginfo on Fedora, or set "
					  "DEBUGINFOD_URLS"
					: "build it with -g, or install its debug package");
}

struct dwarf_unit *dwarf_unit_at(struct dwarf_module *module, uint64_t address)
{
	return dwarf_module_read(module, NULL) ? ranges_owner(&module->unit_ranges, address) : NULL;
}

struct dwarf_unit *dwarf_unit_of(struct dwarf_module *module, Dwarf_Die *die)
{
	struct dwarf_unit *unit = table_find_pointer(&module->units_by_handle, die->cu);
	/* The type units of a split file are in no list. */
	return unit ? unit : add_unit(module, die_root(die));
}

Dwarf_Die *dwarf_unit_root(struct dwarf_unit *unit)
{
	if (unit->root.addr || !unit->listed.addr)
		return &unit->root;
	struct dwarf_module *module = unit->view.module;
	uint8_t kind;
	Dwarf_Die split;
	unit->root = unit->listed;
	if (dwarf_cu_info(unit->listed.cu, NULL, &kind, NULL, &split, NULL, NULL, NULL) != 0 ||
	    kind != DW_UT_skeleton)
		return &unit->root;
	if (!split.addr)
		split = dwarf_packaged_unit(module, &unit->listed);
	if (split.addr) {
		unit->root = split;
		*table_insert_pointer(module->arena, &module->units_by_handle, split.cu) = unit;
	}
	return &unit->root;
}

static const char *scope_inside(struct arena *arena, const char *scope, Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_name);
	if (!name && dwarf_tag(die) == DW_TAG_namespace)
		name = "(anonymous namespace)";
	return name ? arena_printf(arena, "%s%s::", scope, name) : scope;
}

static void visit_scope(struct arena *arena, Dwarf_Die *parent, const char *scope, unsigned depth,
			declaration_visitor *visit, void *data)
{
	EACH_CHILD (child, parent) {
		if (dwarf_tag(&child) != DW_TAG_namespace)
			visit(&child, scope, data);
		else if (depth < DEEPEST_NESTING)
			visit_scope(arena, &child, scope_inside(arena, scope, &child), depth + 1,
				    visit, data);
	}
}

void dwarf_visit_declarations(struct arena *arena, Dwarf_Die *root, declaration_visitor *visit,
			      void *data)
{
	visit_scope(arena, root, "", 0, visit, data);
}

/* DWARF has no links to parents.  This notes where in the unit each scope starts and resumes. */
static void read_scopes(struct dwarf_unit *unit, Dwarf_Die *parent, const char *scope,
			unsigned depth)
{
	struct arena *arena = unit->view.module->arena;
	EACH_CHILD (child, parent) {
		if (!unit->scopes.count || VECTOR_LAST(unit->scopes).owner != scope)
			VECTOR_PUSH(arena, unit->scopes,
				    (struct address_range){ (uintptr_t)child.addr, UINT64_MAX,
							    (void *)scope });
		if ((dwarf_tag(&child) == DW_TAG_namespace || die_is_aggregate(&child)) &&
		    depth < DEEPEST_NESTING && dwarf_haschildren(&child) > 0)
			read_scopes(unit, &child, scope_inside(arena, scope, &child), depth + 1);
	}
}

bool dwarf_unit_has_scopes(struct dwarf_unit *unit)
{
	uint64_t language = die_number(dwarf_unit_root(unit), DW_AT_language, 0);
	return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 &&
	       language != DW_LANG_C11;
}

bool dwarf_is_by_gcc(struct dwarf_unit *unit)
{
	const char *producer = die_text(dwarf_unit_root(unit), DW_AT_producer);
	return producer && starts_with(producer, "GNU");
}

bool dwarf_is_optimized_by_gcc(struct dwarf_unit *unit)
{
	const char *producer = die_text(dwarf_unit_root(unit), DW_AT_producer);
	bool optimized = false;
	if (!dwarf_is_by_gcc(unit))
		return false;
	for (; (producer = strstr(producer, " -O")); producer++)
		optimized = producer[3] != '0';
	return optimized;
}

bool dwarf_is_by_go(struct dwarf_unit *unit)
{
	return !dwarf_is_by_gcc(unit) &&
	       die_number(dwarf_unit_root(unit), DW_AT_language, 0) == DW_LANG_Go;
}

const struct die_list *dwarf_children(struct dwarf_module *module, Dwarf_Die *parent)
{
	void **entry = table_insert_pointer(module->arena, &module->children, parent->addr);
	if (!*entry) {
		struct die_list *children = *entry = ARENA_NEW(module->arena, struct die_list);
		EACH_CHILD (child, parent)
			VECTOR_PUSH(module->arena, *children, child);
	}
	return *entry;
}

/* An entry lies between its parent and that one's next sibling. */
struct die_list dwarf_parents(struct dwarf_module *module, Dwarf_Die *die)
{
	struct die_list parents = { 0 };
	for (Dwarf_Die next = die_root(die);
	     next.addr && next.addr != die->addr && parents.count < DEEPEST_NESTING;) {
		VECTOR_PUSH(module->arena, parents, next);
		const struct die_list *children = dwarf_children(module, &next);
		size_t low = COUNT_BEFORE(index, children->count,
					  children->items[index].addr <= die->addr);
		next = low ? children->items[low - 1] : (Dwarf_Die){ 0 };
	}
	return parents;
}

const char *dwarf_scoped_name(struct dwarf_module *module, Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_name);
	if (!name)
		return NULL;
	Dwarf_Die origin = die_origin(die);
	Dwarf_Die declaration = die_reference(&origin, DW_AT_specification);
	if (!declaration.addr)
		declaration = origin;
	struct dwarf_unit *unit = dwarf_unit_of(module, &declaration);
	if (!unit->has_read_scopes && dwarf_unit_has_scopes(unit))
		read_scopes(unit, dwarf_unit_root(unit), "", 0);
	unit->has_read_scopes = true;
	const char *scope = ranges_owner(&unit->scopes, (uintptr_t)declaration.addr);
	return scope && *scope ? arena_printf(module->arena, "%s%s", scope, name) : name;
}

const char *dwarf_source_path(struct dwarf_module *module, Dwarf_Die *root, const char *name)
{
	if (!name)
		return NULL;
	void **entry = table_insert_pointer(module->arena, &module->source_paths, name);
	if (*entry)
		return *entry;
	const char *folder = *name == '/' ? NULL : die_text(root, DW_AT_comp_dir);
	bool is_joined = folder && *folder == '/';
	/* libdw has already put a relative folder before the names that are right in it. */
	for (const char *slash;
	     folder && starts_with(name, "../") && (slash = strrchr(folder, '/')); name += 3) {
		folder = arena_copy(module->arena, folder, slash - folder);
		is_joined = true;
	}
	char *path = is_joined ? arena_printf(module->arena, "%s/%s", folder, name)
			       : arena_string(module->arena, name);
	for (char *dot; (dot = strstr(path, "/./"));)
		memmove(dot, dot + 2, strlen(dot + 2) + 1);
	return *entry = path;
}

/* dwarf_decl_file() takes file 0 for none, but that is the unit's own file in DWARF 5. */
const char *dwarf_file_of(struct dwarf_module *module, Dwarf_Die *die, unsigned file_attribute)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	Dwarf_Die root;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &index) != 0 ||
	    !dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&root, &files, NULL) != 0)
		return NULL;
	return dwarf_source_path(module, &root, dwarf_filesrc(files, index, NULL, NULL));
}

const char *dwarf_source_of(struct dwarf_module *module, Dwarf_Die *die)
{
	return dwarf_file_of(module, die, DW_AT_decl_file);
}
