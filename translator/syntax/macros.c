/* Macros.  A parameter stands for its argument's tokens, which are expanded where they were
 * written: so an argument never sees the parameters of the macro that it is passed to. */
#include "translator/syntax/bounds.h"
#include "translator/syntax/library.h"
#include "translator/syntax/tokens.h"

#include <inttypes.h>

struct span {
	const struct token *const *next, *const *end;
};

struct macro {
	const char *name; /* with the `@` */
	const struct token *token;
	size_t parameter_count;
	struct table parameters; /* each one's place among them */
	struct span body;
};

/* One use of a macro. */
struct frame {
	const struct macro *macro;
	const struct location *use;
	struct span *arguments;
	const struct frame *caller;
};

struct expander {
	struct reading *reading;
	struct table macros;
	struct token_list output;
	size_t steps;
	unsigned depth;
	size_t open_conditionals, outermost; /* how many the output ends in, and where they start */
};

static struct span span_of(struct token_list tokens)
{
	return (struct span){ tokens.items,
			      tokens.count ? tokens.items + tokens.count : tokens.items };
}

static const struct token *take(struct reading *reading, struct span *span)
{
	return span->next != span->end ? *span->next++ : &reading->end;
}

/* Always false.  What follows a broken definition or use would only give false errors. */
static bool abandon(struct reading *reading, const struct token *token, const char *message)
{
	reading_error(reading, token, "%s", message);
	reading->abandoned = true;
	return false;
}

static bool read_parameters(struct reading *reading, struct span *span, struct macro *macro)
{
	for (;;) {
		const struct token *token = take(reading, span);
		if (token->kind != TOKEN_IDENTIFIER)
			return abandon(reading, token, "expected identifier");
		size_t place = macro->parameter_count++;
		*table_insert_name(reading->arena, &macro->parameters, token->location.text) =
			arena_copy(reading->arena, &place, sizeof(place));
		token = take(reading, span);
		if (token_is(token, ")"))
			return true;
		if (!token_is(token, ","))
			return abandon(reading, token, "expected ',' or ')'");
	}
}

static bool read_body(struct reading *reading, struct span *span, struct macro *macro)
{
	macro->body.next = span->next;
	for (size_t depth = 1; depth;) {
		macro->body.end = span->next;
		const struct token *token = take(reading, span);
		if (token->kind == TOKEN_END)
			return abandon(reading, macro->token,
				       "incomplete macro definition - missing '%)'");
		depth += token_is(token, "%(");
		depth -= token_is(token, "%)");
	}
	return true;
}

/* SPAN is just past the `@define`. */
static bool read_definition(struct reading *reading, struct span *span, struct macro *macro)
{
	macro->token = take(reading, span);
	if (macro->token->kind != TOKEN_IDENTIFIER)
		return abandon(reading, macro->token, "expected identifier");
	macro->name = arena_printf(reading->arena, "@%s", macro->token->location.text);
	if (strcmp(macro->name, "@define") == 0)
		return abandon(reading, macro->token, "attempt to redefine '@define'");

	const struct token *token = take(reading, span);
	if (token_is(token, "(")) {
		if (!read_parameters(reading, span, macro))
			return false;
		token = take(reading, span);
	}
	if (!token_is(token, "%("))
		return abandon(reading, token,
			       macro->parameter_count ? "expected '%('" : "expected '%(' or '('");
	return read_body(reading, span, macro);
}

static void define(struct reading *reading, struct table *macros, struct macro *macro)
{
	void **place = table_insert_name(reading->arena, macros, macro->name);
	const struct macro *earlier = *place;
	if (earlier) {
		reading_error(reading, macro->token, "attempt to redefine macro '%s'", macro->name);
		diagnose_hint(reading->diagnostics, "it was first defined as %s",
			      location_describe(reading->arena, &earlier->token->location));
		return;
	}
	*place = macro;
	if (is_builtin_operator(macro->name))
		diagnose_warning(reading->diagnostics, &macro->token->location,
				 "macro redefines built-in operator '%s'", macro->name);
}

