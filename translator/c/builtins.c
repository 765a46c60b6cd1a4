/* builtins.c - the operations that the prelude is built on, and those of GNU C that take no values.
 * tapsets/c/script.h says what each does. */
#include "translator/c/embedding.h"
#include "translator/c/formats.h"
#include "translator/c/operators.h"
#include "translator/c/parse.h"

struct builtin_call {
	struct c_parser *parser;
	const struct c_token *name;
	const struct location *location;
};

static struct c_nodes parse_arguments(struct builtin_call call, size_t least, size_t most)
{
	struct c_nodes arguments = c_parse_arguments(call.parser);
	if (arguments.count < least || arguments.count > most)
		c_fail(call.parser->unit, call.location, "wrong number of arguments");
	return arguments;
}

static const char *literal(struct builtin_call call, const struct c_node *argument)
{
	if (!c_literal_of(argument))
		c_fail(call.parser->unit, argument->location, "expected a string literal");
	return c_literal_of(argument);
}

static struct c_node *truth(struct builtin_call call, bool holds)
{
	return c_number(call.parser, call.location, c_int(call.parser->unit), holds);
}

static struct c_node *parse_script_call(struct builtin_call call)
{
	struct c_parser *parser = call.parser;
	struct c_unit *unit = parser->unit;
	struct debug_type *type = c_parse_type_name(parser);
	c_expect(parser, ",");
	struct c_nodes arguments = parse_arguments(call, 1, SIZE_MAX);
	if (!parser->in_prelude)
		c_fail(unit, call.location, "only the prelude calls the script language");
	struct c_node *node = c_node(parser, C_SCRIPT, call.name->location,
				     type->kind == DEBUG_VOID ? type : c_long(unit), NULL);
	node->text = literal(call, arguments.items[0]);
	for (size_t index = 1; index < arguments.count; index++) {
		struct c_node *argument = arguments.items[index];
		bool is_text = c_literal_of(argument) || c_is_text(unit, argument->type);
		c_append(parser, node,
			 c_cast(parser, argument, is_text ? c_text(unit) : c_long(unit)));
	}
	return type->kind == DEBUG_VOID ? node : c_cast(parser, node, type);
}

static struct c_node *parse_copy(struct builtin_call call)
{
	struct c_parser *parser = call.parser;
	struct c_node **arguments = parse_arguments(call, 4, 4).items;
	bool is_text = c_is_text(parser->unit, arguments[1]->type);
	struct c_node *copy = c_node(parser, C_COPY, call.location, c_long(parser->unit),
				     c_scalar(parser, arguments[0]),
				     is_text ? arguments[1] : c_scalar(parser, arguments[1]),
				     c_cast(parser, arguments[2], c_long(parser->unit)), NULL);
	copy->number = c_constant_of(parser, arguments[3]);
	if (!parser->in_prelude)
		c_fail(parser->unit, call.location, "only the prelude copies like this");
	return copy;
}

static struct c_node *parse_format(struct builtin_call call)
{
	struct c_node *node = c_format(call.parser, parse_arguments(call, 1, SIZE_MAX),
				       strstr(call.name->text, "kernel"));
	if (c_token_is(call.name, "__print"))
		node->type = c_void(call.parser->unit);
	return node;
}

struct alternative {
	struct c_parser parser;
	struct c_node *node;
};

static void parse_alternative(void *data)
{
	struct alternative *alternative = data;
	alternative->node = c_parse_assignment(&alternative->parser);
}

static struct c_node *parse_either(struct builtin_call call)
{
	struct c_parser *parser = call.parser;
	struct alternative chosen = { .node = NULL };
	do {
		chosen.parser = *parser;
		if (!chosen.node)
			c_attempt(parser->unit, parse_alternative, &chosen);
		while (!c_at(parser, ",") && !c_at(parser, ")"))
			c_skip(parser);
	} while (c_accept(parser, ","));
	c_expect(parser, ")");
	if (!chosen.node)
		c_raise(parser->unit, parser->unit->failure);
	return chosen.node;
}

static struct c_node *parse_checked(struct builtin_call call)
{
	struct c_parser *parser = call.parser;
	struct c_node *place = parse_arguments(call, 1, 1).items[0];
	struct c_node *jump = c_jump_if_labelled(parser, "deref_fault");
	if (!jump || place->kind != C_MEMORY || !c_is_scalar(place->type))
		return place;
	struct c_node *recovery = c_statement(parser, C_SEQUENCE, call.location);
	c_append(parser, recovery,
		 c_note_error(parser, call.location, "read fault [man error::fault]"));
	c_append(parser, recovery, jump);
	return c_node(parser, C_CHECKED, call.location, place->type, place, recovery, NULL);
}

static struct c_node *parse_release(struct builtin_call call)
{
	struct c_parser *parser = call.parser;
	const struct c_token *name = c_expect_name(parser);
	bool is_taken = false;
	while (c_accept(parser, ","))
		is_taken |= c_function_calls(parser, c_expect_name(parser)->text);
	c_expect(parser, ")");
	if (!is_taken)
		c_fail(parser->unit, call.location, "BPF cannot call '%s'", name->text);
	return truth(call, true);
}

static struct c_node *parse_result(struct builtin_call call)
{
	struct c_nodes arguments = parse_arguments(call, 0, 1);
	return arguments.count ? c_set_result(call.parser, arguments.items[0]) : truth(call, false);
}

static struct c_node *parse_constant_test(struct builtin_call call)
{
	call.parser->unevaluated++;
	bool is_constant = parse_arguments(call, 1, 1).items[0]->kind == C_NUMBER;
	call.parser->unevaluated--;
	return truth(call, is_constant);
}

static struct c_node *parse_choice(struct builtin_call call)
{
	struct c_node **arguments = parse_arguments(call, 3, 3).items;
	return arguments[c_constant_of(call.parser, arguments[0]) ? 1 : 2];
}

static struct c_node *parse_type_test(struct builtin_call call)
{
	struct debug_type *first = c_parse_type_name(call.parser);
	c_expect(call.parser, ",");
	struct debug_type *second = c_parse_type_name(call.parser);
	c_expect(call.parser, ")");
	return truth(call, c_same_type(first, second));
}

struct c_node *c_parse_builtin(struct c_parser *parser, const struct c_token *name)
{
	static const struct {
		const char *name;
		struct c_node *(*parse)(struct builtin_call call);
	} builtins[] = {
		{ "__script", parse_script_call },
		{ "__copy", parse_copy },
		{ "__print", parse_format },
		{ "__format", parse_format },
		{ "__kernel_format", parse_format },
		{ "__either", parse_either },
		{ "__checked", parse_checked },
		{ "__set_result", parse_result },
		{ "__release", parse_release },
		{ "__builtin_constant_p", parse_constant_test },
		{ "__builtin_choose_expr", parse_choice },
		{ "__builtin_types_compatible_p", parse_type_test },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(builtins); index++)
		if (c_token_is(name, builtins[index].name) && c_accept(parser, "("))
			return builtins[index].parse(
				(struct builtin_call){ parser, name, name->location });
	if (!c_token_is(name, "__func__") && !c_token_is(name, "__FUNCTION__"))
		return NULL;
	const char *function = parser->function    ? parser->function->name
			       : parser->embedding ? parser->embedding->function->name
						   : "";
	return c_string(parser, name->location, function, strlen(function));
}
