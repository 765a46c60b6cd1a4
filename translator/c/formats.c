#include "translator/c/formats.h"

#include "translator/c/operators.h"

#include <ctype.h>
#include <stdlib.h>

struct formatting {
	struct c_parser *parser;
	struct c_node *node;
	struct c_nodes arguments;
	size_t used;
	const char *cursor;
	VECTOR(char) format;
};

static void put(struct formatting *state, const char *text, size_t length)
{
	for (size_t index = 0; index < length; index++)
		VECTOR_PUSH(state->parser->unit->arena, state->format, text[index]);
}

static struct c_node *next_value(struct formatting *state)
{
	if (++state->used >= state->arguments.count)
		c_fail(state->parser->unit, state->node->location,
		       "the format needs more values than it is given");
	return state->arguments.items[state->used];
}

static void pass(struct formatting *state, struct c_node *value, struct debug_type *type)
{
	c_append(state->parser, state->node, c_cast(state->parser, value, type));
}

/* Reads a width or a precision; returns NULL if there is none. */
static struct c_node *read_count(struct formatting *state)
{
	struct c_parser *parser = state->parser;
	if (*state->cursor == '*') {
		state->cursor++;
		return c_cast(parser, next_value(state), c_int(parser->unit));
	}
	if (!isdigit((unsigned char)*state->cursor))
		return NULL;
	char *end;
	long count = strtol(state->cursor, &end, 10);
	state->cursor = end;
	return c_number(parser, state->node->location, c_int(parser->unit), count);
}

static void put_count(struct formatting *state, struct c_node *count)
{
	const char *text = "*";
	if (count->kind == C_NUMBER && count->number > 0)
		text = arena_printf(state->parser->unit->arena, "%d", (int)count->number);
	else
		c_append(state->parser, state->node, count);
	put(state, text, strlen(text));
}

static uint64_t read_size(struct formatting *state)
{
	size_t length = strspn(state->cursor, "hlLqzZtj");
	state->cursor += length;
	return !length ? 4 : state->cursor[-1] != 'h' ? 8 : length == 1 ? 2 : 1;
}

static void pass_text(struct formatting *state, struct c_node *precision)
{
	struct c_parser *parser = state->parser;
	struct c_unit *unit = parser->unit;
	struct c_node *value = next_value(state);
	const struct location *location = value->location;
	bool is_plain =
		!precision && (value->type->kind == DEBUG_ARRAY || c_is_text(unit, value->type));
	if (!is_plain)
		value = c_call_prelude(
			parser, location, "__format_s", value,
			precision ? precision : c_number(parser, location, c_int(unit), -1), NULL);
	pass(state, value, c_text(unit));
}

/* For %pI4, the prelude has __format_pI4.  Returns NULL for a %p that is to be printed as it is. */
static const char *pointer_formatter(struct formatting *state, bool is_kernel)
{
	struct c_unit *unit = state->parser->unit;
	int length = 0;
	while (isalnum((unsigned char)state->cursor[length]))
		length++;
	const char *name = arena_printf(unit->arena, "__format_p%.*s", length, state->cursor);
	bool is_known = c_find_in_prelude(unit, name) != NULL;
	if (!is_known && is_kernel)
		c_fail(unit, state->node->location, "the format '%%p%.*s' is not supported", length,
		       state->cursor);
	if (!is_known || (!length && !is_kernel))
		return NULL;
	state->cursor += length;
	return name;
}

static void translate_conversion(struct formatting *state, bool is_kernel)
{
	struct c_parser *parser = state->parser;
	struct c_unit *unit = parser->unit;
	const char *flags = state->cursor;
	size_t flag_count = strspn(flags, "-+ #0");
	state->cursor += flag_count;
	struct c_node *width = read_count(state), *precision = NULL;
	if (*state->cursor == '.') {
		state->cursor++;
		precision = read_count(state);
		if (!precision)
			precision = c_number(parser, state->node->location, c_int(unit), 0);
	}
	uint64_t size = read_size(state);
	char conversion = *state->cursor++;
	if (!conversion || !strchr(is_kernel ? "diuoxXcsp" : "diuoxXcspbmM", conversion))
		c_fail(unit, state->node->location, "invalid or missing conversion specifier");
	const char *formatter = conversion == 'p' ? pointer_formatter(state, is_kernel) : NULL;
	bool is_text = formatter || conversion == 's';

	for (size_t index = 0; index < flag_count; index++)
		if (flags[index] == '-' || !(is_text || (conversion == 'c' && is_kernel)))
			put(state, &flags[index], 1);
	if (width)
		put_count(state, width);
	if (precision && !is_text) {
		put(state, ".", 1);
		put_count(state, precision);
	}
	put(state, is_text ? "s" : &conversion, 1);
	if (formatter)
		pass(state,
		     c_call_prelude(
			     parser, state->node->location, formatter,
			     c_cast(parser, next_value(state), c_pointer(unit, c_void(unit))),
			     NULL),
		     c_text(unit));
	else if (is_text)
		pass_text(state, precision);
	else
		pass(state, next_value(state),
		     c_integer(unit, strchr("pbmM", conversion) ? 8 : size,
			       conversion == 'd' || conversion == 'i'));
}

struct c_node *c_format(struct c_parser *parser, struct c_nodes arguments, bool is_kernel)
{
	const struct c_node *format = arguments.items[0];
	struct formatting state = {
		parser,
		c_node(parser, C_FORMAT, format->location, c_text(parser->unit), NULL),
		arguments,
		.cursor = c_literal_of(format),
	};
	/* Text that is known only at run time is printed as it is, unless it has conversions. */
	if (!state.cursor && arguments.count == 1) {
		state.node->text = "%s";
		c_append(parser, state.node,
			 c_call_prelude(parser, format->location, "__format_without_values",
					arguments.items[0], NULL));
		return state.node;
	}
	if (!state.cursor)
		c_fail(parser->unit, format->location,
		       "a format with values must be a string literal");
	while (*state.cursor) {
		put(&state, state.cursor, 1);
		if (*state.cursor++ != '%')
			continue;
		if (*state.cursor == '%')
			put(&state, state.cursor++, 1);
		else
			translate_conversion(&state, is_kernel);
	}
	put(&state, "", 1);
	state.node->text = state.format.items;
	if (state.used + 1 < arguments.count)
		c_fail(parser->unit, arguments.items[state.used + 1]->location,
		       "the format has no conversion for this value");
	return state.node;
}
