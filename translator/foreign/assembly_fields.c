/* Embedded assembly, from text to fields. */
#include "translator/foreign/assembler.h"
#include "translator/syntax/tokens.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."

bool assembler_fail(struct assembler *assembler, const struct field *field, const char *format, ...)
{
	const char *message = ARENA_FORMAT(assembler->arena, format);
	if (!assembler->has_failed)
		*assembler->failure = (struct foreign_failure){ field->location, message, NULL };
	assembler->has_failed = true;
	return false;
}

static struct lexeme peek(const struct assembler *assembler)
{
	const char *cursor = assembler->cursor;
	return scan_lexeme(&cursor);
}

static bool accept(struct assembler *assembler, const char *text)
{
	return lexeme_is(peek(assembler), text) && scan_lexeme(&assembler->cursor).length;
}

static bool at_end_of_line(const struct assembler *assembler)
{
	struct lexeme next = peek(assembler);
	return next.kind == TOKEN_END || lexeme_is(next, ";") ||
	       memchr(assembler->cursor, '\n', (size_t)(next.start - assembler->cursor));
}

/* Takes the next token, and makes it the place of FIELD.  Outside an address, a name runs on
 * through dots and hyphens, as in `.done` and `not-found`. */
static struct lexeme take(struct assembler *assembler, struct field *field)
{
	struct lexeme lexeme = scan_lexeme(&assembler->cursor);
	size_t length =
		strspn(lexeme.start, field->is_address ? NAME_CHARACTERS : NAME_CHARACTERS "-");
	if (length > lexeme.length && *lexeme.start != '-') {
		lexeme = (struct lexeme){ .kind = TOKEN_IDENTIFIER,
					  .start = lexeme.start,
					  .length = length };
		assembler->cursor = lexeme.start + length;
	}
	location_advance(&assembler->place, assembler->counted, lexeme.start);
	assembler->counted = lexeme.start;
	assembler->place.text = arena_copy(assembler->arena, lexeme.start, lexeme.length);
	field->location = arena_copy(assembler->arena, &assembler->place, sizeof(assembler->place));
	return lexeme;
}

static bool read_number(struct assembler *assembler, struct field *field, bool is_negative,
			int64_t *number)
{
	if (!spelling_number(field->location->text, number))
		return assembler_fail(assembler, field, "invalid bpf embeddedcode number");
	if (is_negative)
		*number = (int64_t)(0 - (uint64_t)*number);
	return true;
}

static void classify_word(const struct assembler *assembler, struct field *field)
{
	const char *word = field->location->text;
	struct assembly_operand *operand = &field->operand;
	if (strcmp(word, "$$") == 0) {
		operand->kind = ASSEMBLY_RESULT;
	} else if (strcmp(word, "$ctx") == 0) {
		operand->kind = ASSEMBLY_CONTEXT;
	} else if (word[0] == '$' && word[1]) {
		*operand = (struct assembly_operand){ ASSEMBLY_VARIABLE, 0, word + 1 };
	} else if (word[0] == 'r' && spelling_number(word + 1, &operand->number)) {
		operand->kind = ASSEMBLY_REGISTER;
	} else if (strcmp(word, "BPF_MAXSTRINGLEN") == 0) {
		operand->kind = ASSEMBLY_NUMBER;
		operand->number = assembler->translation->settings->limits.string_size;
	} else if (strcmp(word, "BPF_F_CURRENT_CPU") == 0) {
		*operand = (struct assembly_operand){ ASSEMBLY_NUMBER, BPF_F_CURRENT_CPU, NULL };
	} else {
		field->name = word;
	}
}

