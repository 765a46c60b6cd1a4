#include "translator/architectures/marker_operand.h"

#include <stdlib.h>

/* The oldest notes give no sizes. */
static struct marker_operand parse_operand(struct arena *arena, const char *text)
{
	struct marker_operand operand = { .text = text,
					  .size = 8,
					  .base = NO_REGISTER,
					  .index = NO_REGISTER,
					  .scale = 1,
					  .index_size = 8,
					  .register_size = 8 };
	char *end;
	long size = strtol(text, &end, 10);
	bool is_float = *end == 'f';
	if (end == text || end[is_float] != '@')
		return marker_place_parse(arena, operand, text);
	if (size < -8 || size > 8 || __builtin_popcountl((unsigned long)labs(size)) != 1) {
		operand.fault = "has a size other than 1, 2, 4 or 8 bytes";
		return operand;
	}
	operand.size = (unsigned)labs(size);
	operand.is_signed = size < 0 && !is_float;
	return marker_place_parse(arena, operand, end + is_float + 1);
}

static bool starts_with_size(const char *text)
{
	size_t length = strspn(text, "-0123456789f");
	return length && text[length] == '@';
}

/* An address may have blanks: between its brackets, or after a word in "DWORD PTR [rax]". */
static size_t operand_length(const char *text)
{
	size_t length = 0;
	for (bool is_inside = false; text[length]; length++) {
		const char *rest = text + length + 1;
		bool has_more = starts_with_size(text) && !strpbrk(text, "%$") && *rest &&
				!starts_with_size(rest);
		if (strchr(" \t", text[length]) && !is_inside && !has_more)
			break;
		is_inside =
			strchr("([", text[length]) || (is_inside && !strchr(")]", text[length]));
	}
	return length;
}

struct marker_operand_list marker_operands_parse(struct arena *arena, const char *text)
{
	struct marker_operand_list list = { 0 };
	for (size_t length; *(text += strspn(text, " \t")); text += length) {
		length = operand_length(text);
		VECTOR_PUSH(arena, list, parse_operand(arena, arena_copy(arena, text, length)));
	}
	return list;
}
