/* constants.c - @const, @enum, and embedded C that is only arithmetic on named constants. */
#include "translator/elaborate/constants.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/fold.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/known_constants.h"

#include <ctype.h>
#include <stdlib.h>

enum {
	DEEPEST_NESTING = 64
};

struct reader {
	struct walk *walk;
	const struct expression *expression;
	const char *cursor;
	const char *unknown_name;
	unsigned depth;
};

static void skip_space(struct reader *reader)
{
	for (;;) {
		reader->cursor += strspn(reader->cursor, " \t\r\n");
		const char *end = strncmp(reader->cursor, "/*", 2) == 0
					  ? strstr(reader->cursor + 2, "*/")
					  : NULL;
		if (!end)
			return;
		reader->cursor = end + 2;
	}
}

static bool accept(struct reader *reader, const char *token)
{
	skip_space(reader);
	if (strncmp(reader->cursor, token, strlen(token)) != 0)
		return false;
	reader->cursor += strlen(token);
	return true;
}

static bool find_enumerator(struct debug_module *module, const char *name, int64_t *value)
{
	return module && module->find_enumerator && module->find_enumerator(module, name, value);
}

static bool find_in_kernel(const struct reader *reader, const char *name, int64_t *value)
{
	const char *why = NULL;
	return find_enumerator(
		debug_module_open(reader->walk->elaborator->translation, "kernel", &why), name,
		value);
}

static bool find_constant(const struct reader *reader, const char *name, int64_t *value)
{
	const char *why = NULL;
	const struct location *location = reader->expression->location;
	bool is_enum = location->text && strcmp(location->text, "@enum") == 0;
	if (is_enum &&
	    find_enumerator(unit_module(reader->walk->elaborator, reader->walk->unit, &why), name,
			    value))
		return true;
	return known_constant(name, value) || find_in_kernel(reader, name, value);
}

static bool read_name(struct reader *reader, int64_t *value)
{
	size_t length = 0;
	while (isalnum((unsigned char)reader->cursor[length]) || reader->cursor[length] == '_')
		length++;
	const char *name = arena_copy(reader->walk->elaborator->arena, reader->cursor, length);
	reader->cursor += length;
	if (!length || accept(reader, "("))
		return false;
	if (find_constant(reader, name, value))
		return true;
	reader->unknown_name = name;
	return false;
}

static bool read_operations(struct reader *reader, unsigned loosest, int64_t *value);
static bool read_operand(struct reader *reader, int64_t *value);

static bool read_prefixed(struct reader *reader, int64_t *value)
{
	char prefix = *reader->cursor++;
	if (prefix == '(')
		return read_operations(reader, 0, value) && accept(reader, ")");
	if (!read_operand(reader, value))
		return false;
	*value = (int64_t)(prefix == '-' ? -(uint64_t)*value : ~(uint64_t)*value);
	return true;
}

static bool read_operand(struct reader *reader, int64_t *value)
{
	skip_space(reader);
	if (isdigit((unsigned char)*reader->cursor)) {
		char *end;
		*value = (int64_t)strtoull(reader->cursor, &end, 0);
		reader->cursor = end + strspn(end, "uUlL");
		return true;
	}
	if (!*reader->cursor || !strchr("(-~", *reader->cursor))
		return read_name(reader, value);
	bool is_read = ++reader->depth < DEEPEST_NESTING && read_prefixed(reader, value);
	reader->depth--;
	return is_read;
}

/* Reads operands joined by operators that bind at least as tightly as LOOSEST. */
static bool read_operations(struct reader *reader, unsigned loosest, int64_t *value)
{
	static const struct {
		enum operation operation;
		unsigned precedence;
	} operators[] = {
		{ OPERATOR_BIT_OR, 0 },     { OPERATOR_BIT_XOR, 1 },     { OPERATOR_BIT_AND, 2 },
		{ OPERATOR_SHIFT_LEFT, 3 }, { OPERATOR_SHIFT_RIGHT, 3 }, { OPERATOR_ADD, 4 },
		{ OPERATOR_SUBTRACT, 4 },   { OPERATOR_MULTIPLY, 5 },    { OPERATOR_DIVIDE, 5 },
	};
	if (!read_operand(reader, value))
		return false;
	for (size_t index = 0; index < ARRAY_LENGTH(operators);) {
		enum operation operation = operators[index].operation;
		unsigned precedence = operators[index++].precedence;
		if (precedence < loosest || !accept(reader, operation_spelling(operation)))
			continue;
		int64_t right;
		if (!read_operations(reader, precedence + 1, &right) ||
		    !fold_numbers(operation, *value, right, value))
			return false;
		index = 0;
	}
	return true;
}

void expand_constant(struct walk *walk, struct expression *expression)
{
	struct reader reader = { .walk = walk,
				 .expression = expression,
				 .cursor = expression->text };
	int64_t value;
	bool is_read = read_operations(&reader, 0, &value);
	skip_space(&reader);
	if (is_read && !*reader.cursor) {
		make_number(expression, value);
		return;
	}
	if (expression->kind == EXPRESSION_CONSTANT) {
		make_unresolved(walk->elaborator, expression, 0, "unknown constant '%s'",
				reader.unknown_name ? reader.unknown_name : expression->text);
	} else {
		bool is_pure = strstr(expression->text, "/* pure */") != NULL;
		make_unresolved(walk->elaborator, expression, is_pure ? 0 : UNRESOLVED_ACTS,
				"embedded C cannot run on BPF, and this is no known constant");
	}
	expression->where = "errno values, common flags and the kernel's enumerators are known";
}
