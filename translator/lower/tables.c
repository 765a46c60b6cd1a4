/* tables.c - values that are looked up among the constants: what differs between a program's sites,
 * and the names of numbers and flags. */
#include "translator/lower/tables.h"
#include "translator/analysis/uses.h"
#include "translator/lower/expression.h"
#include "translator/lower/program.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

#include <stdlib.h>

/* Names are found through an index if their numbers span no more than this. */
enum {
	WIDEST_INDEXED_SPAN = 2048
};

struct entry {
	int64_t number;
	const char *text;
};

static struct operand look_up_number(struct lowering *lowering, const struct entry *entries,
				     size_t count, struct operand row)
{
	struct ir *ir = lowering->ir;
	int64_t *column = arena_array(ir->arena, count, sizeof(*column));
	for (size_t index = 0; index < count; index++)
		column[index] = entries[index].number;
	struct operand table = constant_bytes(lowering->generator, column, count * sizeof(*column));
	return ir_load(ir, 8, ir_index(ir, table, row, count - 1, number_operand(8)));
}

static struct text look_up_text(struct lowering *lowering, const struct entry *entries,
				size_t count, struct operand row)
{
	struct ir *ir = lowering->ir;
	size_t longest = 0;
	for (size_t index = 0; index < count; index++) {
		size_t length = strnlen(entries[index].text, lowering->plan->text_size - 1);
		longest = MAX(length, longest);
	}
	struct text text = new_text(lowering, longest);
	char *column = arena_array(ir->arena, count, text.size);
	for (size_t index = 0; index < count; index++)
		memcpy(column + index * text.size, entries[index].text,
		       strnlen(entries[index].text, longest));
	struct operand table = constant_bytes(lowering->generator, column, count * text.size);
	copy_text(lowering, text,
		  text_at(ir_index(ir, table, row, count - 1, number_operand(text.size)), longest));
	return text;
}

/* ENTRIES has one for each row that the code can run for. */
static struct value look_up_row(struct lowering *lowering, const struct entry *entries,
				bool is_text)
{
	size_t count = lowering->row_count, same = 1;
	while (same < count && (is_text ? strcmp(entries[same].text, entries->text) == 0
					: entries[same].number == entries->number))
		same++;
	if (same == count && is_text)
		return (struct value){ .text = limit_text(lowering, literal_text(entries->text),
							  lowering->plan->text_size - 1) };
	if (same == count)
		return (struct value){ .number = number_operand(entries->number) };

	struct operand row = ir_with(lowering->ir, BPF_SUB, read_cell(lowering, lowering->row),
				     (int64_t)lowering->first_row);
	if (is_text)
		return (struct value){ .text = look_up_text(lowering, entries, count, row) };
	return (struct value){ .number = look_up_number(lowering, entries, count, row) };
}

struct value lower_site_value(struct lowering *lowering, const struct expression *expression)
{
	struct entry *entries =
		arena_array(lowering->ir->arena, lowering->row_count, sizeof(*entries));
	for (size_t row = 0; row < lowering->row_count; row++)
		entries[row] = (struct entry){ expression->operands.items[row]->number,
					       expression->operands.items[row]->text };
	return look_up_row(lowering, entries, expression->type == TYPE_STRING);
}

struct value lower_site_property(struct lowering *lowering, const struct expression *call)
{
	struct entry *entries =
		arena_array(lowering->ir->arena, lowering->row_count, sizeof(*entries));
	for (size_t row = 0; row < lowering->row_count; row++) {
		const struct site_property *property =
			site_property_named(lowering->sites.items[lowering->first_row + row],
					    call->operands.items[0]->text);
		entries[row].number = property ? property->number : 0;
		entries[row].text = property && property->text ? property->text : "";
	}
	return look_up_row(lowering, entries, call->type == TYPE_STRING);
}

/* Reads the next VALUE[/MASK]=NAME of CALL's table.  False at the end, or after an error. */
static bool read_row(struct lowering *lowering, const struct expression *call, const char **cursor,
		     struct entry *entry, uint64_t *mask)
{
	const char *start = *cursor + strspn(*cursor, " \t\n");
	if (!*start)
		return false;
	char *end;
	entry->number = (int64_t)strtoull(start, &end, 0);
	*mask = *end == '/' ? strtoull(end + 1, &end, 0) : (uint64_t)entry->number;
	if (end == start || *end != '=') {
		diagnose_error(lowering->generator->translation->diagnostics, call->location,
			       "expected NUMBER=NAME in the table, at \"%.20s\"", start);
		return false;
	}
	size_t length = strcspn(end + 1, " \t\n");
	entry->text = arena_copy(lowering->ir->arena, end + 1, length);
	*cursor = end + 1 + length;
	return true;
}

