/* The ways in which one frame reads. */
#include "common/module/format.h"
#include "common/routines/stacks/speller.h"

/* These two are functions of their own so as to be verified once.  Neither ends the text. */
ROUTINE(spell_text)
{
	if (work && out && first)
		append_text(work, out, first->bytes);
	return 0;
}

ROUTINE(spell_hexadecimal)
{
	if (!work || !out)
		return 0;
	char *digits = SPELLER(work)->digits;
	append_bytes(work, out, digits, write_address(digits, SPELLER(work)->number));
	return 0;
}

INLINE void put_text(struct routine_work *work, struct routine_text *out, const void *text)
{
	routine_spell_text(work, out, text, NULL, NULL);
}

#define PUT_LITERAL(work, out, text) \
	(SPELLER(work)->words[0] = PACKED(text), put_text((work), (out), SPELLER(work)->words))

INLINE void put_number(struct routine_work *work, struct routine_text *out, uint64_t number)
{
	SPELLER(work)->number = number;
	SPELLER_CALL(spell_hexadecimal, work, out);
}

INLINE char *base_name(struct speller *speller)
{
	return speller->file.path + masked(speller->file.base_name, sizeof(speller->file.path));
}

INLINE void put_line(struct routine_work *work, struct routine_text *out, uint32_t line)
{
	int64_t *arguments = work->call.arguments;
	arguments[0] = line;
	arguments[1] = 'u';
	arguments[2] = 0;
	arguments[3] = arguments[4] = FORMAT_ABSENT;
	SPELLER_CALL(format_number, work, out);
}

/* `name [file:line]`. */
INLINE void put_named_place(struct routine_work *work, struct routine_text *out, bool is_full)
{
	struct speller *speller = SPELLER(work);
	put_text(work, out, speller->record.text);
	if (!speller->has_module)
		return;
	PUT_LITERAL(work, out, " [");
	put_text(work, out, is_full ? speller->file.path : base_name(speller));
	if (speller->nested.count) {
		PUT_LITERAL(work, out, ":");
		put_line(work, out, speller->nested.count);
	}
	PUT_LITERAL(work, out, "]");
}

/* `name+0x10 [file]`, or for REFERENCE_PLACE `name+0x10/0x80 [path]`. */
INLINE void put_place(struct routine_work *work, struct routine_text *out, bool is_full)
{
	struct speller *speller = SPELLER(work);
	if (speller->is_named) {
		put_named_place(work, out, is_full);
		return;
	}
	if (speller->has_symbol) {
		put_text(work, out, speller->record.text);
		PUT_LITERAL(work, out, "+");
		put_number(work, out, speller->offset);
	} else {
		put_number(work, out, is_full ? speller->frame.address : speller->linked);
	}
	if (speller->has_symbol && is_full) {
		PUT_LITERAL(work, out, "/");
		put_number(work, out, speller->size);
	}
	if (!speller->has_module)
		return;
	PUT_LITERAL(work, out, " [");
	put_text(work, out, is_full ? speller->file.path : base_name(speller));
	if (!speller->has_symbol) {
		PUT_LITERAL(work, out, "+");
		put_number(work, out, speller->module_offset);
	}
	if (!speller->has_symbol && is_full) {
		PUT_LITERAL(work, out, "/");
		put_number(work, out, speller->module_size);
	}
	PUT_LITERAL(work, out, "]");
}

INLINE void find_source_row(struct routine_work *work, enum name_table table)
{
	struct speller *speller = SPELLER(work);
	speller->table = table;
	speller->sought = speller->module_offset - (speller->frame.place == PLACE_RETURN);
	SPELLER_CALL(find_name_row, work, NULL);
}

LOOP_STEP(replace_separator)
{
	char *byte = TEXT_AT(frame->out, SPELLER(frame->work)->plus + index);
	if (*byte == ';')
		*byte = ':';
	return LOOP_AGAIN;
}

/* Whether a tracepoint goes through these depends on who else is tracing it. */
INLINE bool is_tracepoint_glue(const struct speller *speller)
{
	const uint64_t *words = (const uint64_t *)(const void *)speller->record.text;
	if (speller->frame.file != FILE_KERNEL || !speller->has_symbol || !speller->has_written)
		return false;
	return (words[0] == PACKED("__bpf_tr") && (uint32_t)words[1] == PACKED("ace_")) ||
	       (words[0] == PACKED("perf_tra") && (words[1] & 0xffffff) == PACKED("ce_")) ||
	       (words[0] == PACKED("__tracei") && (uint32_t)words[1] == PACKED("ter_"));
}

INLINE void put_folded(struct routine_work *work, struct routine_text *out)
{
	struct speller *speller = SPELLER(work);
	if (is_tracepoint_glue(speller))
		return;
	if (speller->has_written)
		PUT_LITERAL(work, out, ";");
	speller->has_written = true;
	speller->plus = work->call.length;
	if (speller->has_symbol) {
		put_text(work, out, speller->record.text);
	} else {
		PUT_LITERAL(work, out, "[");
		if (speller->has_module)
			put_text(work, out, base_name(speller));
		else
			PUT_LITERAL(work, out, "unknown");
		PUT_LITERAL(work, out, "]");
	}
	routine_loop(work->call.length - speller->plus, replace_separator,
		     &(struct routine_frame){ .work = work, .out = out });
	find_source_row(work, NAME_TABLE_INLINED);
	if (speller->has_row)
		put_text(work, out, speller->record.text);
}

INLINE void put_source(struct routine_work *work, struct routine_text *out)
{
	struct speller *speller = SPELLER(work);
	find_source_row(work, NAME_TABLE_LINES);
	if (speller->is_named) {
		speller->row.number = speller->nested.count;
		speller->has_row = speller->has_module && speller->row.number;
	}
	forget_values();
	if (!speller->has_row) {
		put_number(work, out, speller->frame.address);
		return;
	}
	if (speller->kind != REFERENCE_LINE)
		put_text(work, out, speller->is_named ? speller->file.path : speller->record.text);
	if (speller->kind == REFERENCE_FILE_AND_LINE)
		PUT_LITERAL(work, out, ":");
	if (speller->kind != REFERENCE_FILE)
		put_line(work, out, speller->row.number);
}

ROUTINE(spell_frame)
{
	if (!work || !out)
		return 0;
	struct speller *speller = SPELLER(work);
	if (speller->kind == REFERENCE_ADDRESSES) {
		put_number(work, out, speller->frame.address);
		PUT_LITERAL(work, out, " ");
	} else if (speller->kind == REFERENCE_SHORT_LINES) {
		put_place(work, out, false);
		PUT_LITERAL(work, out, "\n");
	} else if (speller->kind == REFERENCE_PLACE) {
		put_place(work, out, true);
	} else if (speller->kind == REFERENCE_FOLDED) {
		put_folded(work, out);
	} else if (speller->kind >= REFERENCE_FILE_AND_LINE) {
		put_source(work, out);
	} else if (speller->kind == REFERENCE_NAME && speller->has_symbol) {
		put_text(work, out, speller->record.text);
	} else if (speller->kind == REFERENCE_MODULE && speller->has_module) {
		put_text(work, out, speller->file.path);
	} else {
		put_number(work, out, speller->frame.address);
	}
	return 0;
}
