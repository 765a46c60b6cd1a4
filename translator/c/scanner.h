/* scanner.h - C text as tokens. */
#ifndef BPFTAP_C_SCANNER_H
#define BPFTAP_C_SCANNER_H
#include "translator/c/unit.h"

struct c_token {
	enum c_token_kind {
		C_TOKEN_END,
		C_TOKEN_NAME, /* keywords too */
		C_TOKEN_NUMBER,
		C_TOKEN_CHARACTER,
		C_TOKEN_STRING,
		C_TOKEN_PUNCTUATION, /* and whatever is none of the others */
		C_TOKEN_MACRO_END,   /* the preprocessor's own: `text` names the macro */
	} kind;
	bool starts_line, follows_space;
	bool is_spent;   /* a macro's name that must not be expanded again */
	uint8_t packing; /* what `#pragma pack` says here, or 0 */
	const char *text;
	const struct location *location;
};

struct c_tokens {
	VECTOR_FIELDS(struct c_token);
};

/* TEXT begins at START.  The last token is a C_TOKEN_END. */
struct c_tokens c_scan(struct c_unit *unit, const char *text, struct location start);

/* Counts tokens against the unit's limit. */
void c_count_tokens(struct c_unit *unit, size_t count, const struct location *location);

/* Returns the bytes that a string or character token stands for, and sets *LENGTH. */
const char *c_decode(struct c_unit *unit, const struct c_token *token, size_t *length);

static inline bool c_token_is(const struct c_token *token, const char *text)
{
	return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}
#endif
