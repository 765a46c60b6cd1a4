/* What a file defines, from its tokens alone.  Both arms of every conditional count, so that the
 * answer holds for any kernel and any arguments, and can be stored. */
#include "translator/syntax/catalogue.h"
#include "translator/syntax/scanner.h"

struct skimmer {
	const char *cursor;
	struct lexeme current, previous;
	struct buffer summary;
	bool is_unknown;
};

void summary_add(struct buffer *summary, enum definition_kind kind, const char *name, size_t length)
{
	size_t start = summary->length;
	buffer_append_text(summary, start ? "" : " ");
	buffer_repeat(summary, (char)('0' + kind), 1);
	buffer_append(summary, name, length);
	buffer_append_text(summary, " ");

	/* Aliases come in long runs with one first component. */
	if (start >= length + 3 && memcmp(summary->bytes + start - length - 3,
					  summary->bytes + start - 1, length + 3) == 0)
		buffer_truncate(summary, start);
}

static void advance(struct skimmer *skimmer)
{
	skimmer->previous = skimmer->current;
	skimmer->current = scan_lexeme(&skimmer->cursor);
}

static bool at(const struct skimmer *skimmer, const char *text)
{
	return lexeme_is(skimmer->current, text);
}

static bool at_end(const struct skimmer *skimmer)
{
	return skimmer->current.kind == TOKEN_END;
}

/* Whether the preprocessor decides what stands here. */
static bool at_substitution(const struct skimmer *skimmer)
{
	return skimmer->current.kind == TOKEN_AT_WORD || skimmer->current.kind == TOKEN_ARGUMENT ||
	       at(skimmer, "%(") || at(skimmer, "%:") || at(skimmer, "%)");
}

static bool at_declaration(const struct skimmer *skimmer)
{
	return skimmer->current.kind == TOKEN_IDENTIFIER &&
	       (at(skimmer, "probe") || at(skimmer, "function") || at(skimmer, "global") ||
		at(skimmer, "private")) &&
	       !lexeme_is(skimmer->previous, ".") && !lexeme_is(skimmer->previous, "->");
}

static void note_name(struct skimmer *skimmer, enum definition_kind kind)
{
	if (skimmer->current.kind == TOKEN_IDENTIFIER)
		summary_add(&skimmer->summary, kind, skimmer->current.start,
			    skimmer->current.length);
	else
		skimmer->is_unknown = true;
}

/* A macro that holds a declaration could be used anywhere, even within a body. */
static void skip_definition(struct skimmer *skimmer)
{
	for (size_t depth = 0; !at_end(skimmer); advance(skimmer)) {
		skimmer->is_unknown |= at_declaration(skimmer);
		depth += at(skimmer, "%(");
		if (at(skimmer, "%)") && depth-- <= 1)
			return;
	}
}

/* For a token between declarations.  Arguments and macros in a condition define nothing. */
static void skip_preprocessing(struct skimmer *skimmer)
{
	if (at(skimmer, "@define"))
		skip_definition(skimmer);
	else if (at(skimmer, "%("))
		while (!at_end(skimmer) && !at(skimmer, "%?") && !at(skimmer, "%)"))
			advance(skimmer);
	else if (!at(skimmer, "%:") && !at(skimmer, "%)"))
		skimmer->is_unknown |= at_substitution(skimmer);
}

/* Goes through the end of the body, or stops at the next declaration. */
static void skip_body(struct skimmer *skimmer)
{
	for (size_t depth = 0; !at_end(skimmer) && !at_declaration(skimmer);) {
		bool ends = !depth && skimmer->current.kind == TOKEN_EMBEDDED;
		if (at(skimmer, "{"))
			depth++;
		else if (at(skimmer, "}"))
			ends = depth-- <= 1;
		advance(skimmer);
		if (ends && !at(skimmer, ".") && !at(skimmer, ",") && !at(skimmer, "{"))
			return;
	}
}

static void skim_globals(struct skimmer *skimmer)
{
	note_name(skimmer, DEFINITION_GLOBAL);
	for (; !at_end(skimmer) && !at_declaration(skimmer); advance(skimmer)) {
		if (lexeme_is(skimmer->previous, ","))
			note_name(skimmer, DEFINITION_GLOBAL);
		else
			skip_preprocessing(skimmer);
	}
}

/* The first components of a list of points are names if an `=` follows the list. */
static void skim_probe(struct skimmer *skimmer)
{
	size_t named = skimmer->summary.length;
	bool has_name = false;
	bool starts_point = true;
	bool is_doubtful = false; /* the preprocessor has had a say */
	size_t parentheses = 0;
	size_t braces = 0;
	for (; !at_end(skimmer); advance(skimmer)) {
		is_doubtful |= at_substitution(skimmer);
		skimmer->is_unknown |= is_doubtful && at_declaration(skimmer);
		parentheses += at(skimmer, "(");
		if (parentheses) {
			parentheses -= at(skimmer, ")");
			continue;
		}
		bool ends_names = at(skimmer, "=") || at(skimmer, "+=");
		if (ends_names) {
			named = skimmer->summary.length;
			has_name = true;
			skimmer->is_unknown |= is_doubtful;
		} else if (at(skimmer, "{")) {
			if (!starts_point && !lexeme_is(skimmer->previous, "."))
				break;
			braces++;
			continue;
		} else if (at(skimmer, "}") && !braces--) {
			break;
		} else if (starts_point && skimmer->current.kind == TOKEN_IDENTIFIER) {
			note_name(skimmer, DEFINITION_ALIAS);
		}
		starts_point = ends_names || at(skimmer, ",");
	}
	/* An `=` may be hidden in a macro, or come after a brace that a conditional drops. */
	skimmer->is_unknown |= is_doubtful && (!has_name || at_end(skimmer));
	if (skimmer->summary.length > named)
		buffer_truncate(&skimmer->summary, named);
	skip_body(skimmer);
}

static void skim_declaration(struct skimmer *skimmer)
{
	struct lexeme keyword = skimmer->current;
	advance(skimmer);
	if (lexeme_is(keyword, "probe")) {
		skim_probe(skimmer);
	} else if (lexeme_is(keyword, "global")) {
		skim_globals(skimmer);
	} else if (lexeme_is(keyword, "function")) {
		note_name(skimmer, DEFINITION_FUNCTION);
		skip_body(skimmer);
	} else if (at(skimmer, "function")) {
		advance(skimmer);
		skip_body(skimmer);
	} else if (at(skimmer, "global")) {
		advance(skimmer);
	}
}

static void skim_script(struct skimmer *skimmer)
{
	while (!at_end(skimmer) && !skimmer->is_unknown) {
		if (at_declaration(skimmer)) {
			skim_declaration(skimmer);
			continue;
		}
		skip_preprocessing(skimmer);
		advance(skimmer);
	}
}

static void skim_macros(struct skimmer *skimmer)
{
	for (; !at_end(skimmer); advance(skimmer))
		if (lexeme_is(skimmer->previous, "@define") &&
		    skimmer->current.kind == TOKEN_IDENTIFIER)
			note_name(skimmer, DEFINITION_MACRO);
}

const char *summarize_text(struct arena *arena, const char *text, bool holds_macros)
{
	struct skimmer skimmer = { .cursor = text };
	advance(&skimmer);
	if (holds_macros)
		skim_macros(&skimmer);
	else
		skim_script(&skimmer);
	const char *summary = buffer_finish(&skimmer.summary, arena);
	return skimmer.is_unknown ? UNKNOWN_SUMMARY : summary;
}