/* Returns TOKEN as messages should name it: within FRAME's use of its macro. */
static const struct token *place_token(struct expander *expander, const struct token *token,
				       const struct frame *frame)
{
	if (!frame)
		return token;
	struct token *copy = ARENA_NEW(expander->reading->arena, struct token);
	reading_repeat(expander->reading, token,
		       token->kind == TOKEN_EMBEDDED ? token->value : token->location.text);
	*copy = *token;
	copy->location.expansion = frame->use;
	return copy;
}

static bool refuse_use(struct reading *reading, const struct token *token,
		       const struct macro *macro, const char *problem)
{
	return abandon(reading, token,
		       arena_printf(reading->arena, "%s for macro '%s' (expected %zu)", problem,
				    macro->name, macro->parameter_count));
}

static bool read_arguments(struct expander *expander, const struct token *use, struct span *span,
			   struct frame *frame)
{
	struct reading *reading = expander->reading;
	const struct macro *macro = frame->macro;
	if (!token_is(take(reading, span), "("))
		return refuse_use(reading, use, macro, "missing parameters");
	frame->arguments = arena_array(reading->arena, macro->parameter_count, sizeof(*span));

	size_t count = 0;
	const struct token *const *start = span->next;
	for (size_t depth = 1; depth;) {
		const struct token *token = take(reading, span);
		if (token->kind == TOKEN_END)
			return refuse_use(reading, use, macro, "missing ')' after the parameters");
		depth += token_is(token, "(") || token_is(token, "[") || token_is(token, "{");
		depth -= token_is(token, ")") ||
			 (depth > 1 && (token_is(token, "]") || token_is(token, "}")));
		if (depth > 1 || (depth == 1 && !token_is(token, ",")))
			continue;
		if (count == macro->parameter_count)
			return refuse_use(reading, use, macro, "too many parameters");
		frame->arguments[count++] = (struct span){ start, span->next - 1 };
		start = span->next;
	}
	return count == macro->parameter_count ||
	       refuse_use(reading, use, macro, "too few parameters");
}

static void expand(struct expander *expander, struct span span, const struct frame *frame);

static void count_steps(struct expander *expander, const struct token *use, size_t steps)
{
	expander->steps += steps;
	if (expander->steps > MOST_TOKENS)
		abandon(expander->reading, use,
			arena_printf(expander->reading->arena,
				     "macro expansion is too large: the limit is %d tokens",
				     MOST_TOKENS));
}

static void expand_nested(struct expander *expander, const struct token *use, struct span span,
			  const struct frame *frame)
{
	struct reading *reading = expander->reading;
	count_steps(expander, use, 1 + (size_t)(span.end - span.next));
	if (!reading->abandoned && expander->depth == MOST_MACRO_DEPTH)
		abandon(reading, use,
			arena_printf(reading->arena,
				     "macros are recursive, or nested more than %d deep",
				     MOST_MACRO_DEPTH));
	expander->depth++;
	expand(expander, span, frame);
	expander->depth--;
}

/* These macros give tapsets what the command line said.  Returns NULL for any other word. */
static const struct token *setting_token(struct reading *reading, const struct token *use)
{
	const struct settings *settings = reading->translation->settings;
	struct token token = { .location = use->location, .kind = TOKEN_NUMBER };
	if (token_is(use, "@__target_namespaces")) {
		token.location.text = arena_printf(reading->arena, "%d", settings->namespace_pid);
	} else if (token_is(use, "@__shows_local_ids")) {
		token.location.text = settings->shows_local_ids ? "1" : "0";
	} else if (token_is(use, "@__remote_id")) {
		token.location.text =
			arena_printf(reading->arena, "%" PRIu64, (uint64_t)settings->remote_id);
	} else if (token_is(use, "@__remote_uri")) {
		token.kind = TOKEN_STRING;
		token.value = settings->remote_uri;
	} else {
		return NULL;
	}
	return arena_copy(reading->arena, &token, sizeof(token));
}

