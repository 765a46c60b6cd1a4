#include "translator/c/embedding.h"

#include "common/base/text.h"
#include "translator/c/operators.h"
#include "translator/c/parse.h"
#include "translator/c/preprocessor.h"

static const char *after(const char *name, const char *prefix)
{
	return starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}

bool c_is_embedding_name(const char *name)
{
	return after(name, "STAP_") || strcmp(name, "THIS") == 0 || strcmp(name, "CONTEXT") == 0;
}

void c_expect_pointer(struct c_parser *parser, const struct c_node *node)
{
	if (!node->guess || !parser->embedding)
		return;
	*table_insert_name(parser->unit->arena, &parser->embedding->texts, node->guess) = parser;
	parser->embedding->is_stale = true;
	c_fail(parser->unit, node->location, "'%s' is a string", node->guess);
}

static bool is_string(const struct c_parser *parser, enum value_type declared, const char *guess)
{
	return declared ? declared == TYPE_STRING
			: table_find_name(&parser->embedding->texts, guess) != NULL;
}

/* *SYMBOL is made on first use. */
static struct c_node *use_variable(struct c_parser *parser, const struct location *location,
				   struct c_symbol **symbol, const char *name,
				   enum value_type declared)
{
	struct c_unit *unit = parser->unit;
	bool is_text = is_string(parser, declared, name);
	if (!*symbol)
		*symbol = c_new_symbol(
			unit, C_VARIABLE, name, location,
			is_text ? c_array(unit, c_char(unit),
					  unit->translation->settings->limits.text_size, location)
				: c_long(unit));
	struct c_node *object = c_object(parser, *symbol, location);
	object->guess = declared || is_text ? NULL : name;
	return object;
}

static struct c_node *use_result(struct c_parser *parser, const struct location *location)
{
	return use_variable(parser, location, &parser->embedding->result, "STAP_RETVALUE",
			    parser->embedding->function->type);
}

static struct c_node *use_argument(struct c_parser *parser, const struct location *location,
				   const char *name)
{
	struct c_embedding *embedding = parser->embedding;
	struct variable_list parameters = embedding->function->parameters;
	for (size_t index = 0; index < parameters.count; index++)
		if (strcmp(parameters.items[index]->name, name) == 0)
			return use_variable(parser, location, &embedding->arguments[index], name,
					    parameters.items[index]->type);
	c_fail(parser->unit, location, "the function has no parameter '%s'", name);
}

static struct c_node *use_last_error(struct c_parser *parser, const struct location *location)
{
	struct c_unit *unit = parser->unit;
	struct c_embedding *embedding = parser->embedding;
	if (!embedding->last_error)
		embedding->last_error = c_new_symbol(unit, C_VARIABLE, "last_error", location,
						     c_pointer(unit, c_char(unit)));
	return c_object(parser, embedding->last_error, location);
}

struct c_node *c_note_error(struct c_parser *parser, const struct location *location,
			    const char *message)
{
	if (!parser->embedding)
		return NULL;
	return c_assign(parser, location, OPERATOR_NONE, use_last_error(parser, location),
			c_string(parser, location, message, strlen(message)));
}

struct c_node *c_set_result(struct c_parser *parser, struct c_node *value)
{
	if (!parser->embedding)
		c_fail(parser->unit, value->location,
		       "only a function of the script has this result");
	struct c_node *result = use_result(parser, value->location);
	if (c_is_textual(parser, value))
		c_expect_pointer(parser, result);
	if (result->type->kind != DEBUG_ARRAY)
		return c_assign(parser, value->location, OPERATOR_NONE, result, value);
	return c_call_prelude(parser, value->location, "__put_text", result,
			      c_number(parser, value->location, c_long(parser->unit),
				       (int64_t)result->type->size),
			      value, NULL);
}

static struct c_node *use_context(struct c_parser *parser, const struct c_token *member)
{
	struct c_unit *unit = parser->unit;
	if (c_token_is(member, "last_error"))
		return use_last_error(parser, member->location);
	if (c_token_is(member, "error_buffer"))
		return use_variable(parser, member->location, &parser->embedding->error_buffer,
				    member->text, TYPE_STRING);
	const char *name = arena_printf(unit->arena, "__context_%s", member->text);
	if (!c_find_in_prelude(unit, name))
		c_fail(unit, member->location, "CONTEXT has no member '%s'", member->text);
	return c_call_prelude(parser, member->location, name, NULL);
}

static struct c_node *use_global(struct c_parser *parser, const struct c_token *use,
				 const char *name, bool sets)
{
	struct c_unit *unit = parser->unit;
	const struct variable *global = table_find_name(&unit->script_globals, name);
	if (!global)
		c_fail(unit, use->location, "the script has no global '%s'", name);
	c_expect(parser, "(");
	struct c_nodes arguments = c_parse_arguments(parser);
	if (sets && !arguments.count)
		c_fail(unit, use->location, "expected a value for '%s'", name);
	VECTOR_EACH (argument, arguments)
		*argument = c_cast(parser, *argument,
				   c_is_textual(parser, *argument) ? c_text(unit) : c_long(unit));

	enum value_type declared = global->type;
	if (global->initial)
		declared = global->initial->kind == EXPRESSION_STRING ? TYPE_STRING : TYPE_LONG;
	bool is_text = is_string(parser, declared, use->text);
	struct c_node *place = c_node(parser, C_GLOBAL, use->location,
				      is_text ? c_text(unit) : c_long(unit), NULL);
	place->text = name;
	for (size_t index = 0; index + sets < arguments.count; index++)
		c_append(parser, place, arguments.items[index]);
	if (!sets) {
		place->guess = declared || is_text ? NULL : use->text;
		return place;
	}
	return c_node(parser, C_ASSIGN, use->location, c_void(unit), place, VECTOR_LAST(arguments),
		      NULL);
}

