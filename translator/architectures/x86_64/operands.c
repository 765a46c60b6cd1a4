/* Marker operands for x86-64, in the syntax of AT&T or of Intel. */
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

struct register_part {
	int number;
	unsigned size, shift;
};

static bool accept(struct parser *parser, const char *text)
{
	parser->next += strspn(parser->next, " \t");
	if (!starts_with(parser->next, text))
		return false;
	parser->next += strlen(text);
	return true;
}

static bool fail(struct parser *parser, const char *fault)
{
	if (!parser->operand.fault)
		parser->operand.fault = fault;
	return false;
}

static const char *parse_word(struct parser *parser)
{
	const char *start = parser->next;
	while (isalnum((unsigned char)*parser->next) || (unsigned char)*parser->next > 0x7f ||
	       (*parser->next && strchr("_.$", *parser->next)))
		parser->next++;
	return arena_copy(parser->arena, start, parser->next - start);
}

/* Which part of the register FULL, such as "rax" or "r8", NAME is.  Its size is 0 if none. */
static struct register_part part_named(const char *full, const char *name)
{
	size_t length = strlen(full);
	const char *stem = full + 1;
	if (strcmp(name, full) == 0)
		return (struct register_part){ .size = 8 };
	if (isdigit((unsigned char)*stem)) {
		if (strncmp(name, full, length) != 0 || strlen(name) != length + 1)
			return (struct register_part){ 0 };
		char suffix = name[length];
		return (struct register_part){ .size = suffix == 'd' ? 4
						       : suffix == 'w'
							       ? 2
							       : suffix == 'b' || suffix == 'l' };
	}
	if (strcmp(name + (*name == 'e'), stem) == 0)
		return (struct register_part){ .size = *name == 'e' ? 4 : 2 };
	size_t kept = stem[1] == 'x' ? 1 : 2;
	if (strncmp(name, stem, kept) != 0 || strlen(name) != kept + 1)
		return (struct register_part){ 0 };
	bool is_high = kept == 1 && name[kept] == 'h';
	return (struct register_part){ .size = is_high || name[kept] == 'l', .shift = is_high * 8 };
}

static bool parse_register(struct parser *parser, struct register_part *part)
{
	const char *name = parse_word(parser);
	for (unsigned index = 0; index < architecture.dwarf_register_count; index++) {
		unsigned number = architecture.dwarf_registers[index];
		*part = part_named(architecture.register_names[number], name);
		part->number = number;
		if (part->size)
			return true;
	}
	return fail(parser, strstr(name, "mm") || starts_with(name, "st")
				    ? "is in a floating-point register, which a probe cannot read"
				    : "is in an unknown register");
}

static bool parse_term(struct parser *parser, bool is_negative)
{
	struct marker_operand *operand = &parser->operand;
	if (isdigit((unsigned char)*parser->next)) {
		char *end;
		uint64_t number = strtoull(parser->next, &end, 0);
		operand->displacement += is_negative ? -number : number;
		parser->next = end;
		return true;
	}
	const char *symbol = parse_word(parser);
	if (!*symbol || is_negative || operand->symbol)
		return fail(parser, MALFORMED);
	operand->symbol = symbol;
	if (*parser->next == '@' && !accept(parser, "@tpoff") && !accept(parser, "@TPOFF"))
		return fail(parser, "needs a relocation that cannot be followed");
	return true;
}

static bool parse_sum(struct parser *parser)
{
	bool is_negative = accept(parser, "-");
	if (!is_negative)
		accept(parser, "+");
	while (parse_term(parser, is_negative))
		if (!(is_negative = accept(parser, "-")) && !accept(parser, "+"))
			return true;
	return false;
}

static bool parse_address_register(struct parser *parser, int *number)
{
	struct register_part part;
	if (!accept(parser, "%"))
		return true;
	if (!parse_register(parser, &part) || part.size < 4)
		return fail(parser, MALFORMED);
	*number = part.number;
	parser->operand.register_size = part.size;
	return true;
}

static bool accept_scale(struct parser *parser)
{
	accept(parser, "");
	if (!*parser->next || !strchr("1248", *parser->next))
		return fail(parser, MALFORMED);
	parser->operand.scale = *parser->next++ - '0';
	return true;
}

