#include "translator/c/parser.h"

#include "translator/c/embedding.h"
#include "translator/c/operators.h"
#include "translator/c/parse.h"
#include "translator/c/prelude.h"
#include "translator/c/preprocessor.h"
#include "translator/debuginfo/kernel/kernel.h"

struct c_parser c_parser_at(struct c_unit *unit, const struct c_token *token, bool in_prelude)
{
	return (struct c_parser){ unit, token,
				  in_prelude ? &unit->prelude_scope : &unit->file_scope,
				  .in_prelude = in_prelude };
}

const struct c_token *c_take(struct c_parser *parser)
{
	const struct c_token *token = parser->token;
	parser->token = c_peek(parser);
	return token;
}

bool c_accept(struct c_parser *parser, const char *text)
{
	return c_at(parser, text) && c_take(parser);
}

void c_expected(struct c_parser *parser, const char *what)
{
	c_fail(parser->unit, parser->token->location, "expected %s", what);
}

void c_expect(struct c_parser *parser, const char *text)
{
	if (!c_accept(parser, text))
		c_expected(parser, arena_printf(parser->unit->arena, "'%s'", text));
}

const struct c_token *c_expect_name(struct c_parser *parser)
{
	if (parser->token->kind != C_TOKEN_NAME)
		c_expected(parser, "a name");
	return c_take(parser);
}

void c_skip(struct c_parser *parser)
{
	const struct c_token *first = parser->token;
	size_t depth = 0;
	do {
		const struct c_token *token = c_take(parser);
		if (token->kind == C_TOKEN_END)
			c_fail(parser->unit, first->location, "the C code ends too early");
		if (token->kind == C_TOKEN_PUNCTUATION)
			depth += !!strchr("([{", *token->text) -
				 (depth && strchr(")]}", *token->text));
	} while (depth);
}

void c_open_scope(struct c_parser *parser)
{
	struct c_scope scope = { .outer = parser->scope };
	parser->scope = arena_copy(parser->unit->arena, &scope, sizeof(scope));
}

void c_close_scope(struct c_parser *parser)
{
	parser->scope = parser->scope->outer;
}

struct c_symbol *c_new_symbol(struct c_unit *unit, enum c_symbol_kind kind, const char *name,
			      const struct location *location, struct debug_type *type)
{
	struct c_symbol symbol = { kind, name, location, .type = type };
	return arena_copy(unit->arena, &symbol, sizeof(symbol));
}

void c_declare(struct c_parser *parser, struct c_symbol *symbol)
{
	*table_insert_name(parser->unit->arena, &parser->scope->names, symbol->name) = symbol;
}

static void read_prelude(struct c_unit *unit, const char *name)
{
	struct c_tokens tokens =
		unit->is_embedded ? c_prelude_declaration(unit, name) : (struct c_tokens){ 0 };
	/* A declaration asks for its own name, to see whether that is a type's. */
	if (!tokens.count || table_find_name(&unit->prelude_read, name))
		return;
	*table_insert_name(unit->arena, &unit->prelude_read, name) = unit;
	struct c_parser parser = c_parser_at(unit, c_preprocess(unit, tokens, true).items, true);
	c_parse_declaration(&parser);
}

struct c_symbol *c_find_in_prelude(struct c_unit *unit, const char *name)
{
	if (!table_find_name(&unit->prelude_scope.names, name))
		read_prelude(unit, name);
	return table_find_name(&unit->prelude_scope.names, name);
}

struct c_symbol *c_find_name(struct c_parser *parser, const char *name)
{
	for (const struct c_scope *scope = parser->scope; scope; scope = scope->outer) {
		struct c_symbol *symbol = table_find_name(&scope->names, name);
		if (symbol)
			return symbol;
	}
	return c_find_in_prelude(parser->unit, name);
}

/* PLACE is "kernel", or "kernel<>" for its loaded modules too. */
static struct debug_module *open_kernel(struct c_unit *unit, const char *place)
{
	const char *why;
	return unit->is_embedded ? debug_module_open(unit->translation, place, &why) : NULL;
}

struct debug_type *c_find_tag(struct c_parser *parser, const char *name)
{
	struct c_unit *unit = parser->unit;
	for (const struct c_scope *scope = parser->scope; scope; scope = scope->outer) {
		struct debug_type *type = table_find_name(&scope->tags, name);
		if (type)
			return type;
	}
	read_prelude(unit, name);
	struct debug_type *type = table_find_name(&unit->prelude_scope.tags, name);
	struct debug_module *kernel = type ? NULL : open_kernel(unit, "kernel");
	if (kernel)
		type = kernel->find_type(kernel, name);
	return type && (!kernel || !type->is_incomplete) ? type : NULL;
}

struct debug_type *c_find_type_name(struct c_parser *parser, const struct c_token *name)
{
	struct c_unit *unit = parser->unit;
	if (name->kind != C_TOKEN_NAME)
		return NULL;
	const struct c_symbol *symbol = c_find_name(parser, name->text);
	if (symbol)
		return symbol->kind == C_TYPE_NAME ? symbol->type : NULL;
	/* Code that names nothing of the kernel's must not have to read its BTF. */
	const struct c_token *next = name + 1;
	bool may_be_type = next->kind == C_TOKEN_NAME || c_token_is(next, "*") ||
			   c_token_is(next, ")") || c_token_is(next, ",") ||
			   c_token_is(next, "[") ||
			   (c_token_is(next, "(") && c_token_is(next + 1, "*"));
	if (!unit->is_embedded || !may_be_type || c_is_in_capitals(name->text) ||
	    c_is_embedding_name(name->text) || c_is_keyword(name->text) ||
	    c_constant_tokens(unit, name).count)
		return NULL;
	struct debug_module *kernel = open_kernel(unit, "kernel<>");
	return kernel ? kernel->find_type(kernel,
					  arena_printf(unit->arena, "typedef %s", name->text))
		      : NULL;
}

static bool is_kernel_function(struct translation *translation, const char *name)
{
	const char *why;
	const struct kernel_symbol_list *symbols = kernel_symbols(translation, "kernel", &why);
	const struct kernel_symbol *symbol =
		symbols ? kernel_symbol_named(symbols, name, NULL) : NULL;
	return symbol && kernel_symbol_is_code(symbol);
}

struct c_node *c_find_in_kernel(struct c_parser *parser, const struct c_token *name)
{
	struct c_unit *unit = parser->unit;
	struct debug_module *kernel = open_kernel(unit, "kernel<>");
	int64_t number;
	if (!kernel)
		return NULL;
	if (kernel->find_enumerator(kernel, name->text, &number))
		return c_enumerator(parser, name->location, number);

	/* Reading the symbols takes long, and the kernel's variables are not in capitals. */
	if (c_is_in_capitals(name->text))
		return NULL;
	struct target_value value;
	const char *why;
	if (kernel->find_global(kernel, (struct builder){ unit->arena, name->location }, NULL,
				name->text, &value, &why) &&
	    value.form == TARGET_IN_MEMORY)
		return c_object_at(parser, value.expression, value.type);
	if (!is_kernel_function(unit->translation, name->text))
		return NULL;
	return c_kernel_object(parser, name->text, name->location,
			       &c_new_type(unit, DEBUG_FUNCTION, "function", 0)->type);
}

bool c_evaluate_condition(struct c_unit *unit, const struct c_token *tokens)
{
	struct c_parser parser = c_parser_at(unit, tokens, false);
	parser.in_condition = true;
	int64_t value = c_parse_constant(&parser);
	if (parser.token->kind != C_TOKEN_END)
		c_expected(&parser, "the end of the condition");
	return value != 0;
}