static bool read_value(struct assembler *assembler, struct field *field)
{
	struct lexeme lexeme = take(assembler, field);
	bool is_negative = lexeme_is(lexeme, "-");
	if (is_negative || (lexeme_is(lexeme, "+") && peek(assembler).kind == TOKEN_NUMBER)) {
		if (at_end_of_line(assembler) || peek(assembler).kind != TOKEN_NUMBER)
			return true;
		lexeme = take(assembler, field);
	}
	switch (lexeme.kind) {
	case TOKEN_NUMBER:
		field->operand.kind = ASSEMBLY_NUMBER;
		return read_number(assembler, field, is_negative, &field->operand.number);
	case TOKEN_STRING:
		field->operand.kind = ASSEMBLY_STRING;
		field->operand.text =
			decode_escapes(assembler->arena, lexeme.start + 1, lexeme.length - 2);
		while (peek(assembler).kind == TOKEN_STRING && !at_end_of_line(assembler)) {
			lexeme = scan_lexeme(&assembler->cursor);
			field->operand.text =
				arena_printf(assembler->arena, "%s%s", field->operand.text,
					     decode_escapes(assembler->arena, lexeme.start + 1,
							    lexeme.length - 2));
		}
		return true;
	case TOKEN_IDENTIFIER:
		classify_word(assembler, field);
		return true;
	default:
		return assembler_fail(assembler, field, "invalid bpf embeddedcode syntax: %s",
				      lexeme.problem ? lexeme.problem : "expected an operand");
	}
}

static bool read_field(struct assembler *assembler, struct field *field)
{
	field->is_address = accept(assembler, "[");
	if (!read_value(assembler, field))
		return false;
	if (!field->is_address)
		return true;
	struct field rest = { .is_address = true };
	bool is_negative = accept(assembler, "-");
	if (is_negative || accept(assembler, "+")) {
		is_negative ^= accept(assembler, "-");
		take(assembler, &rest);
		if (!read_number(assembler, &rest, is_negative, &field->offset))
			return false;
	}
	return lexeme_is(take(assembler, &rest), "]") ||
	       assembler_fail(assembler, &rest, "invalid bpf embeddedcode syntax: expected ']'");
}

bool assembler_read_line(struct assembler *assembler, struct assembly_line *line)
{
	*line = (struct assembly_line){ 0 };
	while (accept(assembler, ";"))
		continue;
	if (peek(assembler).kind == TOKEN_END || !read_value(assembler, &line->head))
		return false;
	if (accept(assembler, ":")) {
		VECTOR_PUSH(assembler->arena, line->fields, line->head);
		line->head.name = "label";
		return true;
	}
	while (!at_end_of_line(assembler)) {
		struct field field = { 0 };
		if (!accept(assembler, ",") && line->fields.count) {
			take(assembler, &field);
			return assembler_fail(
				assembler, &field,
				"invalid bpf embeddedcode syntax: expected ',' or ';'");
		}
		if (peek(assembler).kind == TOKEN_END || lexeme_is(peek(assembler), ";"))
			break;
		if (!read_field(assembler, &field))
			return false;
		VECTOR_PUSH(assembler->arena, line->fields, field);
	}
	return true;
}

bool assembler_source(struct assembler *assembler, const struct field *field,
		      struct assembly_operand *operand)
{
	*operand = field->operand;
	if (operand->kind == ASSEMBLY_NUMBER)
		operand->kind = ASSEMBLY_REGISTER;
	if (operand->kind == ASSEMBLY_UNUSED || field->is_address ||
	    (operand->kind == ASSEMBLY_REGISTER && (uint64_t)operand->number > BPF_REG_10))
		return assembler_fail(assembler, field,
				      "invalid bpf register: expected r0 to r10, $name or $$");
	return true;
}

bool assembler_destination(struct assembler *assembler, const struct field *field,
			   struct assembly_operand *operand)
{
	if (!assembler_source(assembler, field, operand))
		return false;
	if (operand->kind == ASSEMBLY_STRING || operand->kind == ASSEMBLY_CONTEXT ||
	    (operand->kind == ASSEMBLY_REGISTER && operand->number == BPF_REG_10))
		return assembler_fail(assembler, field,
				      "invalid bpf register: only r0 to r9, $name and $$ can be "
				      "written");
	return true;
}
