/* python3.module.function: Python's functions, through the markers of the interpreter.
 * Each point stands for an alias on a marker, which turns the other functions away. */
#include "common/base/buffer.h"
#include "translator/providers/process/providers.h"
#include "translator/syntax/parse.h"

#include <ctype.h>
#include <stdlib.h>

/* Appends a wildcard as a regular expression in a string literal, with DOT for its dots. */
static bool append_pattern(struct buffer *text, const char *pattern, size_t length, const char *dot)
{
	for (const char *end = pattern + length; pattern < end; pattern++)
		if (*pattern == '*' || *pattern == '?' || *pattern == '.')
			buffer_append_text(text, *pattern == '*'   ? ".*"
						 : *pattern == '?' ? "."
								   : dot);
		else if (isalnum((unsigned char)*pattern) || *pattern & 0x80 ||
			 strchr("_-/<>[] ", *pattern))
			buffer_append(text, pattern, 1);
		else
			return false;
	return true;
}

static void append_markers(struct buffer *text, const char *program, const char *marker)
{
	buffer_printf(text, "%s.library(\"libpython3*\").mark(\"%s\")?, %s.mark(\"%s\")?", program,
		      marker, program, marker);
}

static void resolve_python(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	const char *module = point_text(resolution->point, "module", "*");
	const char *function = point_text(resolution->point, "function", "*");
	const char *file = function + strcspn(function, "@"), *line = file + strcspn(file, ":");
	const char *marker = point_component_named(resolution->point, "return") ? "function__return"
			     : *line                                            ? "line"
										: "function__entry";
	const char *program = translation->settings->command || translation->settings->target_pid
				      ? "process"
				      : "process(\"python3\")";
	struct buffer text = { 0 };
	/* Python 3.11 passes the marker of a call only while that of a line is on.  A handler that
	 * does nothing would be dropped. */
	buffer_append_text(&text, "probe python = ");
	append_markers(&text, program, marker);
	if (strcmp(marker, "function__entry") == 0) {
		buffer_append_text(&text, ", ");
		append_markers(&text, program, "line");
	}
	buffer_printf(&text,
		      " {\nif ($$name != \"%s\") { if ($arg3 < -1) error(\"bad line\"); next }\n",
		      marker);
	buffer_append_text(&text,
			   "funcname = user_string($arg2); lineno = $arg3\nif (funcname !~ \"^");
	bool is_sound = append_pattern(&text, function, file - function, "[.]");
	buffer_append_text(
		&text,
		"$\") next\nfilename = user_string($arg1)\nif (filename !~ \"(^|/|^<frozen )");
	is_sound &= append_pattern(&text, module, strlen(module), "[/.]");
	buffer_append_text(&text, strcmp(module, "*") ? "((/__init__)?[.]py|>)?$\") next\n"
						      : "\") next\n");
	if (*file) {
		buffer_append_text(&text, "if (filename !~ \"(^|/)");
		is_sound &= append_pattern(&text, file + 1, line - file - 1, "[.]");
		buffer_append_text(&text, "$\") next\n");
	}
	char *end = NULL;
	if (*line && strcmp(line, ":*") != 0)
		buffer_printf(&text, "if (lineno != %lu) next\n", strtoul(line + 1, &end, 10));
	buffer_append_text(&text, "}\n");

	struct source *source = ARENA_NEW(translation->arena, struct source);
	*source = (struct source){
		.name = "<python3>", .length = text.length, .is_library = true, .is_built_in = true
	};
	source->text = buffer_finish(&text, translation->arena);
	if (!is_sound || (end && (*end || end == line + 1))) {
		resolution_refuse(resolution, "a module is a dotted name, and a function is NAME, "
					      "NAME@FILE or NAME@FILE:LINE");
		return;
	}
	struct script_file *parsed = parse_file(translation, translation->diagnostics, source);
	resolution->alias = parsed->aliases.items[0];
	resolution->alias->names.items[0] =
		arena_copy(translation->arena, resolution->point, sizeof(*resolution->point));
	VECTOR_EACH (point, resolution->alias->points)
		(*point)->location = resolution->point->location;
}

const struct provider python_provider = {
	.patterns = (const char *const[]){ "python3.module(string).function(string)",
					   "python3.module(string).function(string).call",
					   "python3.module(string).function(string).return", NULL },
	.resolve = resolve_python,
};
