/* The operands of markers on arm64: "-4@x0", "8@[sp, 16]", "4@[x1, x2, lsl 2]",
 * "8@[x0, #:lo12:name+8]" or "1@5". */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/architectures/marker_operand.h"

#include <ctype.h>
#include <stdlib.h>

#define MALFORMED "is malformed"

struct parser {
	struct arena *arena;
	const char *next;
	struct marker_operand operand;
};

static bool accept(struct parser *parser, const char *text)
{
	parser->next += strspn(parser->next, " \t");
	bool is_there = starts_with(parser->next, text);
	parser->next += is_there ? strlen(text) : 0;
	return is_there;
}

static bool parse_number(struct parser *parser, int64_t *number)
{
	char *end;
	accept(parser, "#");
	*number = (int64_t)strtoull(parser->next, &end, 0);
	bool is_there = end != parser->next;
	parser->next = end;
	return is_there;
}

/* The zero register gives NO_REGISTER.  Takes nothing if no register is there. */
static bool parse_register(struct parser *parser, int *number, unsigned *size)
{
	bool is_zero = accept(parser, "xzr") || accept(parser, "wzr");
	if (is_zero || accept(parser, "sp")) {
		*number = is_zero ? NO_REGISTER : (int)architecture.stack_pointer;
		return true;
	}
	const char *name = parser->next;
	if ((*name != 'x' && *name != 'w') || !isdigit((unsigned char)name[1]))
		return false;
	char *end;
	long found = strtol(name + 1, &end, 10);
	if (found > (long)architecture.link_register)
		return false;
	*number = (int)found;
	*size = *name == 'w' ? 4 : 8;
	parser->next = end;
	return true;
}

/* The base holds the page of the symbol, so the symbol alone says as much. */
static const char *parse_symbol(struct parser *parser)
{
	size_t length = strcspn(parser->next, "+-] ");
	parser->operand.symbol = arena_copy(parser->arena, parser->next, length);
	parser->operand.base = NO_REGISTER;
	parser->next += length;
	parse_number(parser, &parser->operand.displacement);
	return length ? NULL : MALFORMED;
}

static const char *parse_offset(struct parser *parser)
{
	struct marker_operand *operand = &parser->operand;
	unsigned size = 8;
	int64_t shift = 0;
	if (accept(parser, "#:lo12:") || accept(parser, ":lo12:"))
		return parse_symbol(parser);
	if (!parse_register(parser, &operand->index, &size))
		return parse_number(parser, &operand->displacement) ? NULL : MALFORMED;
	if (accept(parser, ",")) {
		operand->is_index_signed = accept(parser, "sxtw");
		if (!operand->is_index_signed && !accept(parser, "uxtw") && !accept(parser, "lsl"))
			return MALFORMED;
		parse_number(parser, &shift);
	}
	operand->index_size = size;
	operand->scale = 1U << (shift & 7);
	return NULL;
}

static const char *parse_place(struct parser *parser)
{
	struct marker_operand *operand = &parser->operand;
	operand->is_in_memory = accept(parser, "[");
	if (!parse_register(parser, &operand->base, &operand->register_size)) {
		if (*parser->next && strchr("vqdshb", *parser->next))
			return "is in a register that probes cannot read";
		return !operand->is_in_memory && parse_number(parser, &operand->displacement)
			       ? NULL
			       : MALFORMED;
	}
	if (!operand->is_in_memory)
		return NULL;
	const char *fault = accept(parser, ",") ? parse_offset(parser) : NULL;
	return fault || accept(parser, "]") ? fault : MALFORMED;
}

struct marker_operand marker_place_parse(struct arena *arena, struct marker_operand operand,
					 const char *text)
{
	struct parser parser = { arena, text, operand };
	const char *fault = parse_place(&parser);
	parser.operand.fault = !fault && accept(&parser, "") && *parser.next ? MALFORMED : fault;
	return parser.operand;
}
