#include "translator/c/macros.h"

#include "common/base/buffer.h"
#include "translator/c/prelude.h"

struct c_macro *c_read_macro(struct c_unit *unit, const struct c_token *line,
			     const struct c_token *end)
{
	struct c_macro *macro = ARENA_NEW(unit->arena, struct c_macro);
	const struct c_token *name = line++;
	if (name == end || name->kind != C_TOKEN_NAME)
		c_fail(unit, name[-1].location, "expected the name of a macro");
	macro->takes_arguments = line < end && c_token_is(line, "(") && !line->follows_space;
	for (bool is_open = macro->takes_arguments; is_open;) {
		const struct c_token *parameter = ++line;
		line += line < end && line->kind == C_TOKEN_NAME;
		macro->is_variadic = line < end && c_token_is(line, "...");
		line += macro->is_variadic;
		is_open = line < end && c_token_is(line, ",") && !macro->is_variadic;
		if (!is_open && (line >= end || !c_token_is(line, ")")))
			c_fail(unit, name->location, "the macro's parameters are malformed");
		if (line > parameter)
			VECTOR_PUSH(unit->arena, macro->parameters,
				    parameter->kind == C_TOKEN_NAME ? parameter->text
								    : "__VA_ARGS__");
	}
	for (line += macro->takes_arguments; line < end; line++)
		VECTOR_PUSH(unit->arena, macro->body, *line);
	if (macro->body.count &&
	    (c_token_is(macro->body.items, "##") || c_token_is(&VECTOR_LAST(macro->body), "##")))
		c_fail(unit, name->location, "a macro cannot start or end with '##'");
	return macro;
}

struct c_macro *c_find_macro(struct c_unit *unit, const char *name, bool in_prelude)
{
	struct c_macro *macro = in_prelude ? NULL : table_find_name(&unit->macros, name);
	if (!macro && unit->is_embedded)
		macro = table_find_name(&unit->prelude_macros, name);
	if (!macro && unit->is_embedded) {
		struct c_tokens line = c_prelude_macro(unit, name);
		macro = line.count ? c_read_macro(unit, line.items + 2, &VECTOR_LAST(line))
				   : ARENA_NEW(unit->arena, struct c_macro);
		macro->is_undefined = !line.count;
		macro->is_prelude = true;
		*table_insert_name(unit->arena, &unit->prelude_macros, name) = macro;
	}
	return macro && !macro->is_undefined ? macro : NULL;
}

bool c_macro_is_constant(const struct c_macro *macro)
{
	/* What is made from the settings has no text, and may be pasted, as IS_ENABLED does. */
	return macro->is_prelude && !macro->takes_arguments && macro->body.count &&
	       macro->body.items->location->source->length &&
	       (macro->body.items->kind == C_TOKEN_NUMBER || c_token_is(macro->body.items, "("));
}

static void push_back(struct c_expander *expander, struct c_token token)
{
	VECTOR_PUSH(expander->unit->arena, expander->pending, token);
}

static struct c_token next_raw(struct c_expander *expander)
{
	while (expander->pending.count) {
		struct c_token token = expander->pending.items[--expander->pending.count];
		if (token.kind != C_TOKEN_MACRO_END)
			return token;
		struct c_macro *macro =
			c_find_macro(expander->unit, token.text, expander->in_prelude);
		if (macro)
			macro->active_run = 0;
	}
	return expander->read ? expander->read(expander) : (struct c_token){ .text = "" };
}

/* The macro that TOKEN may be replaced by, or NULL. */
static struct c_macro *macro_of(struct c_expander *expander, struct c_token *token)
{
	if (token->kind != C_TOKEN_NAME || token->is_spent)
		return NULL;
	struct c_macro *macro = c_find_macro(expander->unit, token->text, expander->in_prelude);
	token->is_spent = macro && macro->active_run == expander->run;
	if (!macro || token->is_spent || (c_macro_is_constant(macro) && !expander->in_condition))
		return NULL;
	return macro;
}

struct invocation {
	struct c_expander *expander;
	const struct c_macro *macro;
	struct c_token name;
	struct c_tokens *arguments, *expanded; /* one for each parameter */
	struct c_tokens result;
};

