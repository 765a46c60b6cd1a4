/* Line tables: where statements start, and where prologues end. */
#include "translator/debuginfo/dwarf/functions.h"

#include <stdlib.h>

struct row {
	uint64_t address;
	int line;
	const char *file; /* as the table spells it */
	bool is_statement, ends_prologue;
};

struct row_cursor {
	Dwarf_Lines *lines;
	size_t index, count;
};

static uint64_t address_of_row(const struct row_cursor *cursor, size_t index)
{
	Dwarf_Addr address = 0;
	dwarf_lineaddr(dwarf_onesrcline(cursor->lines, index), &address);
	return address;
}

/* Starts at the first row at or after ADDRESS. */
static struct row_cursor rows_from(struct dwarf_unit *unit, uint64_t address)
{
	struct row_cursor cursor = { 0 };
	if (dwarf_getsrclines(&unit->listed, &cursor.lines, &cursor.count) != 0)
		return (struct row_cursor){ 0 };
	for (size_t high = cursor.count; cursor.index < high;) {
		size_t middle = cursor.index + (high - cursor.index) / 2;
		if (address_of_row(&cursor, middle) < address)
			cursor.index = middle + 1;
		else
			high = middle;
	}
	return cursor;
}

static bool next_row(struct row_cursor *cursor, uint64_t end, struct row *row)
{
	for (bool is_end = true; is_end; cursor->index++) {
		if (cursor->index >= cursor->count || address_of_row(cursor, cursor->index) >= end)
			return false;
		Dwarf_Line *line = dwarf_onesrcline(cursor->lines, cursor->index);
		*row = (struct row){ .address = address_of_row(cursor, cursor->index),
				     .file = dwarf_linesrc(line, NULL, NULL) };
		dwarf_lineendsequence(line, &is_end);
		dwarf_lineno(line, &row->line);
		dwarf_linebeginstatement(line, &row->is_statement);
		dwarf_lineprologueend(line, &row->ends_prologue);
	}
	return true;
}

/* How well FUNCTION fits as the one that LINE was written in: the later it starts before the line,
 * the better.  0 if it does not. */
static uint64_t fitness(struct dwarf_function *function, const struct line_start *line)
{
	const char *file = dwarf_source_of(function->unit->view.module, &function->die);
	uint64_t first = die_number(&function->die, DW_AT_decl_line, 0);
	return file && first <= line->line && strcmp(file, line->file) == 0 ? first + 1 : 0;
}

/* A caller's statement may start at the same address as what it inlines, and the other way round,
 * so the address alone does not say whose line it is. */
static bool is_own_line(struct dwarf_function *function, const struct line_start *line)
{
	uint64_t own = fitness(function, line);
	for (struct dwarf_function *outer = function; (outer = outer->parent);)
		if (fitness(outer, line) > own)
			return false;
	for (struct dwarf_function *inner = function;
	     (inner = dwarf_inlined_at(inner, line->address));)
		if (fitness(inner, line) >= own)
			return false;
	const char *file = dwarf_source_of(function->unit->view.module, &function->die);
	return own || (!function->parent && (!file || strcmp(file, line->file) != 0));
}

/* Code that the compiler expects not to run lies before the function's entry. */
static int compare_lines(const void *one, const void *other, void *entry)
{
	const struct line_start *left = one, *right = other;
	if (left->line != right->line)
		return left->line < right->line ? -1 : 1;
	int order = strcmp(left->file, right->file);
	uint64_t first = left->address - *(uint64_t *)entry;
	uint64_t second = right->address - *(uint64_t *)entry;
	return order ? order : (first > second) - (first < second);
}

static void add_lines(struct dwarf_function *function, const struct address_range *range,
		      const char *file, struct line_list *lines)
{
	struct dwarf_unit *unit = function->unit;
	struct dwarf_module *module = unit->view.module;
	struct row_cursor cursor = rows_from(unit, range->start);
	for (struct row row; next_row(&cursor, range->end, &row);) {
		if (!row.is_statement || row.line <= 0 || !row.file)
			continue;
		struct line_start start = { row.line, row.address,
					    dwarf_source_path(module, &unit->listed, row.file) };
		if ((!file || source_matches(file, start.file)) && is_own_line(function, &start))
			VECTOR_PUSH(module->arena, *lines, start);
	}
}

struct line_list dwarf_function_lines(struct dwarf_function *function, const char *file)
{
	struct arena *arena = function->unit->view.module->arena;
	struct range_list ranges = { 0 };
	struct line_list lines = { 0 };
	ranges_add(arena, &ranges, &function->die, function);
	if (function->parent)
		VECTOR_PUSH(
			arena, ranges,
			(struct address_range){ function->entry, function->entry + 1, function });
	VECTOR_EACH (range, ranges)
		add_lines(function, range, file, &lines);
	if (!lines.count)
		return lines;

	qsort_r(lines.items, lines.count, sizeof(*lines.items), compare_lines,
		&dwarf_outermost(function)->entry);
	size_t kept = 1;
	VECTOR_EACH (line, lines) {
		const struct line_start *last = &lines.items[kept - 1];
		if (line->line != last->line || strcmp(line->file, last->file) != 0)
			lines.items[kept++] = *line;
	}
	lines.count = kept;
	return lines;
}

bool dwarf_line_boundary(struct dwarf_module *module, uint64_t address, uint64_t *boundary)
{
	struct dwarf_unit *unit = dwarf_unit_at(module, address);
	struct row_cursor cursor = unit ? rows_from(unit, address + 1) : (struct row_cursor){ 0 };
	if (cursor.index)
		*boundary = address_of_row(&cursor, cursor.index - 1);
	return cursor.index;
}

/* Clang marks the place.  GCC gives the prologue one row, so the body starts with the next. */
uint64_t dwarf_prologue_end(struct dwarf_function *function)
{
	const struct address_range *range =
		ranges_before(&function->unit->functions, function->entry);
	struct row_cursor cursor = rows_from(function->unit, function->entry);
	uint64_t second = function->entry;
	for (struct row row; range && next_row(&cursor, range->end, &row);) {
		if (row.ends_prologue)
			return row.address;
		if (second == function->entry && row.is_statement && row.line)
			second = row.address;
	}
	return second;
}
