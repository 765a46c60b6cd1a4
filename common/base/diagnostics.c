#include "common/base/diagnostics.h"

#include "common/base/buffer.h"

#include <stdlib.h>

enum {
	MOST_MESSAGES = 50,     /* of each severity; later ones are only counted */
	MOST_EXPANSIONS = 10,   /* macro uses shown under a message */
	WIDEST_SOURCE = 200,    /* columns shown of a long line */
	LONGEST_SPELLING = 60,  /* characters shown of a token */
	LONGEST_MESSAGE = 2000, /* which may quote a name of any length */
	LONGEST_COMPARED = 128, /* names are compared up to this length */
	MOST_SUGGESTIONS = 5,
};

static const char error_colour[] = "\033[01;31m";
static const char warning_colour[] = "\033[00;33m";
static const char caret_colour[] = "\033[01m";

/* Control characters would reach the terminal as commands. */
static char printable(char character)
{
	return (character == '\t' || (unsigned char)character >= ' ') && character != 0x7f
		       ? character
		       : ' ';
}

const char *location_describe(struct arena *arena, const struct location *location)
{
	struct buffer out = { 0 };
	if (!location->line)
		return arena_printf(arena, "%s EOF", location->source->name);
	const char *spelling = location->text ? location->text : "";
	buffer_printf(&out, "%s '", location->kind ? location->kind : "token");
	size_t shown = 0;
	for (; spelling[shown] && shown < LONGEST_SPELLING; shown++)
		buffer_repeat(&out, printable(spelling[shown]), 1);
	buffer_printf(&out, "%s' at %s:%u:%u", spelling[shown] ? "..." : "", location->source->name,
		      location->line, location->column);
	return buffer_finish(&out, arena);
}

static void append_coloured(const struct diagnostics *diagnostics, struct buffer *out,
			    const char *colour, const char *text)
{
	if (diagnostics->colour)
		buffer_printf(out, "%s%s\033[m", colour, text);
	else
		buffer_append_text(out, text);
}

/* Appends the line that LOCATION is on, with "source: " ending at column INDENT, and a caret. */
static void append_source(const struct diagnostics *diagnostics, struct buffer *out,
			  const struct location *location, int indent)
{
	const char *line = location->source->text;
	const char *end = line + location->source->length;
	if (!location->line)
		return;
	for (uint32_t number = 1; number < location->line; number++) {
		line = memchr(line, '\n', (size_t)(end - line));
		if (!line++)
			return;
	}
	size_t length = strcspn(line, "\r\n");
	size_t caret = location->column ? location->column - 1 : 0;
	if (caret > length)
		caret = length;
	size_t first = caret < WIDEST_SOURCE ? 0 : caret - WIDEST_SOURCE / 2;

	buffer_printf(out, "%*s", indent, "source: ");
	for (size_t index = first; index < length && index < first + WIDEST_SOURCE; index++)
		buffer_repeat(out, printable(line[index]), 1);
	buffer_printf(out, "\n%*s", indent, "");
	for (size_t index = first; index < caret; index++)
		if ((line[index] & 0xc0) != 0x80) /* the rest of a UTF-8 character has no width */
			buffer_repeat(out, line[index] == '\t' ? '\t' : ' ', 1);
	append_coloured(diagnostics, out, caret_colour, "^");
	buffer_append_text(out, "\n");
}

struct severity {
	const char *label, *colour;
	const char *before_location;
	int indent;
};

static void report(struct diagnostics *diagnostics, const struct severity *severity,
		   unsigned *count, const struct location *location, const char *message)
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
	if (++*count > MOST_MESSAGES + 1 || !diagnostics->stream)
		return;

	struct buffer out = { 0 };
	append_coloured(diagnostics, &out, severity->colour, severity->label);
	if (*count > MOST_MESSAGES) {
		buffer_append_text(&out, " too many to show\n");
	} else if (!location) {
		buffer_printf(&out, " %s\n", message);
	} else {
		buffer_printf(&out, " %s%s%s\n", message, severity->before_location, place);
		append_source(diagnostics, &out, location, severity->indent);
		const struct location *use = location->expansion;
		for (int shown = 0; use && shown < MOST_EXPANSIONS; shown++, use = use->expansion) {
			buffer_printf(&out, "\tin expansion of macro: %s\n",
				      location_describe(arena, use));
			append_source(diagnostics, &out, use, severity->indent);
		}
	}
	diagnostics->last_was_shown = *count <= MOST_MESSAGES;
	fputs(out.bytes, diagnostics->stream);
	buffer_release(&out);
}

#define FORMAT_MESSAGE(message, diagnostics, format)                                  \
	va_list arguments;                                                            \
	va_start(arguments, format);                                                  \
	const char *message = arena_vprintf((diagnostics)->arena, format, arguments); \
	va_end(arguments)

void diagnose_parse_error(struct diagnostics *diagnostics, const struct location *location,
			  const char *format, ...)
{
	static const struct severity severity = { "parse error:", error_colour,
						  "\n        saw: ", 13 };
	FORMAT_MESSAGE(message, diagnostics, format);
	if (!location)
		message = arena_printf(diagnostics->arena, "%s\n        saw: EOF", message);
	report(diagnostics, &severity, &diagnostics->errors, location, message);
}

void diagnose_error(struct diagnostics *diagnostics, const struct location *location,
		    const char *format, ...)
{
	static const struct severity severity = { "semantic error:", error_colour, ": ", 16 };
	FORMAT_MESSAGE(message, diagnostics, format);
	report(diagnostics, &severity, &diagnostics->errors, location, message);
}

void diagnose_warning(struct diagnostics *diagnostics, const struct location *location,
		      const char *format, ...)
{
	static const struct severity severity = { "WARNING:", warning_colour, ": ", 9 };
	diagnostics->last_was_shown = false;
	if (diagnostics->hide_warnings)
		return;
	FORMAT_MESSAGE(message, diagnostics, format);
	report(diagnostics, &severity, &diagnostics->warnings, location, message);
}

void diagnose_hint(struct diagnostics *diagnostics, const char *format, ...)
{
	if (!diagnostics->last_was_shown)
		return;
	FORMAT_MESSAGE(message, diagnostics, format);
	fprintf(diagnostics->stream, "          hint: %.*s\n", LONGEST_MESSAGE, message);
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
	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	return strcmp(a->name, b->name);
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
	qsort(near.items, near.count, sizeof(*near.items), compare_suggestions);

	struct buffer out = { 0 };
	for (size_t index = 0, shown = 0; index < near.count && shown < MOST_SUGGESTIONS; index++)
		if (!index || strcmp(near.items[index].name, near.items[index - 1].name) != 0)
			buffer_printf(&out, "%s%s",
				      shown++ ? ", " : " (similar: ", near.items[index].name);
	buffer_append_text(&out, ")");
	return buffer_finish(&out, arena);
}
