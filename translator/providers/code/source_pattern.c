#include "translator/providers/code/source_pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool parse_line(const char **text, uint64_t *line)
{
	char *end;
	if (!isdigit((unsigned char)**text))
		return false;
	*line = strtoull(*text, &end, 10);
	*text = end;
	return *line <= INT32_MAX;
}

static bool parse_lines(struct arena *arena, const char *text, struct source_pattern *pattern)
{
	if (strcmp(text, "*") == 0) {
		VECTOR_PUSH(arena, pattern->lines, (struct line_range){ 0, INT32_MAX });
		return true;
	}
	for (;; text++) {
		struct line_range range;
		if (!parse_line(&text, &range.first))
			return false;
		range.last = range.first;
		if (*text == '-') {
			text++;
			if (!parse_line(&text, &range.last) || range.last < range.first)
				return false;
		}
		VECTOR_PUSH(arena, pattern->lines, range);
		if (*text != ',')
			return !*text;
	}
}

const char *source_pattern_parse(struct arena *arena, const char *text,
				 struct source_pattern *pattern)
{
	const char *at = strchrnul(text, '@');
	*pattern = (struct source_pattern){ .name = arena_copy(arena, text, at - text) };
	if (!*pattern->name)
		return "it names no function; `*` stands for any";
	if (!*at)
		return NULL;

	const char *file = at + 1, *end = strrchr(file, ':');
	if (!end || strchr(end, '/')) {
		end = strrchr(file, '+');
		pattern->is_relative = end && end[1] && !end[1 + strspn(end + 1, "0123456789")];
		if (!pattern->is_relative)
			end = strchr(file, '\0');
	}
	pattern->file = arena_copy(arena, file, end - file);
	if (!*pattern->file)
		return "no file follows the `@`";
	if (*end && !parse_lines(arena, end + 1, pattern))
		return "lines are written as in :12, :12-15,20, :* or +3";
	return NULL;
}
