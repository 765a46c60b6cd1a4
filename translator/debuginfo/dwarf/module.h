/* module.h - one ELF file with its DWARF: its units, its functions and its types.
 * Everything is read on first use.  The DWARF is not trusted: what makes no sense counts as absent.
 */
#ifndef BPFTAP_DWARF_MODULE_H
#define BPFTAP_DWARF_MODULE_H
#include "common/elf/debug_file.h"
#include "translator/debuginfo/dwarf/names.h"
#include "translator/debuginfo/type.h"

#include <dwarf.h>

enum {
	DEEPEST_NESTING = 128
}; /* of entries, and of references between them */

/* Declares CHILD, a Dwarf_Die that is each child of PARENT in turn. */
#define EACH_CHILD(child, parent)                                   \
	for (Dwarf_Die child = die_first_child(parent); child.addr; \
	     child = die_next_sibling(&child))

struct die_list {
	VECTOR_FIELDS(Dwarf_Die);
};

/* The module as @cast and @var see it from one unit, whose own definitions come first. */
struct dwarf_view {
	struct debug_module interface;
	struct dwarf_module *module;
	struct dwarf_unit *unit; /* or NULL */
};

struct address_range {
	uint64_t start, end;
	void *owner;
};
struct range_list {
	VECTOR_FIELDS(struct address_range);
};

/* A place in the source.  Its line is 0 if it is not known. */
struct position {
	const char *file;
	int line, column;
};

/* A copy of a function's code: out of line, or inlined into `parent`. */
struct dwarf_function {
	Dwarf_Die die;
	struct dwarf_unit *unit;
	struct dwarf_function *parent;
	VECTOR(struct dwarf_function *) inlined;
	uint64_t entry;
	bool is_remainder; /* the compiler split this off a copy that has been entered already */

	/* Private. */
	struct position heading, call;
	uint64_t prologue_end;
	struct flow *flow;
	struct mark_list *marks;
	struct line_list *lines;
};

/* Definitions by their names, both with and without scopes. */
struct definition {
	Dwarf_Die die;
	struct definition *next;
};
enum category {
	TYPES,
	VARIABLES,
	ENUMERATORS,
	CATEGORY_COUNT
};
struct definitions {
	struct table tables[CATEGORY_COUNT];
	size_t units_read[CATEGORY_COUNT];
};

struct dwarf_unit {
	struct dwarf_view view;
	Dwarf_Die listed; /* only a skeleton if the unit was split off */

	/* Private. */
	Dwarf_Die root;
	struct range_list functions, scopes;
	struct definitions own;
	bool has_listed_inlines, has_read_functions, has_read_scopes, has_checked_borrowing,
		borrows;
};

struct dwarf_module {
	struct dwarf_view view;
	struct translation *translation;
	struct arena *arena;
	struct elf_file *file;
	bool is_kernel;
	unsigned word_size;
	const struct architecture
		*architecture; /* for its calls and the numbers of its registers */

	/* Private. */
	VECTOR(struct dwarf_unit *) units;
	struct range_list unit_ranges;
	struct table units_by_handle, types, identities, source_paths, children;
	struct definitions definitions;
	struct name_set symbols, inlines;
	struct table inlines_by_name, inlines_by_origin;
	Dwarf_CFI *frames;
	struct relocation_list *relocations;
	struct elf_file *package;
	unsigned mention_searches;
	bool has_sought_package, has_read_units, has_listed_inlines, has_read_borrowers;
};

/* module.c */

/* NAME is what messages and kprobes call it. */
struct dwarf_module *dwarf_module_of(struct translation *translation, struct elf_file *file,
				     const char *name, enum address_space space);

/* Lists the units.  False if there is no DWARF; WHY may be NULL. */
bool dwarf_module_read(struct dwarf_module *module, const char **why);
/* Adds to that reason where the DWARF can be had. */
const char *dwarf_explain_absence(struct dwarf_module *module, const char *why);
struct dwarf_unit *dwarf_unit_at(struct dwarf_module *module, uint64_t address);
struct dwarf_unit *dwarf_unit_of(struct dwarf_module *module, Dwarf_Die *die);
Dwarf_Die *dwarf_unit_root(struct dwarf_unit *unit);
bool dwarf_unit_has_scopes(struct dwarf_unit *unit); /* false for C */

bool dwarf_is_by_gcc(struct dwarf_unit *unit);
bool dwarf_is_optimized_by_gcc(struct dwarf_unit *unit);
bool dwarf_is_by_go(struct dwarf_unit *unit);

