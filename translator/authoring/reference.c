/* reference.c - gathering the tapsets, and printing them as Markdown. */
#include "common/base/text.h"
#include "translator/authoring/manual.h"
#include "translator/syntax/source.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>

static const char introduction[] =
	"The functions, probe aliases, macros and variables that every script can use. A type\n"
	"follows a colon. Most aliases also set `name`. [probes.md](probes.md) has the system "
	"call\n"
	"aliases, and [writing-tapsets.md](writing-tapsets.md) tells how to add to the library.\n"
	"`make tapset-reference` writes this page from the comments in `tapsets/`.\n\n";

static const char *add_file(struct manual *manual, const char *path)
{
	struct arena *arena = manual->arena;
	const char *why;
	const struct source *source = source_from_path(arena, path, &why);
	if (!source)
		return arena_printf(arena, "cannot read %s: %s", path, why);
	const char *title =
		starts_with(source->text, "# ")
			? arena_copy(arena, source->text + 2, strcspn(source->text + 2, "\n"))
			: basename(path);
	VECTOR_PUSH(arena, manual->tapsets,
		    (struct tapset_document){ path, title, read_topics(arena, source) });
	return NULL;
}

const char *manual_add(struct manual *manual, const char *path)
{
	struct string_list paths = { 0 };
	FTS *walk = fts_open((char *const[]){ (char *)path, NULL }, FTS_LOGICAL, NULL);
	if (!walk)
		return arena_printf(manual->arena, "cannot read %s: %s", path, strerror(errno));
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    (!entry->fts_level ||
		     fnmatch("*.stp?(m)", entry->fts_name, FNM_EXTMATCH | FNM_PERIOD) == 0))
			VECTOR_PUSH(manual->arena, paths,
				    arena_string(manual->arena, entry->fts_path));
	fts_close(walk);
	VECTOR_SORT(paths, compare_strings);
	const char *problem = NULL;
	VECTOR_EACH (file, paths)
		problem = problem ? problem : add_file(manual, *file);
	return problem;
}

static bool shows_topic(const struct topic *topic)
{
	return VECTOR_ANY(definition, topic->definitions, is_documented(topic, definition));
}

static bool shows_tapset(const struct tapset_document *tapset)
{
	return VECTOR_ANY(topic, tapset->topics, shows_topic(topic));
}

static void print_link(const char *title, FILE *stream)
{
	fprintf(stream, "[%s](#", title);
	for (const unsigned char *next = (const unsigned char *)title; *next; next++)
		if (isalnum(*next) || *next == ' ' || *next == '-')
			fputc(*next == ' ' ? '-' : tolower(*next), stream);
	fputc(')', stream);
}

static void print_topic(const struct topic *topic, FILE *stream)
{
	fputs("\n```\n", stream);
	VECTOR_EACH (definition, topic->definitions)
		if (is_documented(topic, definition))
			fprintf(stream, "%s\n", definition->head);
	fprintf(stream, "```\n%s\n", topic->text);
}

void manual_print_reference(const struct manual *manual, FILE *stream)
{
	fprintf(stream, "# Tapset reference\n\n%s", manual->providers ? introduction : "");
	const char *separator = "";
	VECTOR_EACH (tapset, manual->tapsets) {
		if (!shows_tapset(tapset))
			continue;
		fputs(separator, stream);
		print_link(tapset->title, stream);
		separator = " |\n";
	}
	fputc('\n', stream);
	VECTOR_EACH (tapset, manual->tapsets) {
		if (shows_tapset(tapset))
			fprintf(stream, "\n## %s\n", tapset->title);
		VECTOR_EACH (topic, tapset->topics)
			if (shows_topic(topic))
				print_topic(topic, stream);
	}
}
