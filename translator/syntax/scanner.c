#include "translator/syntax/scanner.h"
#include "common/base/text.h"

static bool is_letter(char character)
{
	return ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_';
}

static const char *skip_word(const char *text)
{
	while (is_letter(*text) || is_digit(*text) || *text == '$')
		text++;
	return text;
}

/* Stops at a comment that is never closed. */
static const char *skip_blanks(const char *text)
{
	for (;;) {
		if (*text == ' ' || (*text >= '\t' && *text <= '\r')) {
			text++;
		} else if (*text == '#' || (text[0] == '/' && text[1] == '/')) {
			text = strchrnul(text, '\n');
		} else if (text[0] == '/' && text[1] == '*') {
			const char *end = strstr(text + 2, "*/");
			if (!end)
				return text;
			text = end + 2;
		} else {
			return text;
		}
	}
}

static struct lexeme spanning(enum token_kind kind, const char *start, const char *end)
{
	return (struct lexeme){ kind, start, (size_t)(end - start), NULL };
}

static struct lexeme junk(const char *start, size_t length, const char *problem)
{
	return (struct lexeme){ TOKEN_JUNK, start, length, problem };
}

static struct lexeme scan_string(const char *start)
{
	const char *end = start + 1;
	for (; *end != '"'; end++) {
		if (!*end || *end == '\n')
			return junk(start, (size_t)(end - start),
				    "Could not find matching closing quote");
		if (*end == '\\' && end[1])
			end++;
	}
	return spanning(TOKEN_STRING, start, end + 1);
}

static struct lexeme scan_embedded(const char *start)
{
	const char *end = strstr(start + 2, "%}");
	if (!end)
		return junk(start, strlen(start),
			    "Could not find matching '%}' to close embedded function block");
	return spanning(TOKEN_EMBEDDED, start, end + 2);
}

/* Word processors and web pages put these into scripts, in UTF-8 or in Windows-1252. */
static struct lexeme scan_foreign(const char *start)
{
	static const char quote[] = "curly quote in script; write a straight '\"' instead";
	static const char dash[] = "typographic dash in script; write '-' instead";
	static const char space[] = "no-break space in script; write a plain space instead";
	static const struct {
		const char *bytes, *problem;
	} known[] = {
		{ "\xe2\x80\x9c", quote },
		{ "\xe2\x80\x9d", quote },
		{ "\xe2\x80\x9e", quote },
		{ "\xe2\x80\x98", quote },
		{ "\xe2\x80\x99", quote },
		{ "\x93", quote },
		{ "\x94", quote },
		{ "\x91", quote },
		{ "\x92", quote },
		{ "\xe2\x80\x93", dash },
		{ "\xe2\x80\x94", dash },
		{ "\xe2\x88\x92", dash },
		{ "\xc2\xa0", space },
		{ "\xa0", space },
		{ "\xef\xbb\xbf", "byte order mark in the middle of a script" },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(known); index++) {
		size_t length = strlen(known[index].bytes);
		if (strncmp(start, known[index].bytes, length) == 0)
			return junk(start, length, known[index].problem);
	}
	size_t length = 1;
	while ((start[length] & 0xc0) == 0x80)
		length++;
	return junk(start, length, "unexpected character outside a string or comment");
}

static size_t operator_length(const char *text)
{
	char first = text[0];
	char second = text[1];
	if ((first == '<' || first == '>') && second == first)
		return text[2] == first || text[2] == '=' ? 3 : 2;
	if (second == '=')
		return strchr("=!<>+-*/%&^|.", first) ? 2 : 1;
	if (second == '~')
		return first == '=' || first == '!' ? 2 : 1;
	if (first == '%')
		return second && strchr("(?:)", second) ? 2 : 1;
	if (second == first)
		return strchr("&|+-", first) ? 2 : 1;
	return first == '-' && second == '>' ? 2 : 1;
}

static struct lexeme scan_at(const char *start)
{
	char first = start[0];
	if (!first)
		return spanning(TOKEN_END, start, start);
	if ((first == '$' || first == '@') && start[1] == '#')
		return spanning(TOKEN_ARGUMENT, start, start + 2);
	if ((first == '$' || first == '@') && is_digit(start[1]))
		return spanning(TOKEN_ARGUMENT, start, start + 1 + strspn(start + 1, "0123456789"));
	if (first == '@')
		return spanning(TOKEN_AT_WORD, start, skip_word(start + 1));
	if (is_letter(first) || first == '$')
		return spanning(TOKEN_IDENTIFIER, start, skip_word(start));
	if (is_digit(first)) {
		const char *end = start;
		while (is_digit(*end) || is_letter(*end))
			end++;
		return spanning(TOKEN_NUMBER, start, end);
	}
	if (first == '"')
		return scan_string(start);
	if (first == '%' && start[1] == '{')
		return scan_embedded(start);
	if (first == '/' && start[1] == '*')
		return (struct lexeme){ TOKEN_END, start, 0, "comment is never closed with '*/'" };
	if ((unsigned char)first < ' ' || (unsigned char)first > '~')
		return scan_foreign(start);
	return spanning(TOKEN_OPERATOR, start, start + operator_length(start));
}

struct lexeme scan_lexeme(const char **cursor)
{
	struct lexeme lexeme = scan_at(skip_blanks(*cursor));
	*cursor = lexeme.start + lexeme.length;
	return lexeme;
}

static int digit_value(char character)
{
	if (is_digit(character))
		return character - '0';
	character |= 0x20;
	return character >= 'a' && character <= 'f' ? character - 'a' + 10 : 16;
}

static char decode_digits(const char **cursor, const char *end, int base, int most)
{
	int value = 0;
	for (; most && *cursor < end && digit_value(**cursor) < base; most--)
		value = value * base + digit_value(*(*cursor)++);
	return (char)value;
}

/* *CURSOR is just past the backslash. */
static char decode_escape(const char **cursor, const char *end)
{
	static const char letters[] = "abtnvfr"; /* in the order of their codes */
	if (digit_value(**cursor) < 8)
		return decode_digits(cursor, end, 8, 3);
	char character = *(*cursor)++;
	if (character == 'x' && *cursor < end && digit_value(**cursor) < 16)
		return decode_digits(cursor, end, 16, 2);
	const char *letter = strchr(letters, character);
	return letter ? (char)('\a' + (letter - letters)) : character;
}

char *decode_escapes(struct arena *arena, const char *text, size_t length)
{
	char *decoded = arena_array(arena, length + 1, 1);
	char *out = decoded;
	for (const char *end = text + length; text < end;) {
		char character = *text++;
		*out++ = character == '\\' && text < end ? decode_escape(&text, end) : character;
	}
	return decoded;
}
