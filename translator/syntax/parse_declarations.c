/* The top level of a file: probes, globals and functions. */
#include "translator/syntax/bounds.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/parser.h"

static void parse_probe(struct parser *parser, const struct token *keyword)
{
	struct probe *probe = ARENA_NEW(parser->arena, struct probe);
	probe->location = &keyword->location;
	bool is_epilogue = false;
	for (;;) {
		probe->points = parse_probe_points(parser);
		if (!parser_sees(parser, "=") && !parser_sees(parser, "+="))
			break;
		const struct token *equals = parser_take(parser);
		is_epilogue = token_is(equals, "+=");
		VECTOR_EACH (name, probe->points) {
			if ((*name)->optional)
				parser_fail(
					parser, equals,
					"probe point alias name cannot be optional nor sufficient");
			VECTOR_PUSH(parser->arena, probe->names, *name);
		}
	}
	if (!parser_sees(parser, "{"))
		parser_fail(parser, parser_peek(parser), "expected one of ', { } = +='");
	if (is_epilogue) {
		probe->epilogue = parse_block(parser);
	} else {
		probe->body = parse_block(parser);
		if (probe->names.count && parser_accept(parser, ","))
			probe->epilogue = parse_block(parser);
	}
	if (probe->names.count)
		VECTOR_PUSH(parser->arena, parser->file->aliases, probe);
	else
		VECTOR_PUSH(parser->arena, parser->file->probes, probe);
}

/* SEEN holds the names that this one may not repeat. */
static struct variable *declare(struct parser *parser, struct table *seen, const char *what)
{
	const struct token *name = parser_expect_identifier(parser);
	void **place = table_insert_name(parser->arena, seen, name->location.text);
	if (*place)
		parser_fail(parser, name, "duplicate %s name", what);
	struct variable *variable = *place = ARENA_NEW(parser->arena, struct variable);
	variable->name = name->location.text;
	variable->location = &name->location;
	return variable;
}

static void parse_global(struct parser *parser, bool is_private)
{
	struct variable *global = declare(parser, &parser->global_names, "global");
	global->is_global = true;
	global->is_private = is_private;
	global->wraps = parser_accept(parser, "%");
	if (parser_accept(parser, "[")) {
		const struct token *size = parser_peek(parser);
		global->declared_size = parse_number(parser);
		if (global->declared_size <= 0 || global->declared_size > INT32_MAX)
			parser_fail(parser, size, "array size out of range");
		parser_expect(parser, "]");
	}
	const struct token *equals = parser_accept(parser, "=");
	if (equals) {
		if (global->declared_size)
			parser_fail(parser, equals, "only scalar globals can be initialized");
		global->initial = parse_literal(parser);
	}
	VECTOR_PUSH(parser->arena, parser->file->globals, global);
}

static enum value_type parse_annotation(struct parser *parser)
{
	if (!parser_accept(parser, ":"))
		return TYPE_UNKNOWN;
	if (parser_accept(parser, "string"))
		return TYPE_STRING;
	if (!parser_accept(parser, "long"))
		parser_fail(parser, parser_peek(parser), "expected 'string' or 'long'");
	return TYPE_LONG;
}

static void parse_parameters(struct parser *parser, struct function *function)
{
	struct table seen = { 0 };
	parser_expect(parser, "(");
	do {
		if (parser_accept(parser, ")"))
			return;
		struct variable *parameter = declare(parser, &seen, "parameter");
		parameter->type = parse_annotation(parser);
		VECTOR_PUSH(parser->arena, function->parameters, parameter);
	} while (parser_list_continues(parser, ")"));
}

static void parse_function(struct parser *parser, bool is_private)
{
	const struct token *name = parser_sees(parser, "string") || parser_sees(parser, "long")
					   ? parser_take(parser)
					   : parser_expect_identifier(parser);
	struct function *function = ARENA_NEW(parser->arena, struct function);
	function->name = name->location.text;
	function->location = &name->location;
	function->is_private = is_private;
	function->type = parse_annotation(parser);
	parse_parameters(parser, function);
	if (parser_accept(parser, ":")) {
		const struct token *priority = parser_peek(parser);
		function->has_priority = true;
		function->priority = parse_number(parser);
		if (function->priority < 1)
			parser_fail(parser, priority, "specified priority must be > 0");
	}
	if (parser_peek(parser)->kind == TOKEN_EMBEDDED) {
		const struct token *code = parser_take(parser);
		parser_require_guru(parser, code, "embedded code");
		function->embedded = code->value;
		function->embedded_location = &code->location;
	} else {
		parser->in_function = true;
		function->body = parse_block(parser);
	}
	VECTOR_PUSH(parser->arena, parser->file->functions, function);
}

static void parse_declaration(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	bool is_private = parser_accept(parser, "private");
	if (parser_accept(parser, "function")) {
		parse_function(parser, is_private);
	} else if (parser_accept(parser, "global") || is_private) {
		do
			parse_global(parser, is_private);
		while (parser_accept(parser, ","));
		parser_accept(parser, ";");
	} else if (parser_accept(parser, "probe")) {
		parse_probe(parser, token);
	} else if (parser_take(parser)->kind == TOKEN_EMBEDDED) {
		parser_require_guru(parser, token, "embedded code");
		struct expression *block = parser_node(parser, token, EXPRESSION_EMBEDDED, NULL);
		block->text = token->value;
		VECTOR_PUSH(parser->arena, parser->file->embedded, block);
	} else {
		parser_fail(parser, token,
			    "expected 'probe', 'global', 'private', 'function', or '%%{'");
	}
}

static void parse_or_skip_declaration(struct parser *parser)
{
	jmp_buf recovery;
	parser->recovery = &recovery;
	parser->depth = 0;
	parser->in_function = parser->has_left_blocks = false;
	if (!setjmp(recovery))
		parse_declaration(parser);
	else
		skip_to_declaration(parser);
	parser->recovery = NULL;
}

struct script_file *parse_file(struct translation *translation, struct diagnostics *diagnostics,
			       const struct source *source)
{
	struct reading reading = reading_start(translation, diagnostics, source);
	struct parser parser = {
		.reading = &reading,
		.arena = reading.arena,
		.file = ARENA_NEW(reading.arena, struct script_file),
	};
	parser.file->source = source;
	parser.tokens = decide_conditionals(&reading, expand_macros(&reading, tokenize(&reading)));
	while (parser_peek(&parser)->kind != TOKEN_END && !reading.abandoned &&
	       diagnostics->errors <= MOST_PARSE_ERRORS)
		parse_or_skip_declaration(&parser);
	return parser.file;
}

void parse_script(struct translation *translation, const struct source *source)
{
	VECTOR_PUSH(translation->arena, translation->scripts,
		    parse_file(translation, translation->diagnostics, source));
}
