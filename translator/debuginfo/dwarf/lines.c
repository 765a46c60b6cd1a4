/* Line tables: where statements start, and where prologues end. */
#include "translator/debuginfo/dwarf/functions.h"

#include <stdlib.h>

struct row {
	uint64_t address;
	int line, column;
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
		dwarf_linecol(line, &row->column);
		dwarf_linebeginstatement(line, &row->is_statement);
		dwarf_lineprologueend(line, &row->ends_prologue);
	}
	return true;
}

/* GCC does not say where a lambda is, but its code does. */
struct line_start dwarf_heading(struct dwarf_function *function)
{
	struct dwarf_unit *unit = function->unit;
	Dwarf_Die *die = &function->die;
	struct line_start heading = { .line = die_number(die, DW_AT_decl_line, 0),
				      .address = function->entry,
				      .file = dwarf_source_of(unit->view.module, die),
				      .column = die_number(die, DW_AT_decl_column, 0) };
	if (heading.file)
		return heading;
	struct row_cursor cursor = rows_from(unit, function->entry);
	struct row row, last = { 0 };
	while (next_row(&cursor, function->entry + 1, &row) && (function->parent || !last.line))
		last = row.is_statement ? row : last;
	heading.line = last.line;
	heading.column = last.column;
	heading.file = dwarf_source_path(unit->view.module, &unit->listed, last.file);
	return heading;
}

/* How well FUNCTION fits as the one that LINE was written in: the later it starts before the line,
 * the better.  0 if it does not. */
static uint64_t fitness(struct dwarf_function *function, const struct line_start *line)
{
	struct line_start heading = dwarf_heading(function);
	return heading.file && heading.line <= line->line && strcmp(heading.file, line->file) == 0
		       ? heading.line + 1
		       : 0;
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
	const char *file = dwarf_heading(function).file;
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
					    dwarf_source_path(module, &unit->listed, row.file),
					    row.column, false };
		if ((file && !source_matches(file, start.file)) || !is_own_line(function, &start))
			continue;
		start.is_repeated = lines->count && VECTOR_LAST(*lines).line == start.line &&
				    VECTOR_LAST(*lines).column == start.column;
		VECTOR_PUSH(module->arena, *lines, start);
	}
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

/* Adds the starts of one line, of which there are COUNT.  An optimizing GCC marks each statement
 * once in each copy, so the marks of the line's first column are its copies: unless they come in a
 * row, as the statements of a macro do.  Other marks only say where the line's code resumes. */
static void choose_starts(struct dwarf_function *function, const struct line_start *starts,
			  size_t count, struct line_list *chosen)
{
	struct arena *arena = function->unit->view.module->arena;
	bool has_copies = count > 1 && dwarf_is_optimized_by_gcc(function->unit) &&
			  starts->line != die_number(&function->die, DW_AT_decl_line, 0);
	int column = starts->column;
	for (size_t index = 0; index < count; index++)
		column = starts[index].column < column ? starts[index].column : column;
	for (size_t index = 0; index < count; index++)
		has_copies &=
			column && !(starts[index].column == column && starts[index].is_repeated);
	if (!has_copies)
		VECTOR_PUSH(arena, *chosen, *starts);
	uint64_t previous = 0;
	for (size_t index = 0; has_copies && index < count; index++)
		if (starts[index].column == column && starts[index].address != previous) {
			VECTOR_PUSH(arena, *chosen, starts[index]);
			previous = starts[index].address;
		}
}

struct line_list dwarf_function_lines(struct dwarf_function *function, const char *file)
{
	struct arena *arena = function->unit->view.module->arena;
	struct range_list ranges = { 0 };
	struct line_list lines = { 0 };
	ranges_add(arena, &ranges, &function->die, function);
	if (function->parent && dwarf_haspc(&function->die, function->entry) <= 0)
		VECTOR_PUSH(
			arena, ranges,
			(struct address_range){ function->entry, function->entry + 1, function });
	VECTOR_EACH (range, ranges)
		add_lines(function, range, file, &lines);
	if (!lines.count)
		return lines;

	qsort_r(lines.items, lines.count, sizeof(*lines.items), compare_lines,
		&dwarf_outermost(function)->entry);
	struct line_list chosen = { 0 };
	for (size_t first = 0, end = 1; first < lines.count; first = end++) {
		while (end < lines.count && lines.items[end].line == lines.items[first].line &&
		       strcmp(lines.items[end].file, lines.items[first].file) == 0)
			end++;
		choose_starts(function, &lines.items[first], end - first, &chosen);
	}
	return chosen;
}

bool dwarf_line_boundary(struct dwarf_module *module, uint64_t address, uint64_t *boundary)
{
	struct dwarf_unit *unit = dwarf_unit_at(module, address);
	struct row_cursor cursor = unit ? rows_from(unit, address + 1) : (struct row_cursor){ 0 };
	if (cursor.index)
		*boundary = address_of_row(&cursor, cursor.index - 1);
	return cursor.index;
}

/* Clang marks the place.  GCC gives the prologue one row, so the body starts with the next, or
 * after those that work out the lengths of the parameters' arrays. */
uint64_t dwarf_prologue_end(struct dwarf_function *function)
{
	const struct address_range *range =
		ranges_before(&function->unit->functions, function->entry);
	struct row_cursor cursor = rows_from(function->unit, function->entry);
	uint64_t second = function->entry;
	struct row brace = { 0 };
	for (struct row row; range && next_row(&cursor, range->end, &row);) {
		if (row.ends_prologue)
			return row.address;
		if (!brace.line)
			brace = row;
		bool is_in_heading =
			row.line >= (int64_t)die_number(&function->die, DW_AT_decl_line, 0) &&
			(row.line == brace.line ? row.column < brace.column
						: row.line < brace.line);
		if (second == function->entry && row.is_statement && row.line && !is_in_heading)
			second = row.address;
	}
	return second;
}
