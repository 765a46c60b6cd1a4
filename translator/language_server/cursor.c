#include "translator/language_server/cursor.h"

#include "common/base/table.h"
#include "common/base/text.h"
#include "translator/syntax/scanner.h"

#include <ctype.h>

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$';
}

const char *start_of_word(const char *text, const char *end)
{
	while (end > text && is_name_character(end[-1]))
		end--;
	return end - (end > text && end[-1] == '@');
}

/* GAP holds only blanks and comments up to PLACE. */
static bool is_in_comment(const char *gap, const char *place)
{
	while ((gap += strspn(gap, " \t\n\f\v")) < place) {
		bool is_block = starts_with(gap, "/*");
		const char *end = is_block ? strstr(gap + 2, "*/") : strchrnul(gap, '\n');
		if (!end || end >= place)
			return true;
		gap = end + (is_block ? 2 : 0);
	}
	return false;
}

struct nesting {
	struct arena *arena;
	struct lexeme previous;
	int braces, brackets;
	const char *list; /* the start of a probe's points, until its body */
};

/* The keyword of a declaration ends one that was left open. */
static void pass_lexeme(struct cursor *cursor, struct nesting *nesting, struct lexeme lexeme)
{
	const char *end = lexeme.start + lexeme.length;
	bool is_component = lexeme_is(nesting->previous, ".") || lexeme_is(nesting->previous, "->");
	bool is_probe = lexeme_is(lexeme, "probe");
	if (!is_component &&
	    (is_probe || lexeme_is(lexeme, "function") || lexeme_is(lexeme, "global"))) {
		*nesting =
			(struct nesting){ .arena = nesting->arena, .list = is_probe ? end : NULL };
		*cursor = (struct cursor){ .declaration = lexeme.start, .point = nesting->list };
	} else if (nesting->list && (lexeme_is(lexeme, "=") || lexeme_is(lexeme, "+="))) {
		cursor->point = nesting->list = end;
	} else if (nesting->list && lexeme_is(lexeme, ",") && !nesting->brackets &&
		   !nesting->braces) {
		cursor->point = end;
	} else if (lexeme_is(lexeme, "{") && nesting->list && !is_component && !nesting->braces) {
		cursor->points = arena_copy(nesting->arena, nesting->list,
					    (size_t)(lexeme.start - nesting->list));
		cursor->point = nesting->list = NULL;
	} else if (lexeme_is(lexeme, "}") && !nesting->list && nesting->braces == 1) {
		*cursor = (struct cursor){ 0 };
	}
	nesting->braces += lexeme_is(lexeme, "{") - (lexeme_is(lexeme, "}") && nesting->braces);
	nesting->brackets += lexeme_is(lexeme, "(") - (lexeme_is(lexeme, ")") && nesting->brackets);
	nesting->previous = lexeme;
}

struct cursor cursor_at(struct arena *arena, const char *text, const char *place)
{
	struct cursor cursor = { 0 };
	struct nesting nesting = { .arena = arena, .previous.start = text };
	const char *word = start_of_word(text, place), *next = text, *gap;
	struct lexeme lexeme;
	for (;;) {
		gap = next;
		lexeme = scan_lexeme(&next);
		bool is_open_string = lexeme.kind == TOKEN_JUNK && *lexeme.start == '"';
		if (lexeme.kind == TOKEN_END || next > word || (is_open_string && next >= place))
			break;
		pass_lexeme(&cursor, &nesting, lexeme);
	}
	cursor.place = cursor.word_end = place;
	cursor.word = word;
	while (is_name_character(*cursor.word_end))
		cursor.word_end++;
	if (lexeme.start < place && *lexeme.start == '"')
		cursor.string = lexeme.start + 1;
	cursor.is_in_comment =
		lexeme.start >= place ? is_in_comment(gap, place) : lexeme.kind == TOKEN_EMBEDDED;
	if (cursor.point)
		cursor.point += strspn(cursor.point, " \t\n");
	cursor.point = MIN(cursor.point, place);
	return cursor;
}

struct string_list names_between(struct arena *arena, const char *start, const char *end,
				 struct string_list *first_uses)
{
	struct string_list names = { 0 };
	struct table seen = { 0 };
	struct lexeme lexeme, previous = { .start = start };
	for (; (lexeme = scan_lexeme(&start)).kind != TOKEN_END && start <= end;
	     previous = lexeme) {
		if (lexeme.kind != TOKEN_IDENTIFIER || *lexeme.start == '$' ||
		    lexeme_is(previous, "->"))
			continue;
		void **entry = table_insert(arena, &seen, lexeme.start, lexeme.length);
		if (*entry)
			continue;
		*entry = &seen;
		VECTOR_PUSH(arena, names, arena_copy(arena, lexeme.start, lexeme.length));
		VECTOR_PUSH(arena, *first_uses, lexeme.start);
	}
	return names;
}
