#include "translator/driver/dumps.h"

#include "common/base/text.h"
#include "translator/authoring/manual.h"
#include "translator/authoring/types.h"
#include "translator/driver/folders.h"
#include "translator/driver/options.h"
#include "translator/providers/provider.h"
#include "translator/syntax/library.h"
#include "translator/tree/print.h"

#include <stdlib.h>

static void print_sorted(struct string_list lines, FILE *stream)
{
	VECTOR_SORT(lines, compare_strings);
	for (size_t index = 0; index < lines.count; index++)
		if (!index || strcmp(lines.items[index], lines.items[index - 1]) != 0)
			fprintf(stream, "%s\n", lines.items[index]);
}

/* Names that start with an underscore are for the library's own use, and need -v. */
static bool is_shown(const struct translation *translation, const char *name)
{
	return name[0] != '_' || translation->settings->verbosity;
}

void dump_probe_types(struct translation *translation, FILE *stream)
{
	struct string_list lines = { 0 };
	for (const struct provider *const *provider = translation->providers; *provider; provider++)
		for (const char *const *pattern = (*provider)->patterns; *pattern; pattern++)
			VECTOR_PUSH(translation->arena, lines, *pattern);
	print_sorted(lines, stream);
}

static void describe_alias(struct translation *translation, const struct probe *alias,
			   struct string_list *lines)
{
	VECTOR_EACH (name, alias->names) {
		if (!is_shown(translation, (*name)->components.items[0].name))
			continue;
		struct buffer line = { 0 };
		print_probe_point(&line, *name);
		buffer_append_text(&line, alias->body ? " = " : " += ");
		print_point_list(&line, &alias->points, ", ");
		VECTOR_PUSH(translation->arena, *lines, buffer_finish(&line, translation->arena));
	}
}

void dump_probe_aliases(struct translation *translation, FILE *stream)
{
	struct string_list lines = { 0 };
	struct file_list files = library_files(translation);
	VECTOR_EACH (file, files)
		VECTOR_EACH (alias, (*file)->aliases)
			describe_alias(translation, *alias, &lines);
	print_sorted(lines, stream);
}

static const char *declared_type(enum value_type type)
{
	return type == TYPE_LONG || type == TYPE_STRING ? value_type_name(type) : "unknown";
}

static const char *describe_function(struct arena *arena, const struct function *function)
{
	struct buffer line = { 0 };
	buffer_printf(&line, "%s:%s (", function->name, declared_type(function->type));
	VECTOR_EACH (parameter, function->parameters)
		buffer_printf(&line, "%s%s:%s", parameter == function->parameters.items ? "" : ", ",
			      (*parameter)->name, declared_type((*parameter)->type));
	buffer_append_text(&line, ")");
	return buffer_finish(&line, arena);
}

void dump_functions(struct translation *translation, FILE *stream)
{
	struct string_list lines = { 0 };
	struct file_list files = library_files(translation);
	VECTOR_EACH (file, files)
		VECTOR_EACH (function, (*file)->functions)
			if (!(*function)->is_private && is_shown(translation, (*function)->name))
				VECTOR_PUSH(translation->arena, lines,
					    describe_function(translation->arena, *function));
	print_sorted(lines, stream);
}

void dump_examples(struct arena *arena, FILE *stream)
{
	print_sorted(example_paths(arena), stream);
}

bool dump_type(struct translation *translation, const char *name, FILE *stream)
{
	const char *why;
	struct debug_type *type = find_named_type(translation, name, &why);
	if (type)
		print_type(type, stream);
	return type || complain("%s", why);
}

bool dump_manual(struct translation *translation, const char *folder, FILE *stream)
{
	const struct settings *settings = translation->settings;
	struct string_list paths = settings->arguments;
	struct manual manual = { .arena = translation->arena };
	if (!paths.count) {
		manual.providers = translation->providers;
		paths = settings->tapset_folders[FOLDER_BUILT_IN];
	}
	const char *problem = NULL;
	VECTOR_EACH (path, paths)
		problem = problem ? problem : manual_add(&manual, *path);
	if (!problem && folder)
		problem = manual_write_pages(&manual, folder);
	else if (!problem)
		manual_print_reference(&manual, stream);
	return !problem || complain("%s", problem);
}