/* What follows the opening parenthesis of an address. */
static bool parse_registers(struct parser *parser)
{
	struct marker_operand *operand = &parser->operand;
	if (!parse_address_register(parser, &operand->base) ||
	    (accept(parser, ",") && !parse_address_register(parser, &operand->index)))
		return false;
	if (accept(parser, ",") && !accept_scale(parser))
		return false;
	/* With the program counter, the symbol is the whole address. */
	if (operand->base == (int)architecture.program_counter) {
		operand->base = NO_REGISTER;
		if (!operand->symbol)
			return fail(parser, MALFORMED);
	}
	return accept(parser, ")") || fail(parser, MALFORMED);
}

static bool parse_place(struct parser *parser)
{
	struct marker_operand *operand = &parser->operand;
	struct register_part part;
	if (accept(parser, "$"))
		return parse_sum(parser);
	operand->is_from_thread_pointer = accept(parser, "%fs:");
	if (!operand->is_from_thread_pointer && accept(parser, "%")) {
		if (!parse_register(parser, &part))
			return false;
		operand->base = part.number;
		operand->shift = part.shift;
		operand->register_size = part.size;
		return true;
	}
	operand->is_in_memory = true;
	if (*parser->next != '(' && !parse_sum(parser))
		return false;
	return !accept(parser, "(") || parse_registers(parser);
}

/* Leaves the parser as it was unless a register comes next. */
static bool accept_register(struct parser *parser, struct register_part *part)
{
	struct parser ahead = *parser;
	accept(&ahead, "");
	if (!parse_register(&ahead, part))
		return false;
	*parser = ahead;
	return true;
}

/* "rax", "rax*4", "4*rax", a number or a symbol. */
static bool parse_intel_term(struct parser *parser, bool is_negative)
{
	struct marker_operand *operand = &parser->operand;
	struct register_part part;
	accept(parser, "");
	bool is_scaled = *parser->next && parser->next[1] == '*';
	if (is_scaled && !(accept_scale(parser) && accept(parser, "*")))
		return false;
	if (!accept_register(parser, &part))
		return is_scaled ? fail(parser, MALFORMED) : parse_term(parser, is_negative);
	if (accept(parser, "*") && !(is_scaled = accept_scale(parser)))
		return false;
	int *place = is_scaled || operand->base != NO_REGISTER ? &operand->index : &operand->base;
	if (is_negative || part.size < 4 || *place != NO_REGISTER)
		return fail(parser, MALFORMED);
	/* With the program counter, the symbol is the whole address. */
	if (part.number != (int)architecture.program_counter)
		*place = part.number;
	operand->register_size = part.size;
	return true;
}

/* GCC writes "DWORD PTR -4[rbp+rax*8]", and Clang "dword ptr [rbp + 8*rax - 4]". */
static bool parse_intel_place(struct parser *parser)
{
	struct marker_operand *operand = &parser->operand;
	struct register_part part;
	if (accept_register(parser, &part)) {
		operand->base = part.number;
		operand->shift = part.shift;
		operand->register_size = part.size;
		return true;
	}
	if (starts_with(parser->next + !!*parser->next, "mm") &&
	    isdigit((unsigned char)parser->next[3]))
		return parse_register(parser, &part);
	const char *pointer = strcasestr(parser->next, " ptr ");
	parser->next = pointer ? pointer + strlen(" ptr ") : parser->next;
	operand->is_in_memory = pointer || strchr(parser->next, '[');
	if (!accept(parser, "OFFSET FLAT:") && !accept(parser, "offset ") && !accept(parser, "ds:"))
		operand->is_from_thread_pointer = accept(parser, "fs:");
	accept(parser, "[");
	for (bool is_negative = accept(parser, "-"); parse_intel_term(parser, is_negative);) {
		is_negative = accept(parser, "-");
		if (!is_negative && !accept(parser, "+") && !accept(parser, "[")) {
			accept(parser, "]");
			return true;
		}
	}
	return false;
}

/* In AT&T's syntax only a bare symbol has none of its three signs. */
static bool is_in_intel_syntax(struct parser parser)
{
	struct register_part part;
	const char *text = parser.next;
	return *text && !strpbrk(text, "%$(") &&
	       (strpbrk(text, "[ ") || strchr("-0123456789", *text) ||
		accept_register(&parser, &part));
}

struct marker_operand marker_place_parse(struct arena *arena, struct marker_operand operand,
					 const char *text)
{
	struct parser parser = { arena, text, operand };
	if ((is_in_intel_syntax(parser) ? parse_intel_place : parse_place)(&parser) &&
	    accept(&parser, "") && *parser.next)
		fail(&parser, MALFORMED);
	return parser.operand;
}