struct c_node *c_parse_embedding_name(struct c_parser *parser, const struct c_token *name)
{
	const char *text = name->text, *rest;
	bool is_context =
		c_token_is(name, "CONTEXT") || (c_token_is(name, "c") && c_at(parser, "->"));
	if (!c_is_embedding_name(text) && !is_context)
		return NULL;
	if (!parser->embedding)
		c_fail(parser->unit, name->location, "only a function of the script has '%s'",
		       text);
	if (c_token_is(name, "STAP_RETVALUE"))
		return use_result(parser, name->location);
	if ((rest = after(text, "STAP_ARG_")))
		return use_argument(parser, name->location, rest);
	if ((rest = after(text, "STAP_GLOBAL_GET_")) || (rest = after(text, "STAP_GLOBAL_SET_")))
		return use_global(parser, name, rest, after(text, "STAP_GLOBAL_SET_"));
	if (after(text, "STAP_"))
		return NULL;
	c_expect(parser, "->");
	const struct c_token *member = c_expect_name(parser);
	if (is_context)
		return use_context(parser, member);
	if (c_token_is(member, "__retvalue"))
		return use_result(parser, member->location);
	rest = after(member->text, "l_");
	VECTOR_EACH (parameter, parser->embedding->function->parameters)
		if (c_token_is(member, (*parameter)->name))
			rest = NULL;
	return use_argument(parser, member->location, rest ? rest : member->text);
}

/* OPENING is the `%{` before CODE, or else what all of it is put down to. */
static struct c_tokens read_code(struct c_unit *unit, const char *code,
				 const struct location *opening)
{
	struct location start = *opening;
	start.column += strlen("%{");
	struct c_tokens tokens = c_scan(unit, code, start);
	if (!opening->text || strcmp(opening->text, "%{") != 0)
		VECTOR_EACH (token, tokens)
			token->location = opening;
	return c_preprocess(unit, tokens, false);
}

struct block_reading {
	struct c_unit *unit;
	const struct expression *block;
};

static void read_block(void *data)
{
	const struct block_reading *reading = data;
	c_parse_top_level(reading->unit,
			  read_code(reading->unit, reading->block->text, reading->block->location));
}

void c_add_file(struct c_unit *unit, const struct script_file *file)
{
	void **seen = table_insert_pointer(unit->arena, &unit->embeddings, file);
	if (*seen)
		return;
	*seen = unit;
	VECTOR_EACH (global, file->globals)
		if (!table_find_name(&unit->script_globals, (*global)->name))
			*table_insert_name(unit->arena, &unit->script_globals, (*global)->name) =
				*global;
	VECTOR_EACH (block, file->embedded)
		if (!c_attempt(unit, read_block, &(struct block_reading){ unit, *block }) &&
		    !table_find_pointer(&unit->unreadable, file->source))
			*table_insert_pointer(unit->arena, &unit->unreadable, file->source) =
				arena_copy(unit->arena, &unit->failure, sizeof(unit->failure));
}

struct parsing {
	struct c_unit *unit;
	bool is_expression, has_failed;
	struct c_tokens tokens;
	struct c_embedding embedding;
	struct c_failure failure;
};

static void parse_code(void *data)
{
	struct parsing *parsing = data;
	struct c_unit *unit = parsing->unit;
	struct c_embedding *embedding = &parsing->embedding;
	const struct function *function = embedding->function;
	const struct location *location = function->embedded_location;
	/* Without its file's macros, the code might mean something else. */
	const struct c_failure *earlier = table_find_pointer(&unit->unreadable, location->source);
	if (earlier)
		c_raise(unit, *earlier);
	if (!parsing->tokens.count)
		parsing->tokens = read_code(unit, function->embedded, location);
	*embedding = (struct c_embedding){
		function,
		.arguments = arena_array(unit->arena, function->parameters.count, sizeof(void *)),
		.texts = embedding->texts,
	};
	struct c_parser parser = c_parser_at(unit, parsing->tokens.items, false);
	parser.embedding = embedding;
	embedding->body = c_parse_embedded_code(&parser, parsing->is_expression);
	if (parsing->is_expression) {
		embedding->value =
			c_convert(&parser, embedding->body,
				  function->type == TYPE_STRING ? c_text(unit) : c_long(unit));
		embedding->body = NULL;
	}
	if (embedding->last_error)
		embedding->epilogue = c_call_prelude(&parser, embedding->last_error->location,
						     "__raise_last_error",
						     use_last_error(&parser, location), NULL);
}

const struct c_embedding *c_parse_embedded(struct c_unit *unit, const struct function *function,
					   bool is_expression)
{
	struct parsing *parsing =
		table_find_pointer(&unit->embeddings, function->embedded_location);
	if (!parsing) {
		parsing = ARENA_NEW(unit->arena, struct parsing);
		*parsing = (struct parsing){ unit, is_expression, .embedding.function = function };
		*table_insert_pointer(unit->arena, &unit->embeddings, function->embedded_location) =
			parsing;
		do {
			parsing->embedding.is_stale = false;
			parsing->has_failed = !c_attempt(unit, parse_code, parsing);
		} while (parsing->embedding.is_stale);
		parsing->failure = unit->failure;
	}
	unit->failure = parsing->failure;
	return parsing->has_failed ? NULL : &parsing->embedding;
}
