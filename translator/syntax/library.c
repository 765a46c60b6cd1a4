#include "translator/syntax/library.h"

#include "translator/syntax/catalogue.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/source.h"
#include "translator/syntax/tokens.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

/* A table of the names takes as long to build as about so many searches through the summaries. */
enum {
	MOST_SEARCHES = 64
};

/* The folders of one role, looked into when a name is first wanted from them. */
struct shelf {
	bool is_open, is_summarized;
	struct tapset_list files;

	/* From names to lists of files: those whose summary has the name, and those that do define
	 * it. */
	struct table *candidates[DEFINITION_KIND_COUNT];
	struct table answers[DEFINITION_KIND_COUNT];
};

struct library {
	struct shelf shelves[FOLDER_ROLE_COUNT];
	struct table seen;
};

static struct shelf *open_shelf(struct translation *translation, enum folder_role role)
{
	if (!translation->library)
		translation->library = ARENA_NEW(translation->arena, struct library);
	struct shelf *shelf = &translation->library->shelves[role];
	if (shelf->is_open)
		return shelf;
	if (role != FOLDER_BUILT_IN)
		open_shelf(translation, role - 1); /* an earlier folder has first claim to a file */
	shelf->is_open = true;
	shelf->files = find_tapset_files(translation, role, &translation->library->seen);
	return shelf;
}

static struct tapset_list summarized_files(struct translation *translation, enum folder_role role)
{
	struct shelf *shelf = open_shelf(translation, role);
	if (!shelf->is_summarized)
		summarize_files(translation, role, shelf->files);
	shelf->is_summarized = true;
	return shelf->files;
}

/* Its errors are shown only if the script wants something from it: then it is the likely cause of
 * what fails next. */
static void read_file(struct translation *translation, struct tapset_file *file, bool is_wanted)
{
	if (file->was_read)
		return;
	file->was_read = true;
	struct diagnostics *shared = translation->diagnostics;
	struct diagnostics own = {
		.arena = translation->arena,
		.receive = is_wanted && !shared->hide_warnings ? shared->receive : NULL,
		.data = shared->data,
		.colour = shared->colour,
	};
	const char *why;
	struct source *source = source_from_path(translation->arena, file->path, &why);
	if (!source) {
		diagnose_warning(shared, NULL, "cannot read tapset \"%s\": %s", file->path, why);
		return;
	}
	source->is_library = true;
	source->is_built_in = file->is_built_in;
	if (file->holds_macros) {
		struct reading reading = reading_start(translation, &own, source);
		read_macro_file(&reading, &file->macros);
	} else {
		file->parsed = parse_file(translation, &own, source);
		file->parsed->process_path = file->process_path;
	}
	if (!own.errors)
		return;
	file->parsed = NULL;
	file->macros = (struct table){ 0 };
	if (is_wanted || translation->settings->verbosity > 1)
		diagnose_warning(shared, NULL, "tapset \"%s\" has errors, and will be skipped",
				 file->path);
}

static void add_name(struct buffer *summary, enum definition_kind kind, const char *name)
{
	summary_add(summary, kind, name, strlen(name));
}

static const char *summarize_parsed(struct arena *arena, const struct script_file *file)
{
	struct buffer summary = { 0 };
	if (!file)
		return "";
	VECTOR_EACH (function, file->functions)
		if (!(*function)->is_private)
			add_name(&summary, DEFINITION_FUNCTION, (*function)->name);
	VECTOR_EACH (global, file->globals)
		if (!(*global)->is_private)
			add_name(&summary, DEFINITION_GLOBAL, (*global)->name);
	VECTOR_EACH (alias, file->aliases)
		VECTOR_EACH (name, (*alias)->names)
			add_name(&summary, DEFINITION_ALIAS, (*name)->components.items[0].name);
	return buffer_finish(&summary, arena);
}

/* Parsing a file makes its summary exact. */
static void settle(struct translation *translation, struct tapset_file *file, bool is_wanted)
{
	if (file->was_read)
		return;
	read_file(translation, file, is_wanted);
	if (!file->holds_macros)
		file->summary = summarize_parsed(translation->arena, file->parsed);
}

static const char *summary_for(struct translation *translation, struct tapset_file *file,
			       enum definition_kind kind)
{
	if (kind != DEFINITION_MACRO && strcmp(file->summary, UNKNOWN_SUMMARY) == 0)
		settle(translation, file, false);
	return file->summary;
}

static void collect_names(struct arena *arena, const char *summary, enum definition_kind kind,
			  struct string_list *names)
{
	const char start[] = { ' ', (char)('0' + kind), '\0' };
	for (const char *word = summary; (word = strstr(word, start));) {
		word += 2;
		const char *name = arena_copy(arena, word, strcspn(word, " "));
		VECTOR_PUSH(arena, *names,
			    kind == DEFINITION_MACRO ? arena_printf(arena, "@%s", name) : name);
	}
}