/* The "(" has been read. */
static void read_arguments(struct invocation *use)
{
	struct c_unit *unit = use->expander->unit;
	size_t wanted = use->macro->parameters.count, count = 0;
	use->arguments = arena_array(unit->arena, wanted + 1, sizeof(struct c_tokens));
	use->expanded = arena_array(unit->arena, wanted + 1, sizeof(struct c_tokens));
	for (unsigned depth = 0;;) {
		struct c_token token = next_raw(use->expander);
		if (token.kind == C_TOKEN_END)
			c_fail(unit, use->name.location, "the macro's arguments lack their ')'");
		if (!depth && c_token_is(&token, ")"))
			break;
		depth += c_token_is(&token, "(") - c_token_is(&token, ")");
		macro_of(use->expander, &token);
		c_count_tokens(unit, 1, use->name.location);
		if (!depth && c_token_is(&token, ",") &&
		    !(use->macro->is_variadic && count + 1 == wanted))
			count++;
		else
			VECTOR_PUSH(unit->arena, use->arguments[count < wanted ? count : wanted],
				    token);
	}
	bool fits = wanted ? count + 1 == wanted || (use->macro->is_variadic && count + 2 == wanted)
			   : !count && !use->arguments->count;
	if (!fits)
		c_fail(unit, use->name.location, "macro '%s' takes %zu arguments, not %zu",
		       use->name.text, wanted, count + 1);
}

static struct c_tokens *argument_for(const struct invocation *use, const struct c_token *token)
{
	for (size_t index = 0; index < use->macro->parameters.count; index++)
		if (c_token_is(token, use->macro->parameters.items[index]))
			return &use->arguments[index];
	return NULL;
}

static struct c_token stringize(const struct invocation *use, struct c_tokens argument)
{
	struct buffer text = { 0 };
	buffer_append_text(&text, "\"");
	VECTOR_EACH (token, argument) {
		bool is_quoted = token->kind == C_TOKEN_STRING || token->kind == C_TOKEN_CHARACTER;
		buffer_repeat(&text, ' ', token != argument.items && token->follows_space);
		for (const char *cursor = token->text; *cursor; cursor++) {
			buffer_repeat(&text, '\\', is_quoted && strchr("\"\\", *cursor));
			buffer_append(&text, cursor, 1);
		}
	}
	buffer_append_text(&text, "\"");
	size_t length = text.length;
	const char *spelling = buffer_finish(&text, use->expander->unit->arena);
	c_count_tokens(use->expander->unit, length / 8, use->name.location);
	return (struct c_token){ C_TOKEN_STRING, .text = spelling, .location = use->name.location };
}

static void paste(struct invocation *use, const struct c_token *right)
{
	struct c_unit *unit = use->expander->unit;
	struct c_token *left = &VECTOR_LAST(use->result);
	const char *text = arena_printf(unit->arena, "%s%s", left->text, right->text);
	c_count_tokens(unit, strlen(text) / 8, use->name.location);
	struct c_tokens tokens = c_scan(unit, text, *left->location);
	if (tokens.count != 2)
		c_fail(unit, use->name.location, "'##' makes '%s', which is not one token", text);
	tokens.items->follows_space = left->follows_space;
	*left = *tokens.items;
}

/* Returns what the item at *CURSOR of the body stands for, and moves past it. */
static struct c_tokens next_piece(struct invocation *use, const struct c_token **cursor,
				  bool follows_paste)
{
	const struct c_token *token = (*cursor)++, *end = &VECTOR_LAST(use->macro->body) + 1;
	struct c_tokens *argument = argument_for(use, token);
	if (argument && (follows_paste || (*cursor < end && c_token_is(*cursor, "##"))))
		return *argument;
	if (argument) {
		struct c_tokens *expanded = &use->expanded[argument - use->arguments];
		if (!expanded->count && argument->count)
			*expanded = c_expand_all(use->expander, argument->items,
						 argument->items + argument->count);
		return *expanded;
	}
	struct c_token single = *token;
	if (c_token_is(token, "#") && *cursor < end && argument_for(use, *cursor)) {
		single = stringize(use, *argument_for(use, (*cursor)++));
		single.follows_space = token->follows_space;
	}
	/* A mistake in the prelude's macros, or a loop, belongs to the code that used them. */
	if (use->macro->is_prelude)
		single.location = use->name.location;
	return (struct c_tokens){ arena_copy(use->expander->unit->arena, &single, sizeof(single)),
				  1, 1 };
}

