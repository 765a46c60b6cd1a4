/* libdw finds units only through .debug_aranges, which Clang leaves out, and functions by reading
 * the whole unit each time; so both are indexed here. */
#include "runtime/symbols/source_lines.h"

#include "common/base/table.h"
#include "common/elf/go_table.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
	DEEPEST_SCOPE = 128,
	MOST_RANGES = 1 << 22,
};

struct range {
	uint64_t start, end;
	Dwarf_Die entry;
};

struct range_list {
	VECTOR_FIELDS(struct range);
};

struct source_index {
	struct arena *arena;
	struct range_list units;
	struct table functions; /* a struct range_list for each unit */
	struct table places;
	size_t range_count;
	bool has_lines;
	const struct go_table *go;
	struct elf_file *unread; /* its DWARF is read once something needs it */
};

static void add_ranges(struct source_index *index, Dwarf_Die *entry, struct range_list *list)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; index->range_count < MOST_RANGES &&
				 (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;
	     index->range_count++)
		/* What the linker discarded is left at 0. */
		if (start && start < end)
			VECTOR_PUSH(index->arena, *list, (struct range){ start, end, *entry });
}

/* Of ranges with one start, the longest comes last. */
static int compare_ranges(const void *one, const void *other)
{
	const struct range *left = one, *right = other;
	return COMPARE(left->start, right->start) ?: COMPARE(left->end, right->end);
}

static void sort_ranges(struct range_list *list)
{
	VECTOR_SORT(*list, compare_ranges);
}

static Dwarf_Die *find_range(struct range_list *list, uint64_t address)
{
	size_t low = COUNT_BEFORE(index, list->count, list->items[index].start <= address);
	return low && address < list->items[low - 1].end ? &list->items[low - 1].entry : NULL;
}

static void add_units(struct source_index *index, Dwarf *dwarf)
{
	Dwarf_Die entry;
	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
		if (entry.addr)
			add_ranges(index, &entry, &index->units);
	sort_ranges(&index->units);
}

struct source_index *source_index_create(struct arena *arena, Dwarf *dwarf, bool with_lines)
{
	struct source_index *index = ARENA_NEW(arena, struct source_index);
	index->arena = arena;
	index->has_lines = with_lines;
	add_units(index, dwarf);
	return index;
}

struct source_index *source_index_of_file(struct arena *arena, struct elf_file *file,
					  bool with_lines)
{
	struct source_index *index = source_index_create(arena, NULL, with_lines);
	index->go = file ? elf_file_go_table(file) : NULL;
	index->unread = file;
	return index;
}

static void read_dwarf(struct source_index *index)
{
	const char *why;
	if (index->unread)
		add_units(index, elf_file_dwarf(index->unread, &why));
	index->unread = NULL;
}

/* Entries must come by rising offset, or a forged sibling could have us read them over and over. */
static void add_entries(struct source_index *index, Dwarf_Die *scope, int tag, unsigned depth,
			Dwarf_Off *reached, struct range_list *list)
{
	Dwarf_Die child;
	if (depth == DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
		return;
	do {
		if (dwarf_dieoffset(&child) <= *reached)
			return;
		*reached = dwarf_dieoffset(&child);
		if (dwarf_tag(&child) == tag)
			add_ranges(index, &child, list);
		add_entries(index, &child, tag, depth + 1, reached, list);
	} while (dwarf_siblingof(&child, &child) == 0);
}

static Dwarf_Die *find_function(struct source_index *index, Dwarf_Die *unit, uint64_t address)
{
	void **place = table_insert_pointer(index->arena, &index->functions, unit->addr);
	if (!*place) {
		*place = ARENA_NEW(index->arena, struct range_list);
		add_entries(index, unit, DW_TAG_subprogram, 0, &(Dwarf_Off){ 0 }, *place);
		sort_ranges(*place);
	}
	return find_range(*place, address);
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;
	if (dwarf_child(scope, &child) != 0)
		return false;
	do {
		if (dwarf_haspc(&child, address) == 1) {
			*scope = child;
			return true;
		}
	} while (dwarf_siblingof(&child, &child) == 0);
	return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint64_t number_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
	return number;
}

static const char *name_of(struct arena *arena, Dwarf_Die *function)
{
	const char *symbol = text_of(function, DW_AT_linkage_name);
	const char *name = symbol ? demangle(arena, symbol, true) : NULL;
	if (!name)
		name = text_of(function, DW_AT_name);
	return arena_string(arena, name ? name : "?");
}

static const char *whole_path(struct arena *arena, Dwarf_Die *unit, const char *file)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);
	if (file && *file != '/' && folder && *folder == '/')
		return arena_printf(arena, "%s/%s", folder, file);
	return file ? arena_string(arena, file) : NULL;
}

