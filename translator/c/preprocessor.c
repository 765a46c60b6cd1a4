#include "translator/c/preprocessor.h"

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "translator/c/includes.h"
#include "translator/c/macros.h"
#include "translator/c/parser.h"

#include <stdlib.h>

enum {
	DEEPEST_INCLUDE = 64
};

struct open_file {
	const struct c_token *next;
	size_t folder; /* where #include_next starts */
};

struct conditional {
	const struct location *location;
	bool is_live, was_taken, has_else;
};

struct preprocessor {
	struct c_expander expander;
	VECTOR(struct open_file) files;
	VECTOR(struct conditional) conditionals;
	VECTOR(uint8_t) packings;
	uint8_t packing;
};

/* A directive: `name` is the token after the `#`, and its operands go up to `end`. */
struct directive {
	struct preprocessor *preprocessor;
	struct c_unit *unit;
	const struct c_token *name, *end;
};

static bool is_live(const struct preprocessor *preprocessor)
{
	return !preprocessor->conditionals.count || VECTOR_LAST(preprocessor->conditionals).is_live;
}

static const char *spell(struct c_unit *unit, const struct c_token *first,
			 const struct c_token *end)
{
	struct buffer text = { 0 };
	for (const struct c_token *token = first; token < end; token++)
		buffer_printf(&text, "%s%s", token > first && token->follows_space ? " " : "",
			      token->text);
	return buffer_finish(&text, unit->arena);
}

/* FIRST to END spell <name> or "name". */
static struct c_header header_named(struct directive directive, const struct c_token *first,
				    const struct c_token *end, bool is_next)
{
	const char *text = spell(directive.unit, first, end);
	size_t length = strlen(text);
	if (length < 3 || !strchr("<\"", *text) || text[length - 1] != (*text == '<' ? '>' : '"'))
		c_fail(directive.unit, directive.name->location, "expected <header> or \"header\"");
	return (struct c_header){
		.name = arena_copy(directive.unit->arena, text + 1, length - 2),
		.includer = *text == '"' && !is_next ? directive.name->location->source : NULL,
		.folder = is_next ? VECTOR_LAST(directive.preprocessor->files).folder : 0,
	};
}

/* Of the compiler's __has_ questions, only those about headers have a true answer here. */
static bool answer_question(struct directive directive, const struct c_token **cursor,
			    const struct c_token *end)
{
	const struct c_token *question = *cursor;
	while (*cursor + 1 < end && !c_token_is(*cursor, ")"))
		++*cursor;
	if (!starts_with(question->text, "__has_include"))
		return false;
	struct c_header header =
		header_named(directive, question + 2, *cursor, strstr(question->text, "_next"));
	return directive.unit->is_embedded || c_find_header(directive.unit, &header);
}

static bool evaluate(struct directive directive)
{
	struct c_unit *unit = directive.unit;
	struct c_expander expander = directive.preprocessor->expander;
	expander.in_condition = true;
	const struct c_token *operand = directive.name + 1;
	if (operand == directive.end)
		c_fail(unit, directive.name->location, "the directive lacks its condition");
	if (strstr(directive.name->text, "def"))
		return !c_find_macro(unit, operand->text, expander.in_prelude) ==
		       (strstr(directive.name->text, "ndef") != NULL);

	struct c_tokens expanded = c_expand_all(&expander, operand, directive.end), tokens = { 0 };
	const struct c_token *end = expanded.count ? expanded.items + expanded.count : NULL;
	for (const struct c_token *cursor = expanded.items; cursor < end; cursor++) {
		struct c_token token = *cursor;
		if (token.kind == C_TOKEN_NAME) {
			bool is_question = starts_with(token.text, "__has_") && cursor + 2 < end &&
					   c_token_is(cursor + 1, "(");
			token.kind = C_TOKEN_NUMBER;
			token.text =
				is_question && answer_question(directive, &cursor, end) ? "1" : "0";
		}
		VECTOR_PUSH(unit->arena, tokens, token);
	}
	VECTOR_PUSH(unit->arena, tokens,
		    (struct c_token){ .text = "", .location = directive.name->location });
	return c_evaluate_condition(unit, tokens.items);
}

/* Returns false if it is some other directive. */
static bool follow_conditional(struct directive directive)
{
	struct preprocessor *preprocessor = directive.preprocessor;
	const struct c_token *name = directive.name;
	if (c_token_is(name, "if") || c_token_is(name, "ifdef") || c_token_is(name, "ifndef")) {
		bool holds = is_live(preprocessor) && evaluate(directive);
		VECTOR_PUSH(directive.unit->arena, preprocessor->conditionals,
			    (struct conditional){ name->location, holds,
						  holds || !is_live(preprocessor), false });
		return true;
	}
	bool ends = c_token_is(name, "endif"), is_else = c_token_is(name, "else");
	if (!ends && !is_else && !starts_with(name->text, "elif"))
		return false;
	if (!preprocessor->conditionals.count ||
	    (!ends && VECTOR_LAST(preprocessor->conditionals).has_else))
		c_fail(directive.unit, name->location, "#%s has no #if", name->text);
	struct conditional *open = &VECTOR_LAST(preprocessor->conditionals);
	open->is_live = !ends && !open->was_taken && (is_else || evaluate(directive));
	open->was_taken |= open->is_live;
	open->has_else = is_else;
	preprocessor->conditionals.count -= ends;
	return true;
}

