/* Reading line tables: a function's rows, its heading, and where its prologue ends. */
#include "translator/debuginfo/dwarf/functions.h"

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
	cursor.index = COUNT_BEFORE(index, cursor.count, address_of_row(&cursor, index) < address);
	return cursor;
}

void dwarf_add_rows(struct dwarf_unit *unit, uint64_t start, uint64_t end, struct row_list *rows)
{
	struct dwarf_module *module = unit->view.module;
	struct row_cursor cursor = rows_from(unit, start);
	for (; cursor.index < cursor.count && address_of_row(&cursor, cursor.index) < end;
	     cursor.index++) {
		Dwarf_Line *line = dwarf_onesrcline(cursor.lines, cursor.index);
		struct row row = { .address = address_of_row(&cursor, cursor.index) };
		bool is_end = false;
		dwarf_lineendsequence(line, &is_end);
		dwarf_lineno(line, &row.position.line);
		dwarf_linecol(line, &row.position.column);
		dwarf_linebeginstatement(line, &row.is_statement);
		dwarf_lineprologueend(line, &row.ends_prologue);
		row.position.file =
			dwarf_source_path(module, &unit->listed, dwarf_linesrc(line, NULL, NULL));
		if (row.position.line <= 0 || !row.position.file) {
			row.position = (struct position){ 0 };
			row.is_statement = false;
		}
		if (!is_end)
			VECTOR_PUSH(module->arena, *rows, row);
	}
}

bool position_precedes(struct position left, struct position right)
{
	return left.line == right.line ? left.column < right.column : left.line < right.line;
}

static struct position position_of(struct dwarf_function *function, unsigned file, unsigned line,
				   unsigned column)
{
	Dwarf_Die *die = &function->die;
	return (struct position){ dwarf_file_of(function->unit->view.module, die, file),
				  (int)(die_number(die, line, 0) & INT32_MAX),
				  (int)(die_number(die, column, 0) & INT32_MAX) };
}

/* GCC does not say where a lambda is, nor Go on which line any function is, but their code does. */
struct position dwarf_heading(struct dwarf_function *function)
{
	struct position *heading = &function->heading;
	if (heading->line)
		return *heading;
	*heading = position_of(function, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
	struct row_list rows = { 0 };
	if (!heading->file || !heading->line)
		dwarf_add_rows(function->unit, function->entry, function->entry + 1, &rows);
	VECTOR_EACH (row, rows)
		if (row->position.line && (function->parent || !heading->line) &&
		    (row->is_statement || !heading->line))
			*heading = row->position;
	return *heading;
}

struct position dwarf_call_position(struct dwarf_function *function)
{
	if (!function->call.line)
		function->call =
			position_of(function, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column);
	if (!function->call.file)
		function->call.line = 0;
	return function->call;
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
	struct row_list rows = { 0 };
	if (range && !function->prologue_end)
		dwarf_add_rows(function->unit, function->entry, range->end, &rows);
	VECTOR_EACH (row, rows) {
		struct position here = row->position, brace = rows.items->position;
		bool is_in_heading =
			here.line >= dwarf_heading(function).line && position_precedes(here, brace);
		if (row->ends_prologue)
			return function->prologue_end = row->address;
		if (!function->prologue_end && row->address != function->entry &&
		    row->is_statement && !is_in_heading)
			function->prologue_end = row->address;
	}
	if (!function->prologue_end)
		function->prologue_end = function->entry;
	return function->prologue_end;
}
