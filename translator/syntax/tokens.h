/* tokens.h - a file's way to the parser: split into tokens with the script's arguments pasted in,
 * then macros expanded, then conditionals decided.  Each step takes and gives a whole list. */
#ifndef BPFTAP_TOKENS_H
#define BPFTAP_TOKENS_H
#include "translator/syntax/scanner.h"
#include "translator/tree/translation.h"

struct token {
	struct location location; /* its text is the spelling */
	enum token_kind kind;
	bool touches_previous; /* no blank comes between them */
	union {
		const char *value; /* a string's decoded text, embedded code, or junk's problem */
		struct macro *macro;
	};
};

struct token_list {
	VECTOR_FIELDS(const struct token *);
};

/* One file being read. */
struct reading {
	struct translation *translation;
	struct arena *arena;
	struct diagnostics *diagnostics; /* a tapset's errors are not the translation's */
	const struct source *source;
	struct token end;
	size_t repeated_bytes;
	bool abandoned; /* an error has left nothing worth parsing */
};

struct reading reading_start(struct translation *translation, struct diagnostics *diagnostics,
			     const struct source *source);

/* Reports a parse error at TOKEN, or what is wrong with TOKEN if it is junk. */
void reading_error(struct reading *reading, const struct token *token, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Counts TEXT, which may be NULL, as used once more; past the limit, abandons the reading. */
void reading_repeat(struct reading *reading, const struct token *token, const char *text);

struct token_list tokenize(struct reading *reading);
struct token_list expand_macros(struct reading *reading, struct token_list tokens);
struct token_list decide_conditionals(struct reading *reading, struct token_list tokens);

/* Adds the definitions of a .stpm file to MACROS, by name with the `@`. */
void read_macro_file(struct reading *reading, struct table *macros);

const struct source *macro_source(const struct macro *macro);

/* Ends with NULL. */
extern const char *const keywords[];

/* Whether it is that operator, keyword or @word. */
static inline bool token_is(const struct token *token, const char *text)
{
	return token->location.text[0] == text[0] && strcmp(token->location.text, text) == 0 &&
	       (token->kind == TOKEN_OPERATOR || token->kind == TOKEN_KEYWORD ||
		token->kind == TOKEN_AT_WORD);
}

/* False if the spelling is no number, or needs more than 64 bits. */
bool spelling_number(const char *text, int64_t *number);
bool token_number(const struct token *token, int64_t *number);

/* Moves LOCATION, which is that of the character at FROM, to TO. */
void location_advance(struct location *location, const char *from, const char *to);

/* Whether NAME, with its `@`, belongs to the language. */
bool is_builtin_operator(const char *name);
struct string_list builtin_operators(struct arena *arena);
#endif
