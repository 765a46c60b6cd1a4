#include "translator/c/unit.h"

#include <limits.h>
#include <stdlib.h>

enum {
	DEEPEST_NESTING = 256,
	FIRST_WITH_UNSIGNED_CHAR = 6 << 16 | 2 << 8, /* Linux is built with -funsigned-char since */
};

unsigned c_kernel_version(const struct c_unit *unit)
{
	const char *cursor = unit->translation->settings->kernel_release;
	unsigned version = 0;
	for (int part = 0; part < 3; part++) {
		char *end = NULL;
		unsigned long number = cursor ? strtoul(cursor, &end, 10) : 0;
		version = version << 8 | (number < UCHAR_MAX ? (unsigned)number : UCHAR_MAX);
		cursor = end && *end == '.' ? end + 1 : NULL;
	}
	return version;
}

struct c_unit *c_unit_create(struct translation *translation, bool is_embedded)
{
	struct c_unit *unit = ARENA_NEW(translation->arena, struct c_unit);
	unit->module.name = "embedded C";
	unit->module.space = is_embedded ? SPACE_KERNEL : SPACE_USER;
	unit->translation = translation;
	unit->arena = translation->arena;
	unit->is_embedded = is_embedded;
	unit->has_signed_char =
		CHAR_MIN < 0 && (!is_embedded || c_kernel_version(unit) < FIRST_WITH_UNSIGNED_CHAR);
	return unit;
}

bool c_attempt(struct c_unit *unit, void (*work)(void *data), void *data)
{
	jmp_buf escape, *const outer = unit->escape;
	const unsigned depth = unit->depth;
	unit->escape = &escape;
	if (setjmp(escape)) {
		unit->escape = outer;
		unit->depth = depth;
		return false;
	}
	work(data);
	unit->escape = outer;
	return true;
}

void c_raise(struct c_unit *unit, struct c_failure failure)
{
	unit->failure = failure;
	longjmp(*unit->escape, 1);
}

void c_fail(struct c_unit *unit, const struct location *location, const char *format, ...)
{
	const char *message = ARENA_FORMAT(unit->arena, format);
	c_raise(unit, (struct c_failure){ location, message, NULL });
}

void c_descend(struct c_unit *unit, const struct location *location)
{
	if (++unit->depth > DEEPEST_NESTING)
		c_fail(unit, location, "C code is nested more than %d deep", DEEPEST_NESTING);
}

void c_blame_declaration(struct c_unit *unit, const char *name)
{
	const struct c_failure *failure = table_find_name(&unit->broken_names, name);
	if (failure)
		c_raise(unit, *failure);
}