/* `a**b` may match a first component of just `a...`. */
static bool matches_name(struct arena *arena, const char *pattern, const char *name)
{
	const char *across = strstr(pattern, "**");
	if (across)
		pattern = arena_copy(arena, pattern, (size_t)(across + 1 - pattern));
	return fnmatch(pattern, name, 0) == 0;
}

/* WORD is the name as a summary would hold it. */
static bool mentions(struct arena *arena, const char *summary, enum definition_kind kind,
		     const char *name, const char *word)
{
	if (kind != DEFINITION_ALIAS || !strchr(name, '*'))
		return strstr(summary, word);

	struct string_list names = { 0 };
	collect_names(arena, summary, kind, &names);
	return VECTOR_ANY(each, names, matches_name(arena, name, *each));
}

static const struct table *candidates_of(struct translation *translation, enum folder_role role,
					 enum definition_kind kind)
{
	struct arena *arena = translation->arena;
	struct shelf *shelf = open_shelf(translation, role);
	if (shelf->candidates[kind])
		return shelf->candidates[kind];
	struct table *candidates = ARENA_NEW(arena, struct table);
	struct tapset_list files = summarized_files(translation, role);
	VECTOR_EACH (file, files) {
		struct string_list names = { 0 };
		collect_names(arena, summary_for(translation, *file, kind), kind, &names);
		VECTOR_EACH (name, names) {
			void **place = table_insert_name(arena, candidates, *name);
			if (!*place)
				*place = ARENA_NEW(arena, struct tapset_list);
			struct tapset_list *list = *place;
			if (!list->count || VECTOR_LAST(*list) != *file)
				VECTOR_PUSH(arena, *list, *file);
		}
	}
	return shelf->candidates[kind] = candidates;
}

static bool is_provided(const struct translation *translation, const char *name)
{
	return VECTOR_ANY(provided, translation->provided_names, strcmp(*provided, name) == 0);
}

/* Whether FILE defines a name like NAME that bpftap does too.  SystemTap's library has aliases for
 * some of what providers do here. */
static bool repeats_built_in(struct translation *translation, const struct tapset_file *file,
			     enum definition_kind kind, const char *name)
{
	const struct table *built_in = candidates_of(translation, FOLDER_BUILT_IN, kind);
	struct string_list names = { 0 };
	collect_names(translation->arena, file->summary, kind, &names);
	VECTOR_EACH (each, names)
		if ((table_find_name(built_in, *each) ||
		     (kind == DEFINITION_ALIAS && is_provided(translation, *each))) &&
		    matches_name(translation->arena, name, *each))
			return true;
	return false;
}

/* Returns NULL if no file can have NAME. */
static const struct tapset_list *search_shelf(struct translation *translation,
					      enum folder_role role, enum definition_kind kind,
					      const char *name)
{
	struct arena *arena = translation->arena;
	struct shelf *shelf = open_shelf(translation, role);
	struct table *answers = &shelf->answers[kind];
	struct tapset_list all = summarized_files(translation, role);
	const struct tapset_list *files =
		strchr(name, '*') || answers->count < MOST_SEARCHES
			? &all
			: table_find_name(candidates_of(translation, role, kind), name);
	struct tapset_list *found = table_find_name(answers, name);
	if (found || !files)
		return found;
	found = ARENA_NEW(arena, struct tapset_list);
	const char *word = arena_printf(arena, " %d%s ", kind, name + (kind == DEFINITION_MACRO));
	VECTOR_EACH (each, *files) {
		struct tapset_file *file = *each;
		if (!mentions(arena, summary_for(translation, file, kind), kind, name, word) ||
		    (role == FOLDER_SYSTEM && repeats_built_in(translation, file, kind, name)))
			continue;
		if (!file->is_alias_list)
			settle(translation, file, true);
		if (kind == DEFINITION_MACRO ? table_find_name(&file->macros, name) != NULL
					     : mentions(arena, file->summary, kind, name, word))
			VECTOR_PUSH(arena, *found, file);
	}
	*table_insert_name(arena, answers, name) = found;
	return found;
}

static struct tapset_list search_library(struct translation *translation, enum definition_kind kind,
					 const char *name)
{
	struct tapset_list all = { 0 };
	for (enum folder_role role = 0; role < FOLDER_ROLE_COUNT; role++) {
		if (role == FOLDER_SYSTEM && all.count && !strchr(name, '*'))
			continue;
		const struct tapset_list *found = search_shelf(translation, role, kind, name);
		for (size_t index = 0; found && index < found->count; index++)
			VECTOR_PUSH(translation->arena, all, found->items[index]);
	}
	return all;
}

