#include "translator/c/scanner.h"
#include "common/base/text.h"

#include <ctype.h>

enum {
	MOST_TOKENS = 4 << 20
};

void c_count_tokens(struct c_unit *unit, size_t count, const struct location *location)
{
	unit->tokens += count;
	if (unit->tokens > MOST_TOKENS)
		c_fail(unit, location, "C code expands to more than %d tokens", MOST_TOKENS);
}

static bool is_name_part(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$';
}

static size_t splice_length(const char *text)
{
	size_t blanks = *text == '\\' ? strspn(text + 1, " \t\r") : 0;
	return *text == '\\' && text[1 + blanks] == '\n' ? blanks + 2 : 0;
}

/* Returns TEXT past blanks and comments.  An unclosed comment stays. */
static const char *skip_space(const char *text, struct c_token *token)
{
	for (;; token->follows_space = true) {
		const char *end;
		if (isspace((unsigned char)*text)) {
			token->starts_line |= *text++ == '\n';
		} else if (splice_length(text)) {
			text += splice_length(text);
		} else if (text[0] == '/' && text[1] == '/') {
			while (*text && *text != '\n')
				text += splice_length(text) ? splice_length(text) : 1;
		} else if (text[0] == '/' && text[1] == '*' && (end = strstr(text + 2, "*/"))) {
			text = end + 2;
		} else {
			return text;
		}
	}
}

/* Returns 0 if the line ends first. */
static size_t quoted_length(const char *text)
{
	size_t length = 1;
	for (; text[length] != text[0]; length++) {
		if (!text[length] || text[length] == '\n')
			return 0;
		length += text[length] == '\\' && text[length + 1];
	}
	return length + 1;
}

static size_t punctuation_length(const char *text)
{
	static const char *const long_ones[] = {
		"<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
		"&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
	};
	for (size_t index = 0; index < ARRAY_LENGTH(long_ones); index++)
		if (*text == *long_ones[index] && starts_with(text, long_ones[index]))
			return strlen(long_ones[index]);
	return 1;
}

static size_t measure_token(const char *text, enum c_token_kind *kind)
{
	size_t length = 0;
	if (isdigit((unsigned char)text[text[0] == '.'])) {
		*kind = C_TOKEN_NUMBER;
		while (is_name_part(text[length]) || text[length] == '.' ||
		       ((text[length] == '+' || text[length] == '-') &&
			strchr("eEpP", text[length - 1])))
			length++;
		return length;
	}
	/* A wide character is a number like any other. */
	size_t prefix = text[0] == 'L' && text[1] == '\'';
	if ((text[prefix] == '"' || text[prefix] == '\'') && quoted_length(text + prefix)) {
		*kind = text[prefix] == '"' ? C_TOKEN_STRING : C_TOKEN_CHARACTER;
		return prefix + quoted_length(text + prefix);
	}
	while (is_name_part(text[length]))
		length++;
	*kind = length ? C_TOKEN_NAME : *text ? C_TOKEN_PUNCTUATION : C_TOKEN_END;
	return *kind == C_TOKEN_PUNCTUATION ? punctuation_length(text) : length;
}

struct c_tokens c_scan(struct c_unit *unit, const char *text, struct location start)
{
	static const char *const kinds[] = { "end of C code", "identifier", "number",
					     "character",     "string",     "operator" };
	struct c_tokens tokens = { 0 };
	const char *counted = text;
	do {
		struct c_token token = { .starts_line = !tokens.count };
		text = skip_space(text, &token);
		for (; counted < text; counted++) {
			start.line += *counted == '\n';
			start.column = *counted == '\n' ? 1 : start.column + 1;
		}
		size_t length = measure_token(text, &token.kind);
		token.starts_line |= token.kind == C_TOKEN_END;
		start.text = token.text = arena_copy(unit->arena, text, length);
		start.kind = kinds[token.kind];
		token.location = arena_copy(unit->arena, &start, sizeof(start));
		c_count_tokens(unit, 1, token.location);
		VECTOR_PUSH(unit->arena, tokens, token);
		text += length;
	} while (VECTOR_LAST(tokens).kind != C_TOKEN_END);
	return tokens;
}

static unsigned read_digits(const char **cursor, unsigned base, size_t most)
{
	unsigned value = 0;
	for (; most && isxdigit((unsigned char)**cursor); most--, ++*cursor) {
		int letter = tolower((unsigned char)**cursor);
		unsigned digit = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
		if (digit >= base)
			break;
		value = value * base + digit;
	}
	return value;
}

const char *c_decode(struct c_unit *unit, const struct c_token *token, size_t *length)
{
	static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
	const char *end = token->text + strlen(token->text) - 1;
	char *bytes = arena_array(unit->arena, strlen(token->text), 1);
	*length = 0;
	for (const char *cursor = token->text + 1 + (*token->text == 'L'); cursor < end;) {
		if (*cursor++ != '\\') {
			bytes[(*length)++] = cursor[-1];
		} else if (*cursor == '\n') {
			cursor++;
		} else if (*cursor >= '0' && *cursor <= '7') {
			bytes[(*length)++] = (char)read_digits(&cursor, 8, 3);
		} else if (*cursor++ == 'x') {
			bytes[(*length)++] = (char)read_digits(&cursor, 16, SIZE_MAX);
		} else if (tolower((unsigned char)cursor[-1]) == 'u') {
			c_fail(unit, token->location, "write this character itself, or its bytes");
		} else {
			const char *letter = strchr(letters, cursor[-1]);
			bytes[(*length)++] = *(letter ? &meanings[letter - letters] : &cursor[-1]);
		}
	}
	return bytes;
}
