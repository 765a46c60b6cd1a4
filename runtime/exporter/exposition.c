#include "runtime/exporter/exposition.h"

#include "common/base/json.h"
#include "common/base/table.h"
#include "common/base/text.h"

#include <stdbool.h>
#include <stdio.h>

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return *line ? line + 1 : line;
}

static const char *name_at(struct arena *arena, const char *text)
{
	text += strspn(text, " \t");
	return arena_copy(arena, text, strcspn(text, "{ \t\n"));
}

/* The series of a histogram or a summary have names of their own. */
static void note_described(struct arena *arena, struct table *described, const char *name)
{
	static const char *const suffixes[] = { "", "_bucket", "_sum", "_count" };
	for (size_t index = 0; index < ARRAY_LENGTH(suffixes); index++)
		*table_insert_name(arena, described,
				   arena_printf(arena, "%s%s", name, suffixes[index])) = described;
}

void write_exposition(struct buffer *out, const struct buffer *answer, const char *script)
{
	struct arena *arena = arena_create();
	struct table described = { 0 };
	for (const char *line = buffer_text(answer); *line; line = next_line(line))
		if (starts_with(line, "# HELP ") || starts_with(line, "# TYPE "))
			note_described(arena, &described, name_at(arena, line + 7));

	for (const char *line = buffer_text(answer); *line; line = next_line(line)) {
		const char *name = name_at(arena, line);
		if (*name && *name != '#' && !table_find_name(&described, name)) {
			*table_insert_name(arena, &described, name) = &described;
			const char *help =
				arena_printf(arena, "# HELP %s From %s.\n", name, script);
			append_as_utf8(out, help, strlen(help));
		}
		append_as_utf8(out, line, strcspn(line, "\n"));
		buffer_append_text(out, "\n");
	}
	arena_destroy(arena);
}