struct file_list library_find(struct translation *translation, enum definition_kind kind,
			      const char *name)
{
	struct tapset_list found = search_library(translation, kind, name);
	struct file_list files = { 0 };
	VECTOR_EACH (file, found)
		if ((*file)->parsed)
			VECTOR_PUSH(translation->arena, files, (*file)->parsed);
	return files;
}

struct file_list library_find_aliases(struct translation *translation, const char *first,
				      const char *second)
{
	struct tapset_list found = search_library(translation, DEFINITION_ALIAS, first);
	struct file_list files = { 0 };
	VECTOR_EACH (file, found) {
		struct script_file *parsed = (*file)->is_alias_list
						     ? alias_list_select(translation, *file, second)
						     : (*file)->parsed;
		if (parsed)
			VECTOR_PUSH(translation->arena, files, parsed);
	}
	return files;
}

/* The last one wins, so that a user's macro may share its name with a built-in one. */
const struct macro *library_find_macro(struct translation *translation, const char *name)
{
	struct tapset_list found = search_library(translation, DEFINITION_MACRO, name);
	return found.count ? table_find_name(&VECTOR_LAST(found)->macros, name) : NULL;
}

struct string_list library_names(struct translation *translation, enum definition_kind kind)
{
	struct arena *arena = translation->arena;
	struct string_list all = { 0 };
	for (enum folder_role role = 0; role < FOLDER_ROLE_COUNT; role++) {
		struct tapset_list files = summarized_files(translation, role);
		VECTOR_EACH (file, files)
			collect_names(arena, summary_for(translation, *file, kind), kind, &all);
	}
	struct string_list distinct = { 0 };
	struct table seen = { 0 };
	VECTOR_EACH (name, all) {
		void **place = table_insert_name(arena, &seen, *name);
		if (!*place)
			VECTOR_PUSH(arena, distinct, *name);
		*place = arena;
	}
	return distinct;
}

struct file_list library_files(struct translation *translation)
{
	struct file_list parsed = { 0 };
	for (enum folder_role role = 0; role < FOLDER_ROLE_COUNT; role++) {
		struct tapset_list files = summarized_files(translation, role);
		VECTOR_EACH (file, files) {
			settle(translation, *file, role != FOLDER_SYSTEM);
			if ((*file)->parsed)
				VECTOR_PUSH(translation->arena, parsed, (*file)->parsed);
		}
	}
	return parsed;
}

bool library_has_built_in_files(struct translation *translation)
{
	return open_shelf(translation, FOLDER_BUILT_IN)->files.count;
}

static void keep_first_error(const struct diagnostics *diagnostics,
			     const struct diagnostic *diagnostic)
{
	const char **first = diagnostics->data;
	const struct location *place = diagnostic->location;
	if (*first || diagnostic->severity != SEVERITY_PARSE_ERROR)
		return;
	*first = place && place->line
			 ? arena_printf(diagnostics->arena, "%s: %s", diagnostic->message,
					location_describe(diagnostics->arena, place))
			 : arena_printf(diagnostics->arena, "%s at its end", diagnostic->message);
}

/* Returns why FILE is skipped, if it could be the one that was to define NAME. */
static const char *why_skipped(struct translation *translation, const struct tapset_file *file,
			       const char *name)
{
	const char *why = NULL;
	if (file->is_built_in)
		return access(file->path, R_OK) == 0 ? NULL : strerror(errno);
	struct source *source = source_from_path(translation->arena, file->path, &why);
	if (!source || !strstr(source->text, name))
		return why;
	struct diagnostics own = { .arena = translation->arena,
				   .receive = keep_first_error,
				   .data = &why };
	source->is_library = true;
	if (file->holds_macros) {
		struct reading reading = reading_start(translation, &own, source);
		read_macro_file(&reading, &(struct table){ 0 });
	} else {
		parse_file(translation, &own, source);
	}
	return why;
}

const char *library_explain_absence(struct translation *translation, const char *name)
{
	for (enum folder_role role = FOLDER_ROLE_COUNT; role--;) {
		VECTOR_EACH (file, open_shelf(translation, role)->files) {
			const char *why = why_skipped(translation, *file, name);
			if (why)
				return arena_printf(
					translation->arena,
					"the tapset \"%s\" may define it, but was skipped: %s",
					(*file)->path, why);
		}
		VECTOR_EACH (folder, translation->settings->tapset_folders[role])
			if (access(*folder, R_OK | X_OK) != 0 && errno == EACCES)
				return arena_printf(
					translation->arena,
					"the tapsets in \"%s\" may define it, but were skipped: %s",
					*folder, strerror(EACCES));
	}
	return NULL;
}

size_t library_read_count(struct translation *translation)
{
	size_t count = 0;
	for (enum folder_role role = 0; translation->library && role < FOLDER_ROLE_COUNT; role++)
		VECTOR_EACH (file, translation->library->shelves[role].files)
			count += (*file)->was_read;
	return count;
}
