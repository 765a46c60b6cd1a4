/* diagnostic_text.c - messages and places as a terminal shows them. */
#include "common/base/buffer.h"
#include "common/base/diagnostics.h"

enum {
	MOST_EXPANSIONS = 10,  /* macro uses shown under a message */
	WIDEST_SOURCE = 200,   /* columns shown of a long line */
	LONGEST_SPELLING = 60, /* characters shown of a token */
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
	if (diagnostics->colour && *colour)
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
	caret = MIN(caret, length);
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

void print_diagnostic(const struct diagnostics *diagnostics, const struct diagnostic *diagnostic)
{
	static const struct style {
		const char *label, *colour;
		const char *before_location;
		int indent;
	} styles[] = {
		[SEVERITY_PARSE_ERROR] = { "parse error:", error_colour, "\n        saw: ", 13 },
		[SEVERITY_ERROR] = { "semantic error:", error_colour, ": ", 16 },
		[SEVERITY_WARNING] = { "WARNING:", warning_colour, ": ", 9 },
		[SEVERITY_HINT] = { "          hint:", "", "", 0 },
	};
	const struct style *style = &styles[diagnostic->severity];
	const struct location *location = diagnostic->location;
	struct buffer out = { 0 };
	append_coloured(diagnostics, &out, style->colour, style->label);
	buffer_printf(&out, " %s", diagnostic->message);
	for (int shown = 0; location && shown <= MOST_EXPANSIONS; shown++) {
		buffer_printf(&out, "%s%s\n",
			      shown ? "\tin expansion of macro: " : style->before_location,
			      location_describe(diagnostics->arena, location));
		append_source(diagnostics, &out, location, style->indent);
		location = location->expansion;
	}
	fprintf(stderr, "%s%s", out.bytes, diagnostic->location ? "" : "\n");
	buffer_release(&out);
}

bool complain(const char *format, ...)
{
	struct arena *arena = arena_create();
	fprintf(stderr, "ERROR: %s\n", ARENA_FORMAT(arena, format));
	arena_destroy(arena);
	return false;
}