static void substitute(struct invocation *use)
{
	struct c_unit *unit = use->expander->unit;
	const struct c_macro *macro = use->macro;
	bool has_left = false; /* something that `##` can join */
	for (const struct c_token *cursor = macro->body.items;
	     cursor && cursor <= &VECTOR_LAST(macro->body);) {
		bool pastes = c_token_is(cursor, "##");
		cursor += pastes;
		const struct c_token *source = cursor;
		struct c_tokens piece = next_piece(use, &cursor, pastes);
		/* In `, ## __VA_ARGS__`, the comma goes if nothing follows it. */
		if (pastes && has_left && macro->is_variadic &&
		    c_token_is(source, VECTOR_LAST(macro->parameters)) &&
		    c_token_is(&VECTOR_LAST(use->result), ",")) {
			use->result.count -= !piece.count;
			pastes = false;
		}
		c_count_tokens(unit, piece.count + 1, use->name.location);
		VECTOR_EACH (token, piece) {
			if (token == piece.items && pastes && has_left) {
				paste(use, token);
				continue;
			}
			VECTOR_PUSH(unit->arena, use->result, *token);
			if (token == piece.items)
				VECTOR_LAST(use->result).follows_space = source->follows_space;
		}
		has_left = piece.count || (pastes && has_left);
	}
}

/* Returns false if NAME needs arguments and has none. */
static bool invoke(struct c_expander *expander, struct c_macro *macro, struct c_token name)
{
	struct invocation use = { expander, macro, name, .result = { 0 } };
	if (macro->takes_arguments) {
		struct c_token next = next_raw(expander);
		if (!c_token_is(&next, "(")) {
			push_back(expander, next);
			return false;
		}
		read_arguments(&use);
	}
	substitute(&use);
	if (use.result.count)
		use.result.items->follows_space = name.follows_space;
	macro->active_run = expander->run;
	push_back(expander, (struct c_token){ C_TOKEN_MACRO_END, .text = name.text });
	while (use.result.count)
		push_back(expander, use.result.items[--use.result.count]);
	return true;
}

static struct c_token answer_defined(struct c_expander *expander, struct c_token answer)
{
	struct c_token name = next_raw(expander), close = { .text = ")" };
	if (c_token_is(&name, "(")) {
		name = next_raw(expander);
		close = next_raw(expander);
	}
	if (name.kind != C_TOKEN_NAME || !c_token_is(&close, ")"))
		c_fail(expander->unit, answer.location, "'defined' takes the name of a macro");
	answer.kind = C_TOKEN_NUMBER;
	answer.text = c_find_macro(expander->unit, name.text, expander->in_prelude) ? "1" : "0";
	return answer;
}

struct c_token c_expand_next(struct c_expander *expander)
{
	struct arena *arena = expander->unit->arena;
	for (;;) {
		struct c_token token = next_raw(expander);
		struct c_macro *macro = macro_of(expander, &token);
		if (macro && invoke(expander, macro, token))
			continue;
		if (expander->in_condition && c_token_is(&token, "defined"))
			return answer_defined(expander, token);
		if (c_token_is(&token, "__LINE__")) {
			token.kind = C_TOKEN_NUMBER;
			token.text = arena_printf(arena, "%u", token.location->line);
		} else if (c_token_is(&token, "__FILE__") && token.location->source) {
			token.kind = C_TOKEN_STRING;
			token.text = arena_printf(arena, "\"%s\"", token.location->source->name);
		}
		return token;
	}
}

struct c_tokens c_expand_all(const struct c_expander *outer, const struct c_token *first,
			     const struct c_token *end)
{
	struct c_unit *unit = outer->unit;
	struct c_expander expander = { unit, outer->run, outer->in_prelude, outer->in_condition,
				       .read = NULL };
	struct c_tokens result = { 0 };
	c_descend(unit, first->location);
	while (end > first)
		push_back(&expander, *--end);
	for (struct c_token token; (token = c_expand_next(&expander)).kind != C_TOKEN_END;)
		VECTOR_PUSH(unit->arena, result, token);
	unit->depth--;
	return result;
}
