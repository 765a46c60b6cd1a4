#include "translator/authoring/comments.h"

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "translator/syntax/scanner.h"

#include <ctype.h>

struct scan {
	struct arena *arena;
	const char *cursor, *gap; /* the gap lies between the last lexeme and this one */
	struct lexeme lexeme;
	struct topic_list topics;
};

static void advance(struct scan *scan)
{
	scan->gap = scan->cursor;
	scan->lexeme = scan_lexeme(&scan->cursor);
}

static bool sees(const struct scan *scan, const char *text)
{
	return lexeme_is(scan->lexeme, text);
}

static bool skip_prefix(const char **text, const char *prefix)
{
	bool is_there = starts_with(*text, prefix);
	*text += is_there ? strlen(prefix) : 0;
	return is_there;
}

/* SystemTap's own form is "sfunction NAME - summary", then "@parameter: meaning". */
static void add_line(struct buffer *text, const char *line)
{
	const char *rest = line, *dash = strstr(line, " - ");
	size_t name_length = strcspn(line, ": ");
	bool is_parameter = line[0] == '@' && line[name_length] == ':';
	if (!text->length && dash &&
	    (skip_prefix(&rest, "sfunction ") || skip_prefix(&rest, "probe ") ||
	     skip_prefix(&rest, "smacro ")) &&
	    strchr(rest, ' ') == dash)
		line = dash + strlen(" - ");
	if (text->length)
		buffer_append_text(text, "\n");
	if ((is_parameter || starts_with(line, "- ")) && text->length &&
	    !strstr(text->bytes, "\n- "))
		buffer_append_text(text, "\n");
	if (is_parameter) {
		buffer_printf(text, "- `%.*s`", (int)name_length - 1, line + 1);
		line += name_length;
	}
	for (; *line; line += starts_with(line, ".  ") ? 2 : 1)
		buffer_append(text, line, 1);
}

static const char *comment_text(struct arena *arena, const char *start, const char *end)
{
	struct buffer text = { 0 };
	char *rest = arena_copy(arena, start, (size_t)(end - start));
	for (char *line; (line = strsep(&rest, "\n"));) {
		line += strspn(line, " \t");
		line += *line == '*';
		add_line(&text, line + (*line == ' '));
	}
	while (text.length && isspace((unsigned char)text.bytes[text.length - 1]))
		buffer_truncate(&text, text.length - 1);
	return buffer_finish(&text, arena);
}

/* A doc comment starts a topic, and a blank line ends one that has a definition. */
static void read_gap(struct scan *scan)
{
	for (const char *next = scan->gap; next < scan->lexeme.start; next++) {
		const char *end = starts_with(next, "/*") ? strstr(next + 2, "*/") : NULL;
		if (end && next[2] == '*' && end > next + 2)
			VECTOR_PUSH(
				scan->arena, scan->topics,
				(struct topic){ .text = comment_text(scan->arena, next + 3, end) });
		if (end)
			next = end + 1;
		else if (*next == '#' || starts_with(next, "//"))
			next = strchrnul(next, '\n') - 1;
		else if (*next == '\n' && next[1 + strspn(next + 1, " \t")] == '\n' &&
			 VECTOR_LAST(scan->topics).definitions.count)
			VECTOR_PUSH(scan->arena, scan->topics, (struct topic){ .text = "" });
	}
}

/* The text from START up to the current lexeme, on one line. */
static const char *text_since(const struct scan *scan, const char *start)
{
	struct buffer text = { 0 };
	for (; start < scan->gap; start++)
		if (!isspace((unsigned char)*start))
			buffer_append(&text, start, 1);
		else if (!isspace((unsigned char)start[1]))
			buffer_append_text(&text, " ");
	return buffer_finish(&text, scan->arena);
}

static void define(struct scan *scan, struct definition definition)
{
	VECTOR_PUSH(scan->arena, VECTOR_LAST(scan->topics).definitions, definition);
}

static void skip_bracketed(struct scan *scan, const char *opening, const char *closing)
{
	if (!sees(scan, opening))
		return;
	size_t depth = 0;
	do {
		depth += sees(scan, opening);
		depth -= sees(scan, closing);
		advance(scan);
	} while (depth && scan->lexeme.kind != TOKEN_END);
}

