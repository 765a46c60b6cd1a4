#include "translator/syntax/tokens.h"

#include "translator/syntax/bounds.h"
#include "translator/syntax/parse.h"

#include <errno.h>
#include <stdlib.h>

struct lexer {
	struct reading *reading;
	struct token_list tokens;
	struct location place;
	const char *counted; /* `place` is the position of this character */
};

struct reading reading_start(struct translation *translation, struct diagnostics *diagnostics,
			     const struct source *source)
{
	return (struct reading){
		.translation = translation,
		.arena = translation->arena,
		.diagnostics = diagnostics,
		.source = source,
		.end = { .location = { .source = source, .text = "" } },
	};
}

void reading_error(struct reading *reading, const struct token *token, const char *format, ...)
{
	const char *message =
		token->kind == TOKEN_JUNK ? token->value : ARENA_FORMAT(reading->arena, format);
	diagnose_parse_error(reading->diagnostics, &token->location, "%s", message);
}

void reading_repeat(struct reading *reading, const struct token *token, const char *text)
{
	if (reading->abandoned || !text)
		return;
	reading->repeated_bytes += strlen(text);
	reading->abandoned = reading->repeated_bytes > MOST_REPEATED_BYTES;
	if (reading->abandoned)
		reading_error(reading, token, "script expands to more than the limit of %d MB",
			      MOST_REPEATED_BYTES >> 20);
}

bool spelling_number(const char *text, int64_t *number)
{
	if (text[0] < '0' || text[0] > '9')
		return false;
	char *end;
	errno = 0;
	*number = (int64_t)strtoull(text, &end, 0);
	return !errno && !*end && (text[1] | 0x20) != 'b'; /* newer C libraries take binary */
}

bool token_number(const struct token *token, int64_t *number)
{
	return token->kind == TOKEN_NUMBER && spelling_number(token->location.text, number);
}

const char *const keywords[] = {
	"probe",    "global", "private", "function", "if",     "else",  "for",
	"foreach",  "in",     "limit",   "return",   "delete", "while", "break",
	"continue", "next",   "string",  "long",     "try",    "catch", NULL,
};

static bool is_keyword(const char *word)
{
	for (size_t index = 0; keywords[index]; index++)
		if (word[0] == keywords[index][0] && strcmp(word, keywords[index]) == 0)
			return true;
	return false;
}

static struct token *add_token(struct lexer *lexer, enum token_kind kind, const char *spelling,
			       const char *value)
{
	static const char *const kind_names[] = {
		[TOKEN_IDENTIFIER] = "identifier",  [TOKEN_KEYWORD] = "keyword",
		[TOKEN_NUMBER] = "number",          [TOKEN_STRING] = "string",
		[TOKEN_OPERATOR] = "operator",      [TOKEN_AT_WORD] = "operator",
		[TOKEN_EMBEDDED] = "embedded-code", [TOKEN_JUNK] = "junk",
	};
	struct reading *reading = lexer->reading;
	struct token *token = ARENA_NEW(reading->arena, struct token);
	token->location = lexer->place;
	token->location.kind = kind_names[kind];
	token->location.text = spelling;
	token->kind = kind;
	token->value = value;
	VECTOR_PUSH(reading->arena, lexer->tokens, token);
	if (lexer->tokens.count > MOST_TOKENS) {
		reading_error(reading, token, "script is too large: the limit is %d tokens",
			      MOST_TOKENS);
		reading->abandoned = true;
	}
	return token;
}

/* The library is written in today's language, whatever --compatible says. */
static bool is_newer_word(const struct lexer *lexer, const char *word)
{
	return strcmp(word, "private") == 0 && !lexer->reading->source->is_library &&
	       is_before(lexer->reading->translation->settings, "3.0");
}

static struct token *add_lexeme(struct lexer *lexer, struct lexeme lexeme)
{
	struct arena *arena = lexer->reading->arena;
	if (lexeme.kind == TOKEN_STRING)
		return add_token(lexer, TOKEN_STRING,
				 arena_copy(arena, lexeme.start + 1, lexeme.length - 2),
				 decode_escapes(arena, lexeme.start + 1, lexeme.length - 2));
	if (lexeme.kind == TOKEN_EMBEDDED)
		return add_token(lexer, TOKEN_EMBEDDED, "%{",
				 arena_copy(arena, lexeme.start + 2, lexeme.length - 4));
	const char *spelling = arena_copy(arena, lexeme.start, lexeme.length);
	if (lexeme.kind == TOKEN_ARGUMENT)
		return add_token(lexer, TOKEN_JUNK, spelling,
				 "invalid nested substitution of command line arguments");
	if (lexeme.kind == TOKEN_IDENTIFIER && is_keyword(spelling) &&
	    !is_newer_word(lexer, spelling))
		lexeme.kind = TOKEN_KEYWORD;
	return add_token(lexer, lexeme.kind, spelling, lexeme.problem);
}