static struct source_place place_of_call(struct arena *arena, Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Files *files;
	const char *file = NULL;
	if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
		file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
	return (struct source_place){ .file = whole_path(arena, unit, file),
				      .line = number_of(call, DW_AT_call_line) };
}

static struct source_place place_of_instruction(struct arena *arena, Dwarf_Die *unit,
						uint64_t address)
{
	int number = 0;
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
	if (!line || dwarf_lineno(line, &number) != 0)
		return (struct source_place){ 0 };
	return (struct source_place){
		.file = whole_path(arena, unit, dwarf_linesrc(line, NULL, NULL)), .line = number
	};
}

static bool find_in_go(const struct source_index *index, uint64_t address,
		       struct source_places *places)
{
	struct go_function function;
	if (!index->go || !go_function_at(index->go, address, &function))
		return false;
	do {
		struct go_place place = go_place_at(index->go, &function, address);
		VECTOR_PUSH(
			index->arena, *places,
			(struct source_place){ places->count < DEEPEST_SCOPE ? place.inlined : NULL,
					       place.file, place.line });
		address = place.call;
	} while (VECTOR_LAST(*places).inlined);
	return true;
}

static void list_go_bounds(const struct source_index *index, enum go_column column,
			   struct address_list *bounds)
{
	for (size_t number = 0; index->go && number < go_function_count(index->go); number++) {
		struct go_function function = go_function_numbered(index->go, number);
		struct go_run run = go_runs(index->go, &function, column);
		VECTOR_PUSH(index->arena, *bounds, function.address);
		while (bounds->count < 4 * (size_t)MOST_RANGES && go_next_run(index->go, &run))
			VECTOR_PUSH(index->arena, *bounds, run.end);
	}
}

const struct source_places *source_index_find(struct source_index *index, uint64_t address)
{
	struct arena *arena = index->arena;
	void **cached = table_insert(arena, &index->places, &address, sizeof(address));
	if (*cached)
		return *cached;
	struct source_places *places = *cached = ARENA_NEW(arena, struct source_places);
	if (find_in_go(index, address, places))
		return places;
	read_dwarf(index);
	Dwarf_Die *unit = find_range(&index->units, address);
	Dwarf_Die *function = unit ? find_function(index, unit, address) : NULL;
	Dwarf_Die calls[DEEPEST_SCOPE];
	size_t count = 0;
	if (function) {
		Dwarf_Die scope = *function;
		for (int depth = 0; depth < DEEPEST_SCOPE && enter_scope(&scope, address); depth++)
			if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
				calls[count++] = scope;
	}
	VECTOR_PUSH(arena, *places,
		    place_of_instruction(arena, index->has_lines ? unit : NULL, address));
	while (count--) {
		VECTOR_LAST(*places).inlined = name_of(arena, &calls[count]);
		VECTOR_PUSH(arena, *places,
			    index->has_lines ? place_of_call(arena, unit, &calls[count])
					     : (struct source_place){ 0 });
	}
	return places;
}

static void list_lines(struct arena *arena, Dwarf_Die *unit, struct address_list *bounds)
{
	Dwarf_Lines *lines;
	size_t count = 0;
	Dwarf_Addr address;
	if (dwarf_getsrclines(unit, &lines, &count) != 0)
		return;
	for (size_t index = 0; index < count && bounds->count < 4 * (size_t)MOST_RANGES; index++)
		if (dwarf_lineaddr(dwarf_onesrcline(lines, index), &address) == 0)
			VECTOR_PUSH(arena, *bounds, address);
}

void source_index_list_bounds(struct source_index *index, struct address_list *bounds)
{
	struct table seen = { 0 };
	struct range_list ranges = { 0 };
	list_go_bounds(index, index->has_lines ? GO_LINE : GO_INLINED_CALL, bounds);
	if (index->has_lines)
		list_go_bounds(index, GO_FILE, bounds);
	read_dwarf(index);
	VECTOR_EACH (unit, index->units) {
		VECTOR_PUSH(index->arena, ranges, *unit);
		void **place = table_insert_pointer(index->arena, &seen, unit->entry.addr);
		if (*place)
			continue;
		*place = unit;
		if (index->has_lines)
			list_lines(index->arena, &unit->entry, bounds);
		else
			add_entries(index, &unit->entry, DW_TAG_inlined_subroutine, 0,
				    &(Dwarf_Off){ 0 }, &ranges);
	}
	VECTOR_EACH (range, ranges) {
		VECTOR_PUSH(index->arena, *bounds, range->start);
		VECTOR_PUSH(index->arena, *bounds, range->end);
	}
}
