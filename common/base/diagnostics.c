#include "common/base/diagnostics.h"

#include "common/base/buffer.h"

#include <stdlib.h>

enum {
	MOST_MESSAGES = 50,     /* of each severity; later ones are only counted */
	LONGEST_MESSAGE = 2000, /* which may quote a name of any length */
	LONGEST_COMPARED = 128, /* names are compared up to this length */
	MOST_SUGGESTIONS = 5,
};

static void pass_on(struct diagnostics *diagnostics, enum severity severity,
		    const struct location *location, const char *message)
{
	diagnostics->receive(diagnostics, &(struct diagnostic){ severity, message, location });
}

static void report(struct diagnostics *diagnostics, enum severity severity, unsigned *count,
		   const struct location *location, const char *message)
{
	struct arena *arena = diagnostics->arena;
	if (strnlen(message, LONGEST_MESSAGE + 1) > LONGEST_MESSAGE)
		message = arena_printf(arena, "%.*s...", LONGEST_MESSAGE, message);
	const char *place = location ? location_describe(arena, location) : "";
	void **seen = table_insert_name(arena, &diagnostics->reported,
					arena_printf(arena, "%s %s", message, place));
	diagnostics->last_was_shown = false;
	if (*seen)
		return;
	*seen = diagnostics;
	if (++*count > MOST_MESSAGES + 1 || !diagnostics->receive)
		return;
	diagnostics->last_was_shown = *count <= MOST_MESSAGES;
	if (diagnostics->last_was_shown)
		pass_on(diagnostics, severity, location, message);
	else
		pass_on(diagnostics, severity, NULL, "too many to show");
}

void diagnose_parse_error(struct diagnostics *diagnostics, const struct location *location,
			  const char *format, ...)
{
	const char *message = ARENA_FORMAT(diagnostics->arena, format);
	if (!location)
		message = arena_printf(diagnostics->arena, "%s\n        saw: EOF", message);
	report(diagnostics, SEVERITY_PARSE_ERROR, &diagnostics->errors, location, message);
}

void diagnose_error(struct diagnostics *diagnostics, const struct location *location,
		    const char *format, ...)
{
	const char *message = ARENA_FORMAT(diagnostics->arena, format);
	report(diagnostics, SEVERITY_ERROR, &diagnostics->errors, location, message);
}

void diagnose_warning(struct diagnostics *diagnostics, const struct location *location,
		      const char *format, ...)
{
	diagnostics->last_was_shown = false;
	if (diagnostics->hide_warnings)
		return;
	const char *message = ARENA_FORMAT(diagnostics->arena, format);
	report(diagnostics, SEVERITY_WARNING, &diagnostics->warnings, location, message);
}

void diagnose_hint(struct diagnostics *diagnostics, const char *format, ...)
{
	if (!diagnostics->last_was_shown)
		return;
	const char *message = ARENA_FORMAT(diagnostics->arena, format);
	pass_on(diagnostics, SEVERITY_HINT, NULL,
		arena_printf(diagnostics->arena, "%.*s", LONGEST_MESSAGE, message));
}

static size_t edit_distance(const char *from, const char *to)
{
	size_t row[LONGEST_COMPARED + 1];
	size_t length = strnlen(to, LONGEST_COMPARED);
	for (size_t column = 0; column <= length; column++)
		row[column] = column;
	for (size_t done = 0; from[done] && done < LONGEST_COMPARED; done++) {
		size_t diagonal = row[0]++;
		for (size_t column = 1; column <= length; column++) {
			size_t best = diagonal + (from[done] != to[column - 1]);
			diagonal = row[column];
			if (row[column] + 1 < best)
				best = row[column] + 1;
			if (row[column - 1] + 1 < best)
				best = row[column - 1] + 1;
			row[column] = best;
		}
	}
	return row[length];
}

struct suggestion {
	const char *name;
	size_t distance;
};

static int compare_suggestions(const void *left, const void *right)
{
	const struct suggestion *a = left;
	const struct suggestion *b = right;
	return COMPARE(a->distance, b->distance) ?: strcmp(a->name, b->name);
}

const char *similar_names(struct arena *arena, const char *name,
			  const struct string_list *candidates)
{
	VECTOR(struct suggestion) near = { 0 };
	size_t farthest = strlen(name) / 2 + 1;
	VECTOR_EACH (candidate, *candidates) {
		size_t distance = edit_distance(name, *candidate);
		if (distance && (distance <= farthest || strstr(*candidate, name)))
			VECTOR_PUSH(arena, near, (struct suggestion){ *candidate, distance });
	}
	if (!near.count)
		return "";
	VECTOR_SORT(near, compare_suggestions);

	struct buffer out = { 0 };
	for (size_t index = 0, shown = 0; index < near.count && shown < MOST_SUGGESTIONS; index++)
		if (!index || strcmp(near.items[index].name, near.items[index - 1].name) != 0)
			buffer_printf(&out, "%s%s",
				      shown++ ? ", " : " (similar: ", near.items[index].name);
	buffer_append_text(&out, ")");
	return buffer_finish(&out, arena);
}