struct entry_list {
	VECTOR_FIELDS(struct entry);
};

/* Keeps ENTRIES sorted after the first, which stands for no name.  A number's first name counts. */
static void add_name(struct arena *arena, struct entry_list *entries, struct entry entry)
{
	size_t place = entries->count;
	while (place > 1 && entries->items[place - 1].number > entry.number)
		place--;
	if (place > 1 && entries->items[place - 1].number == entry.number)
		return;
	VECTOR_PUSH(arena, *entries, entry);
	memmove(entries->items + place + 1, entries->items + place,
		(entries->count - 1 - place) * sizeof(entry));
	entries->items[place] = entry;
}

static struct operand row_by_index(struct lowering *lowering, struct entry_list entries,
				   struct operand value)
{
	struct ir *ir = lowering->ir;
	int64_t lowest = entries.items[1].number;
	uint32_t span = (uint32_t)(VECTOR_LAST(entries).number - lowest) + 1;
	/* Any other number must be held to the last place, which has row 0, and not be masked. */
	span += !(span & (span + 1));
	uint16_t *rows = arena_array(ir->arena, span + 1, sizeof(*rows));
	for (size_t row = 1; row < entries.count; row++)
		rows[entries.items[row].number - lowest] = row;
	struct operand table =
		constant_bytes(lowering->generator, rows, (span + 1) * sizeof(*rows));
	return ir_load(
		ir, 2,
		ir_index(ir, table, ir_with(ir, BPF_SUB, value, lowest), span, number_operand(2)));
}

static struct operand row_by_search(struct lowering *lowering, struct entry_list entries,
				    struct operand value)
{
	struct ir *ir = lowering->ir;
	struct ir_case *cases = arena_array(ir->arena, entries.count, sizeof(*cases));
	for (size_t row = 0; row < entries.count; row++)
		cases[row] = (struct ir_case){ entries.items[row].number, ir_new_block(ir) };
	struct operand found = ir_register(ir);
	struct ir_block *after = ir_new_block(ir);
	ir_switch(ir, value, cases + 1, entries.count - 1, cases->target);
	for (size_t row = 0; row < entries.count; row++) {
		ir_start(ir, cases[row].target);
		ir_move(ir, found, number_operand((int64_t)row));
		ir_jump(ir, after);
	}
	ir_start(ir, after);
	return found;
}

struct text lower_name_of(struct lowering *lowering, const struct expression *call)
{
	struct operand value = lower_number(lowering, call->operands.items[0]);
	struct entry_list entries = { 0 };
	VECTOR_PUSH(lowering->ir->arena, entries, (struct entry){ 0, "" });
	struct entry entry;
	uint64_t mask;
	for (const char *cursor = call->operands.items[1]->text;
	     read_row(lowering, call, &cursor, &entry, &mask);) {
		if (is_number(value, entry.number))
			return literal_text(entry.text);
		add_name(lowering->ir->arena, &entries, entry);
	}
	if (value.kind == OPERAND_NUMBER || entries.count == 1)
		return literal_text("");
	uint64_t span = (uint64_t)VECTOR_LAST(entries).number - (uint64_t)entries.items[1].number;
	return look_up_text(lowering, entries.items, entries.count,
			    span < WIDEST_INDEXED_SPAN ? row_by_index(lowering, entries, value)
						       : row_by_search(lowering, entries, value));
}

void append_flag_names(struct lowering *lowering, struct text_builder *builder,
		       const struct expression *call)
{
	struct operand value = lower_number(lowering, call->operands.items[0]);
	VECTOR(struct flag_row) rows = { 0 };
	struct entry entry;
	struct flag_row row = { 0 };
	for (const char *cursor = call->operands.items[1]->text;
	     read_row(lowering, call, &cursor, &entry, &row.mask);) {
		row.value = (uint64_t)entry.number;
		strncpy(row.name, entry.text, sizeof(row.name) - 1);
		VECTOR_PUSH(lowering->ir->arena, rows, row);
		if (strlen(entry.text) >= sizeof(row.name) ||
		    rows.count * sizeof(row) > ROUTINE_TABLE_SIZE)
			diagnose_error(lowering->generator->translation->diagnostics,
				       call->location,
				       "the table has too many flags, or too long a name");
	}
	struct operand table = constant_bytes(lowering->generator, rows.count ? rows.items : &row,
					      rows.count * sizeof(row));
	call_library(lowering, intrinsic_named("name_flags"), builder,
		     (struct routine_arguments){ { table },
						 { value, number_operand((int64_t)rows.count) } });
}