/* The entries around DIE, from the root of its unit inwards. */
struct die_list dwarf_parents(struct dwarf_module *module, Dwarf_Die *die);
const struct die_list *dwarf_children(struct dwarf_module *module, Dwarf_Die *parent);

/* Calls VISIT for what ROOT declares outside of functions and classes.  SCOPE is like "a::b::". */
typedef void declaration_visitor(Dwarf_Die *die, const char *scope, void *data);
void dwarf_visit_declarations(struct arena *arena, Dwarf_Die *root, declaration_visitor *visit,
			      void *data);

/* The name with the namespaces and classes around it, or NULL. */
const char *dwarf_scoped_name(struct dwarf_module *module, Dwarf_Die *die);

/* Full paths, or NULL: of the file that declares DIE, and of one that a line table names. */
const char *dwarf_source_of(struct dwarf_module *module, Dwarf_Die *die);
const char *dwarf_file_of(struct dwarf_module *module, Dwarf_Die *die, unsigned file_attribute);
const char *dwarf_source_path(struct dwarf_module *module, Dwarf_Die *root, const char *name);

/* entries.c: small questions about entries.  One that is absent has no `addr`. */
Dwarf_Die die_first_child(Dwarf_Die *parent);
Dwarf_Die die_next_sibling(Dwarf_Die *die);
Dwarf_Die die_root(Dwarf_Die *die);
Dwarf_Die die_reference(Dwarf_Die *die, unsigned attribute); /* of DIE itself */
Dwarf_Die die_origin(Dwarf_Die *die);                        /* the abstract entry, or DIE */
/* These look at what DIE completes, too. */
Dwarf_Die die_type(Dwarf_Die *die);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback);
const char *die_text(Dwarf_Die *die, unsigned attribute);
bool die_flag(Dwarf_Die *die, unsigned attribute);
const char *die_linkage_name(Dwarf_Die *die);
bool die_is_aggregate(Dwarf_Die *die);

void ranges_add(struct arena *arena, struct range_list *ranges, Dwarf_Die *die, void *owner);
void ranges_sort(struct range_list *ranges);
/* Returns the last of the sorted ranges that start at or before ADDRESS, or NULL. */
const struct address_range *ranges_before(const struct range_list *ranges, uint64_t address);
void *ranges_owner(const struct range_list *ranges, uint64_t address);

/* packages.c: the other half of the skeleton unit LISTED, if the module has a package with it. */
Dwarf_Die dwarf_packaged_unit(struct dwarf_module *module, Dwarf_Die *listed);

/* definitions.c */
struct debug_type *dwarf_find_type(struct debug_module *interface, const char *name);
bool dwarf_find_enumerator(struct debug_module *interface, const char *name, int64_t *value);
/* The definition of the struct, class or union that DIE only declares. */
Dwarf_Die dwarf_find_definition(struct dwarf_module *module, Dwarf_Die *die);
/* All that is called NAME in any scope: in the view's unit if it has one, and else in all. */
struct die_list dwarf_namesakes(struct dwarf_view *view, enum category category, const char *name);
/* A global that UNIT defines or declares. */
Dwarf_Die dwarf_find_unit_variable(struct dwarf_unit *unit, const char *name);
/* The entry that gives a place to the variable ABSTRACT. */
Dwarf_Die dwarf_find_placed_variable(struct dwarf_module *module, Dwarf_Die *abstract);
/* NAME is "name" or "name@file". */
Dwarf_Die dwarf_find_variable(struct dwarf_view *view, const char *name);

/* types.c.  An absent DIE is void. */
struct debug_type *dwarf_type(struct dwarf_module *module, Dwarf_Die die);
/* The entry with the members of the class that DIE names, if there is one. */
Dwarf_Die dwarf_class_definition(struct dwarf_module *module, Dwarf_Die die);
/* Whether TYPE holds or points to something whose size only the running program knows. */
bool dwarf_type_leads_to_run_time_size(struct debug_type *type);
/* The entry with the length of an array. */
Dwarf_Die dwarf_array_dimension(struct debug_type *type);
/* Whether C++ passes and returns it by address, whatever its size. */
bool dwarf_type_is_pinned(struct debug_type *type);

/* type_names.c.  A canonical name has no typedefs or qualifiers. */
const char *dwarf_type_name(struct arena *arena, Dwarf_Die die, bool canonical);
#endif
