#include "translator/tree/intrinsics.h"

#include <assert.h>
#include <ctype.h>

#define AS_ROW(tag, name, signature, longest, flags) \
	{ #name, (signature), INTRINSIC_##tag, (longest), (flags) },
#define AS_ROUTINE_ROW(name, signature, longest, flags) \
	{ #name, (signature), INTRINSIC_ROUTINE, (longest), (flags) },
#define AS_FAMILY(tag, list) (const struct intrinsic[]){ list(AS_ROUTINE_ROW){ 0 } },

/* Each list ends with a nameless row.  The families come first, so their index is their number. */
static const struct intrinsic *const lists[] = {
	ROUTINE_FAMILIES(AS_FAMILY)(const struct intrinsic[]){ INTRINSICS(AS_ROW){ 0 } },
};

enum {
	FIRST_PARAMETER = 2
}; /* in a signature */

const struct intrinsic *intrinsic_named(const char *name)
{
	for (size_t list = 0; list < ARRAY_LENGTH(lists); list++)
		for (const struct intrinsic *row = lists[list]; row->name; row++)
			if (strcmp(row->name, name) == 0)
				return row;
	return NULL;
}

unsigned intrinsic_routine_number(const struct intrinsic *routine)
{
	for (unsigned family = 0;; family++) {
		assert(family < ROUTINE_FAMILY_COUNT);
		for (unsigned index = 0; lists[family][index].name; index++)
			if (&lists[family][index] == routine)
				return ROUTINE_NUMBER(family, index);
	}
}

static enum value_type type_of_letter(char letter)
{
	switch (tolower(letter)) {
	case 'l':
		return TYPE_LONG;
	case 's':
		return TYPE_STRING;
	case 'v':
		return TYPE_VOID;
	default:
		return TYPE_UNKNOWN;
	}
}

size_t intrinsic_arity(const struct intrinsic *intrinsic)
{
	return strlen(intrinsic->signature) - FIRST_PARAMETER;
}

enum value_type intrinsic_result(const struct intrinsic *intrinsic)
{
	return type_of_letter(intrinsic->signature[0]);
}

enum value_type intrinsic_parameter(const struct intrinsic *intrinsic, size_t index)
{
	return type_of_letter(intrinsic->signature[FIRST_PARAMETER + index]);
}

bool intrinsic_needs_literal(const struct intrinsic *intrinsic, size_t index)
{
	return isupper(intrinsic->signature[FIRST_PARAMETER + index]);
}
