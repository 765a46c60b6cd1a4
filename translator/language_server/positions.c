#include "translator/language_server/positions.h"

#include <ctype.h>

static int units_of(char byte)
{
	return (byte & 0xc0) == 0x80 ? 0 : (byte & 0xf8) == 0xf0 ? 2 : 1;
}

static const char *start_of_line(const char *text, json_int_t line)
{
	for (; line > 0 && *text; text++)
		line -= *text == '\n';
	return text;
}

const char *text_at_position(const char *text, const json_t *position)
{
	text = start_of_line(text, json_integer_value(json_object_get(position, "line")));
	json_int_t units = json_integer_value(json_object_get(position, "character"));
	while (*text && *text != '\n' && (units > 0 || !units_of(*text)))
		units -= units_of(*text++);
	return text;
}

const char *text_at_location(const struct location *location)
{
	const struct source *source = location->source;
	if (!location->line)
		return source->text + source->length;
	const char *line = start_of_line(source->text, location->line - 1);
	size_t length = strcspn(line, "\n"), column = location->column ? location->column - 1 : 0;
	return line + MIN(column, length);
}

static json_t *position_of(const char *text, const char *place)
{
	int line = 0, units = 0;
	for (; text < place; text++) {
		line += *text == '\n';
		units = *text == '\n' ? 0 : units + units_of(*text);
	}
	return json_pack("{si si}", "line", line, "character", units);
}

json_t *range_of(const char *text, const char *start, const char *end)
{
	return json_pack("{so so}", "start", position_of(text, start), "end",
			 position_of(text, end));
}

const char *uri_of_path(struct arena *arena, const char *path)
{
	struct buffer uri = { 0 };
	char *whole = realpath(path, NULL);
	buffer_append_text(&uri, "file://");
	for (const unsigned char *next = (const unsigned char *)(whole ? whole : path); *next;
	     next++)
		buffer_printf(&uri, isalnum(*next) || strchr("/-._~", *next) ? "%c" : "%%%02X",
			      *next);
	free(whole);
	return buffer_finish(&uri, arena);
}