/* Each of these is called with its keyword taken. */

static void read_function(struct scan *scan, bool is_private)
{
	struct lexeme name = scan->lexeme;
	advance(scan);
	while (sees(scan, ":") || sees(scan, "long") || sees(scan, "string"))
		advance(scan);
	skip_bracketed(scan, "(", ")");
	define(scan, (struct definition){ DEFINITION_FUNCTION,
					  arena_copy(scan->arena, name.start, name.length),
					  text_since(scan, name.start), name.start, is_private });
}

static void read_macro(struct scan *scan)
{
	struct lexeme name = scan->lexeme;
	advance(scan);
	skip_bracketed(scan, "(", ")");
	define(scan, (struct definition){
			     DEFINITION_MACRO,
			     arena_printf(scan->arena, "@%.*s", (int)name.length, name.start),
			     arena_printf(scan->arena, "@%s", text_since(scan, name.start)),
			     name.start, false });
	skip_bracketed(scan, "%(", "%)");
}

static void read_globals(struct scan *scan, bool is_private)
{
	for (bool has_more = true; has_more && scan->lexeme.kind == TOKEN_IDENTIFIER;) {
		struct lexeme name = scan->lexeme;
		advance(scan);
		if (sees(scan, "%"))
			advance(scan);
		skip_bracketed(scan, "[", "]");
		for (bool is_value = sees(scan, "="); is_value; advance(scan))
			is_value = sees(scan, "=") || sees(scan, "-");
		define(scan,
		       (struct definition){
			       DEFINITION_GLOBAL, arena_copy(scan->arena, name.start, name.length),
			       arena_printf(scan->arena, "global %s", text_since(scan, name.start)),
			       name.start, is_private });
		has_more = sees(scan, ",");
		if (has_more)
			advance(scan);
	}
}

/* What precedes `=` is a list of names.  Without one, it was a probe. */
static void read_aliases(struct scan *scan)
{
	struct topic *topic = &VECTOR_LAST(scan->topics);
	size_t before = topic->definitions.count;
	for (bool has_more = true; has_more;) {
		const char *start = scan->lexeme.start;
		while (scan->lexeme.kind == TOKEN_IDENTIFIER || sees(scan, "."))
			advance(scan);
		const char *name = text_since(scan, start);
		define(scan, (struct definition){ DEFINITION_ALIAS, name,
						  arena_printf(scan->arena, "probe %s", name),
						  start, false });
		has_more = sees(scan, ",");
		if (has_more)
			advance(scan);
	}
	if (!sees(scan, "=") && !sees(scan, "+="))
		topic->definitions.count = before;
}

struct topic_list read_topics(struct arena *arena, const struct source *source)
{
	struct scan scan = { .arena = arena, .cursor = source->text };
	VECTOR_PUSH(arena, scan.topics, (struct topic){ .text = "" });
	struct lexeme previous = { .start = "" };
	for (advance(&scan); scan.lexeme.kind != TOKEN_END;) {
		read_gap(&scan);
		struct lexeme word = scan.lexeme;
		bool is_private = lexeme_is(previous, "private");
		bool is_component = lexeme_is(previous, ".");
		previous = word;
		if (sees(&scan, "{")) {
			skip_bracketed(&scan, "{", "}");
			continue;
		}
		advance(&scan);
		bool is_keyword_next = sees(&scan, "function") || sees(&scan, "global");
		if (!is_keyword_next)
			previous.length = 0;
		if (is_component)
			continue;
		if (lexeme_is(word, "function"))
			read_function(&scan, is_private);
		else if (lexeme_is(word, "@define"))
			read_macro(&scan);
		else if (lexeme_is(word, "global") ||
			 (lexeme_is(word, "private") && !is_keyword_next))
			read_globals(&scan, is_private || lexeme_is(word, "private"));
		else if (lexeme_is(word, "probe"))
			read_aliases(&scan);
	}
	return scan.topics;
}

bool is_documented(const struct topic *topic, const struct definition *definition)
{
	return *topic->text && !definition->is_private &&
	       (definition->kind != DEFINITION_ALIAS || !starts_with(definition->name, "__"));
}