/* Embedded C needs none of the kernel's headers, so only a "header" beside the script is read. */
static void include(struct directive directive)
{
	struct c_unit *unit = directive.unit;
	struct preprocessor *preprocessor = directive.preprocessor;
	const struct c_token *first = directive.name + 1, *end = directive.end;
	struct c_tokens expanded = { 0 };
	if (first < end && first->kind == C_TOKEN_NAME)
		expanded = c_expand_all(&preprocessor->expander, first, end);
	if (expanded.count) {
		first = expanded.items;
		end = first + expanded.count;
	}
	struct c_header header =
		header_named(directive, first, end, c_token_is(directive.name, "include_next"));
	const struct source *source = c_find_header(unit, &header);
	if (!source && !unit->is_embedded)
		c_fail(unit, directive.name->location, "cannot find the header '%s'", header.name);
	if (!source || table_find_name(&unit->included_once, source->name))
		return;
	if (preprocessor->files.count > DEEPEST_INCLUDE)
		c_fail(unit, directive.name->location, "#include is nested more than %d deep",
		       DEEPEST_INCLUDE);
	struct location start = { source, .line = 1, .column = 1 };
	VECTOR_PUSH(unit->arena, preprocessor->files,
		    (struct open_file){ c_scan(unit, source->text, start).items, header.folder });
}

static void follow_pragma(struct directive directive)
{
	struct preprocessor *preprocessor = directive.preprocessor;
	const struct c_token *word = directive.name + 1;
	if (word < directive.end && c_token_is(word, "once") && word->location->source)
		*table_insert_name(directive.unit->arena, &directive.unit->included_once,
				   word->location->source->name) = preprocessor;
	if (word == directive.end || !c_token_is(word, "pack"))
		return;
	if (directive.end - word <= 3)
		preprocessor->packing = 0;
	for (; word < directive.end; word++)
		if (c_token_is(word, "push"))
			VECTOR_PUSH(directive.unit->arena, preprocessor->packings,
				    preprocessor->packing);
		else if (c_token_is(word, "pop") && preprocessor->packings.count)
			preprocessor->packing =
				preprocessor->packings.items[--preprocessor->packings.count];
		else if (word->kind == C_TOKEN_NUMBER)
			preprocessor->packing = (uint8_t)strtoul(word->text, NULL, 0);
}

static void follow_directive(struct directive directive)
{
	struct c_unit *unit = directive.unit;
	const struct c_token *name = directive.name;
	if (name == directive.end || follow_conditional(directive) ||
	    !is_live(directive.preprocessor))
		return;
	if (c_token_is(name, "define") || c_token_is(name, "undef")) {
		struct c_macro *macro = c_read_macro(unit, name + 1, directive.end);
		macro->is_undefined = c_token_is(name, "undef");
		*table_insert_name(unit->arena, &unit->macros, name[1].text) = macro;
	} else if (c_token_is(name, "include") || c_token_is(name, "include_next")) {
		include(directive);
	} else if (c_token_is(name, "pragma")) {
		follow_pragma(directive);
	} else if (c_token_is(name, "error")) {
		c_fail(unit, name->location, "#%s", spell(unit, name, directive.end));
	} else if (!c_token_is(name, "warning") && !c_token_is(name, "line") &&
		   !c_token_is(name, "ident") && name->kind != C_TOKEN_NUMBER) {
		c_fail(unit, name->location, "unknown directive #%s", name->text);
	}
}

static struct c_token read_source(struct c_expander *expander)
{
	struct preprocessor *preprocessor = (struct preprocessor *)expander;
	for (;;) {
		struct open_file *file = &VECTOR_LAST(preprocessor->files);
		const struct c_token *token = file->next;
		if (token->kind == C_TOKEN_END) {
			if (preprocessor->files.count == 1)
				return *token;
			preprocessor->files.count--;
			continue;
		}
		file->next++;
		if (token->starts_line && c_token_is(token, "#")) {
			while (!file->next->starts_line)
				file->next++;
			follow_directive((struct directive){ preprocessor, expander->unit,
							     token + 1, file->next });
		} else if (is_live(preprocessor)) {
			return *token;
		}
	}
}

struct c_tokens c_preprocess(struct c_unit *unit, struct c_tokens tokens, bool in_prelude)
{
	struct preprocessor preprocessor = {
		.expander = { unit, ++unit->runs, in_prelude, .read = read_source },
	};
	struct c_tokens result = { 0 };
	VECTOR_PUSH(unit->arena, preprocessor.files, (struct open_file){ tokens.items, 0 });
	do {
		VECTOR_PUSH(unit->arena, result, c_expand_next(&preprocessor.expander));
		VECTOR_LAST(result).packing = preprocessor.packing;
	} while (VECTOR_LAST(result).kind != C_TOKEN_END);
	if (preprocessor.conditionals.count)
		c_fail(unit, VECTOR_LAST(preprocessor.conditionals).location, "#if has no #endif");
	return result;
}

void c_define(struct c_unit *unit, const char *definition)
{
	static const struct source command_line = { .name = "<command line>", .text = "" };
	int length = (int)strcspn(definition, "=");
	const char *line = arena_printf(unit->arena, "#define %.*s %s", length, definition,
					definition[length] ? definition + length + 1 : "1");
	c_preprocess(unit, c_scan(unit, line, (struct location){ &command_line, .line = 1 }),
		     false);
}

struct c_tokens c_constant_tokens(struct c_unit *unit, const struct c_token *name)
{
	const struct c_macro *macro = c_find_macro(unit, name->text, true);
	struct c_tokens tokens = { 0 };
	if (!macro || !c_macro_is_constant(macro))
		return tokens;
	VECTOR_EACH (token, macro->body)
		VECTOR_PUSH(unit->arena, tokens, *token);
	VECTOR_PUSH(unit->arena, tokens, (struct c_token){ .text = "" });
	VECTOR_EACH (token, tokens)
		token->location = name->location;
	c_count_tokens(unit, tokens.count, name->location);
	return c_preprocess(unit, tokens, true);
}
