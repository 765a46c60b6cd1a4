/* scanner.h - where each token of a text starts and ends.  Scanning allocates nothing, so that it
 * also serves to index files that will never be parsed. */
#ifndef BPFTAP_SCANNER_H
#define BPFTAP_SCANNER_H
#include "common/base/arena.h"

#include <stdbool.h>
#include <string.h>

enum token_kind {
	TOKEN_END,
	TOKEN_IDENTIFIER,
	TOKEN_KEYWORD,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_OPERATOR,
	TOKEN_AT_WORD,    /* @name: a macro, or a built-in operator */
	TOKEN_EMBEDDED,   /* %{ ... %} */
	TOKEN_ARGUMENT,   /* $1, @1, $# or @#; only the scanner gives these */
	TOKEN_DEFINITION, /* a whole @define; only the preprocessor sees these */
	TOKEN_JUNK,       /* an error, if it reaches the parser */
};

struct lexeme {
	enum token_kind kind; /* keywords come as identifiers */
	const char *start;
	size_t length;
	const char *problem; /* of junk, or of an end that comes within a comment */
};

/* Returns the token at or after *CURSOR, in a NUL-terminated text, and moves past it. */
struct lexeme scan_lexeme(const char **cursor);

static inline bool lexeme_is(struct lexeme lexeme, const char *text)
{
	return lexeme.length == strlen(text) && memcmp(lexeme.start, text, lexeme.length) == 0;
}

/* Returns what a string's LENGTH characters between the quotes stand for. */
char *decode_escapes(struct arena *arena, const char *text, size_t length);
#endif
