/* alias_list.c - files named *.aliases.stp, which hold one alias on each line and nothing else.
 * They are generated and long, so only the lines that a script names are parsed. */
#include "translator/syntax/catalogue.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/source.h"

enum {
	MOST_SELECTIONS = 16 /* past that, parsing the rest is cheaper than seeking each */
};

/* LINE is like "probe first.second.third = ...", perhaps with its first character changed. */
static bool has_second_component(const char *line, const char *wanted)
{
	const char *second = line + strcspn(line, ".\n");
	if (*second++ != '.')
		return false;
	size_t length = strlen(wanted);
	return strncmp(second, wanted, length) == 0 && strchr(". ", second[length]);
}

/* Moves the lines with that SECOND component, or all for NULL, from TEXT to SELECTED, where they
 * keep their numbers.  Returns whether TEXT ever had any. */
static bool move_lines(char *text, const char *second, struct buffer *selected)
{
	bool found = false;
	for (char *line = text, *end; *line; line = end + (*end != '\0')) {
		end = strchrnul(line, '\n');
		if (!second || has_second_component(line, second)) {
			found = true;
			buffer_append(selected, line, (size_t)(end - line));
			if (line < end)
				*line = '#';
		}
		buffer_append_text(selected, "\n");
	}
	return found;
}

struct script_file *alias_list_select(struct translation *translation, struct tapset_file *file,
				      const char *second)
{
	struct arena *arena = translation->arena;
	const char *why;
	if (!file->unparsed && !(file->unparsed = source_from_path(arena, file->path, &why)))
		return NULL;
	if (file->selections > MOST_SELECTIONS)
		return NULL;
	if (++file->selections > MOST_SELECTIONS || strchr(second, '*'))
		second = NULL;

	/* A name that is not there needs all the others, as suggestions. */
	char *text = (char *)file->unparsed->text;
	struct buffer selected = { 0 };
	if (!second || !move_lines(text, second, &selected)) {
		buffer_truncate(&selected, 0);
		move_lines(text, NULL, &selected);
		file->selections = MOST_SELECTIONS + 1;
	}
	struct source *source = arena_copy(arena, file->unparsed, sizeof(*source));
	source->length = selected.length;
	source->text = buffer_finish(&selected, arena);
	source->is_library = true;
	source->is_built_in = file->is_built_in;
	return parse_file(translation, translation->diagnostics, source);
}
