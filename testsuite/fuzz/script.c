/* The lexer, preprocessor, parser, printer and catalogue.  Beyond not crashing: a script that
 * parses must print as text that parses to the same, and its summary must have all that it defines.
 */
#include "testsuite/fuzz/translation.h"
#include "translator/syntax/catalogue.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/source.h"
#include "translator/tree/print.h"

enum {
	LONGEST_REPARSED = 2000 /* the printer's parentheses could nest a longer one too deeply */
};

static const char *printed(struct arena *arena, const struct script_file *file)
{
	struct buffer out = { 0 };
	print_script_file(&out, file);
	return buffer_finish(&out, arena);
}

static void check_printing(struct translation *translation, const struct script_file *file)
{
	const char *text = printed(translation->arena, file);
	struct source source = { .name = "<printed>", .text = text, .length = strlen(text) };
	if (source.length > LONGEST_REPARSED)
		return;
	const struct script_file *again =
		parse_file(translation, translation->diagnostics, &source);
	if (translation->diagnostics->errors ||
	    strcmp(text, printed(translation->arena, again)) != 0) {
		fprintf(stderr, "this does not parse to itself:\n%s", text);
		abort();
	}
}

static void check_listed(struct arena *arena, const char *summary, enum definition_kind kind,
			 const char *name)
{
	if (strchr(name, '*') || strstr(summary, arena_printf(arena, " %d%s ", kind, name)))
		return;
	fprintf(stderr, "'%s' is missing from the summary '%s'\n", name, summary);
	abort();
}

static void check_summary(struct arena *arena, const char *summary, const struct script_file *file)
{
	VECTOR_EACH (function, file->functions)
		if (!(*function)->is_private)
			check_listed(arena, summary, DEFINITION_FUNCTION, (*function)->name);
	VECTOR_EACH (global, file->globals)
		if (!(*global)->is_private)
			check_listed(arena, summary, DEFINITION_GLOBAL, (*global)->name);
	VECTOR_EACH (alias, file->aliases)
		VECTOR_EACH (name, (*alias)->names)
			check_listed(arena, summary, DEFINITION_ALIAS,
				     (*name)->components.items[0].name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	struct translation *translation = start_translation(arena);
	const char *why;
	const struct source *source =
		source_from_text(arena, "<input>", (const char *)data, size, &why);
	if (source) {
		const struct script_file *file =
			parse_file(translation, translation->diagnostics, source);
		const char *summary = summarize_text(arena, source->text, false);
		if (!translation->diagnostics->errors) {
			/* A macro within one declaration can start another, unseen. */
			if (strcmp(summary, UNKNOWN_SUMMARY) != 0 &&
			    !strstr(source->text, "@define"))
				check_summary(arena, summary, file);
			check_printing(translation, file);
		}
	}
	arena_destroy(arena);
	return 0;
}