/* The tokens are all placed at the $N that brought them. */
static void paste(struct lexer *lexer, const char *text, bool touches_previous)
{
	const char *cursor = text;
	while (!lexer->reading->abandoned) {
		const char *before = cursor;
		struct lexeme lexeme = scan_lexeme(&cursor);
		if (lexeme.kind == TOKEN_END)
			break;
		add_lexeme(lexer, lexeme)->touches_previous =
			lexeme.start == before && (before != text || touches_previous);
	}
}

TRANSLATION_STATE(bool *, argument_uses);

/* The numbers of the arguments that some file has mentioned. */
static bool *used_arguments(struct translation *translation)
{
	bool **used = argument_uses(translation);
	if (!*used)
		*used = arena_array(translation->arena, translation->settings->arguments.count + 1,
				    sizeof(bool));
	return *used;
}

void use_every_argument(struct translation *translation)
{
	memset(used_arguments(translation), true, translation->settings->arguments.count + 1);
}

void warn_of_unused_arguments(struct translation *translation)
{
	const bool *used = used_arguments(translation);
	for (size_t number = 1; number <= translation->settings->arguments.count; number++)
		if (!used[number])
			diagnose_warning(translation->diagnostics, NULL,
					 "unused command line option $%zu/@%zu", number, number);
}

static const char *missing_argument(struct reading *reading, unsigned long number)
{
	size_t count = reading->translation->settings->arguments.count;
	if (!number)
		return "command line argument out of range: the first is $1 or @1";
	return arena_printf(reading->arena,
			    "command line argument out of range: the script needs argument %lu, "
			    "but was given %s; "
			    "arguments follow the script's name, and $# counts them",
			    number,
			    count ? arena_printf(reading->arena, "only %zu", count) : "none");
}

static void add_argument(struct lexer *lexer, struct lexeme lexeme, bool touches_previous)
{
	struct reading *reading = lexer->reading;
	const struct string_list *arguments = &reading->translation->settings->arguments;
	const char *text;
	if (lexeme.start[1] == '#') {
		text = arena_printf(reading->arena, "%zu", arguments->count);
	} else {
		unsigned long number = strtoul(lexeme.start + 1, NULL, 10);
		if (!number || number > arguments->count) {
			add_token(lexer, TOKEN_JUNK,
				  arena_copy(reading->arena, lexeme.start, lexeme.length),
				  missing_argument(reading, number));
			return;
		}
		text = arguments->items[number - 1];
		used_arguments(reading->translation)[number] = true;
	}
	reading_repeat(reading, &reading->end, text);
	if (lexeme.start[0] == '@')
		add_token(lexer, TOKEN_STRING, text, text);
	else
		paste(lexer, text, touches_previous);
}

void location_advance(struct location *location, const char *from, const char *to)
{
	for (; from < to; from++) {
		location->column++;
		if (*from == '\n') {
			location->line++;
			location->column = 1;
		}
	}
}

struct token_list tokenize(struct reading *reading)
{
	const char *cursor = reading->source->text;
	struct lexer lexer = {
		.reading = reading,
		.place = { .source = reading->source, .line = 1, .column = 1 },
		.counted = cursor,
	};
	while (!reading->abandoned) {
		const char *before = cursor;
		struct lexeme lexeme = scan_lexeme(&cursor);
		location_advance(&lexer.place, lexer.counted, lexeme.start);
		lexer.counted = lexeme.start;
		if (lexeme.kind == TOKEN_END && lexeme.problem)
			diagnose_warning(reading->diagnostics,
					 &(struct location){ reading->source, lexer.place.line,
							     lexer.place.column, "comment", "/*",
							     NULL },
					 "%s", lexeme.problem);
		if (lexeme.kind == TOKEN_END)
			break;
		if (lexeme.kind == TOKEN_ARGUMENT)
			add_argument(&lexer, lexeme, lexeme.start == before);
		else
			add_lexeme(&lexer, lexeme)->touches_previous = lexeme.start == before;
	}
	return lexer.tokens;
}