/* Returns false if USE is neither a parameter nor a macro. */
static bool expand_word(struct expander *expander, const struct token *use, struct span *rest,
			const struct frame *frame)
{
	const char *name = use->location.text;
	const size_t *place = frame ? table_find_name(&frame->macro->parameters, name + 1) : NULL;
	if (place) {
		expand_nested(expander, use, frame->arguments[*place], frame->caller);
		return true;
	}
	const struct token *setting = setting_token(expander->reading, use);
	if (setting) {
		VECTOR_PUSH(expander->reading->arena, expander->output, setting);
		return true;
	}
	const struct macro *macro = table_find_name(&expander->macros, name);
	if (!macro && !is_builtin_operator(name))
		macro = library_find_macro(expander->reading->translation, name);
	if (!macro)
		return false;

	struct frame inner = { .macro = macro, .use = &use->location, .caller = frame };
	const struct token *const *start = rest->next;
	if (macro->parameter_count && !read_arguments(expander, use, rest, &inner))
		return true;
	expander->steps += (size_t)(rest->next - start) / 4; /* reading is cheap, but not free */
	expand_nested(expander, use, macro->body, &inner);
	return true;
}

static void emit(struct expander *expander, const struct token *token)
{
	if (token_is(token, "%(") && !expander->open_conditionals++)
		expander->outermost = expander->output.count;
	expander->open_conditionals -= expander->open_conditionals && token_is(token, "%)");
	VECTOR_PUSH(expander->reading->arena, expander->output, token);
}

/* Whether a token that came next would get past the conditionals that are still open. */
static bool is_taken_here(struct expander *expander)
{
	if (!expander->open_conditionals)
		return true;
	struct reading trial = *expander->reading;
	trial.diagnostics = &(struct diagnostics){ .arena = trial.arena };
	const struct token marker = { .location.text = "", .kind = TOKEN_DEFINITION };
	struct token_list *output = &expander->output;
	VECTOR_PUSH(trial.arena, *output, &marker);
	size_t count = output->count - expander->outermost;
	struct token_list kept = decide_conditionals(
		&trial, (struct token_list){ output->items + expander->outermost, count, count });
	output->count--;
	count_steps(expander, output->items[expander->outermost], count / 16);
	return kept.count && VECTOR_LAST(kept) == &marker;
}

static void expand(struct expander *expander, struct span span, const struct frame *frame)
{
	struct reading *reading = expander->reading;
	while (span.next != span.end && !reading->abandoned) {
		const struct token *token = place_token(expander, *span.next++, frame);
		if (token_is(token, "@define") && expander->depth) {
			abandon(reading, token, "'@define' forbidden inside macro body");
		} else if (token_is(token, "@define")) {
			struct macro *macro = ARENA_NEW(reading->arena, struct macro);
			if (read_definition(reading, &span, macro) && is_taken_here(expander))
				define(reading, &expander->macros, macro);
		} else if (token->kind != TOKEN_AT_WORD ||
			   !expand_word(expander, token, &span, frame)) {
			emit(expander, token);
		}
	}
}

struct token_list expand_macros(struct reading *reading, struct token_list tokens)
{
	struct expander expander = { .reading = reading };
	expand(&expander, span_of(tokens), NULL);
	return expander.output;
}

/* Each definition becomes one token, so that conditionals around it are decided at once, and those
 * within it at each use. */
static struct token_list fold_definitions(struct reading *reading, struct token_list tokens)
{
	struct token_list folded = { 0 };
	for (struct span span = span_of(tokens); span.next != span.end && !reading->abandoned;) {
		const struct token *token = *span.next++;
		if (token_is(token, "@define")) {
			struct token *definition = ARENA_NEW(reading->arena, struct token);
			definition->location = token->location;
			definition->kind = TOKEN_DEFINITION;
			definition->macro = ARENA_NEW(reading->arena, struct macro);
			read_definition(reading, &span, definition->macro);
			token = definition;
		}
		VECTOR_PUSH(reading->arena, folded, token);
	}
	return folded;
}

void read_macro_file(struct reading *reading, struct table *macros)
{
	struct token_list tokens =
		decide_conditionals(reading, fold_definitions(reading, tokenize(reading)));
	for (size_t index = 0; index < tokens.count && !reading->abandoned; index++) {
		const struct token *token = tokens.items[index];
		if (token->kind == TOKEN_DEFINITION)
			define(reading, macros, token->macro);
		else
			abandon(reading, token, "unexpected token in a library macro file");
	}
}

const struct source *macro_source(const struct macro *macro)
{
	return macro->token->location.source;
}
