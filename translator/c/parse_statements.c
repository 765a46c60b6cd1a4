/* parse_statements.c - statements, as labels and jumps. */
#include "translator/c/operators.h"
#include "translator/c/parse.h"

struct c_labels {
	struct table by_name;
	VECTOR(struct c_label *) all;
	const struct c_token *first, *end; /* of the function */
};

struct c_switch {
	struct c_node *value; /* a temporary */
	struct c_node *tests;
	struct c_label *otherwise;
	struct table values;
};

/* A sequence that is being built. */
struct code {
	struct c_parser *parser;
	struct c_node *node;
};

static struct c_node *parse_statement(struct c_parser *parser);

static struct code start_code(struct c_parser *parser, const struct c_token *first)
{
	return (struct code){ parser, c_statement(parser, C_SEQUENCE, first->location) };
}

static void add(struct code code, struct c_node *node)
{
	c_append(code.parser, code.node, node);
}

static struct c_label *new_label(struct c_parser *parser)
{
	return ARENA_NEW(parser->unit->arena, struct c_label);
}

static void place_label(struct code code, struct c_label *label)
{
	struct c_node *node = c_statement(code.parser, C_LABEL, code.node->location);
	node->label = label;
	label->is_defined = true;
	add(code, node);
}

/* CONDITION is NULL for a jump that is always taken. */
static void jump(struct code code, struct c_label *label, struct c_node *condition, bool if_holds)
{
	struct c_node *node = c_statement(code.parser, C_JUMP, code.node->location);
	node->label = label;
	node->number = if_holds;
	c_append(code.parser, node, condition ? c_scalar(code.parser, condition) : NULL);
	add(code, node);
}

static struct c_label *label_named(struct c_parser *parser, const struct c_token *name)
{
	struct arena *arena = parser->unit->arena;
	void **place = table_insert_name(arena, &parser->labels->by_name, name->text);
	if (!*place) {
		*place = arena_copy(arena, &(struct c_label){ name->location, name->text, false },
				    sizeof(struct c_label));
		VECTOR_PUSH(arena, parser->labels->all, *place);
	}
	return *place;
}

/* Returns the first NAME in the function that NEXT follows, or NULL. */
static const struct c_token *find_pair(const struct c_parser *parser, const char *name,
				       const char *next)
{
	if (!parser->labels)
		return NULL;
	for (const struct c_token *token = parser->labels->first; token < parser->labels->end;
	     token++)
		if (c_token_is(token, name) && c_token_is(token + 1, next))
			return token;
	return NULL;
}

bool c_function_calls(const struct c_parser *parser, const char *name)
{
	return find_pair(parser, name, "(") != NULL;
}

struct c_node *c_jump_if_labelled(struct c_parser *parser, const char *name)
{
	const struct c_token *label = find_pair(parser, name, ":");
	if (!label)
		return NULL;
	struct code code = start_code(parser, label);
	jump(code, label_named(parser, label), NULL, true);
	return code.node;
}

static struct c_node *parse_condition(struct c_parser *parser)
{
	c_expect(parser, "(");
	struct c_node *condition = c_parse_expression(parser);
	c_expect(parser, ")");
	return condition;
}

/* A chain of `else if` is read in a loop, as it may be long. */
static void parse_if(struct code code)
{
	struct c_parser *parser = code.parser;
	struct c_label *end = new_label(parser);
	bool has_else;
	do {
		struct c_label *other = new_label(parser);
		jump(code, other, parse_condition(parser), false);
		add(code, parse_statement(parser));
		has_else = c_accept(parser, "else");
		if (has_else)
			jump(code, end, NULL, true);
		place_label(code, other);
	} while (has_else && c_accept(parser, "if"));
	if (has_else)
		add(code, parse_statement(parser));
	place_label(code, end);
}

static void parse_loop_body(struct code code, struct c_label *end)
{
	struct c_parser *parser = code.parser;
	struct c_label *outer_break = parser->break_label, *outer_continue = parser->continue_label;
	parser->break_label = end;
	parser->continue_label = new_label(parser);
	add(code, parse_statement(parser));
	place_label(code, parser->continue_label);
	parser->break_label = outer_break;
	parser->continue_label = outer_continue;
}

static void parse_while(struct code code)
{
	struct c_label *head = new_label(code.parser), *end = new_label(code.parser);
	place_label(code, head);
	jump(code, end, parse_condition(code.parser), false);
	parse_loop_body(code, end);
	jump(code, head, NULL, true);
	place_label(code, end);
}

static void parse_do(struct code code)
{
	struct c_label *head = new_label(code.parser), *end = new_label(code.parser);
	place_label(code, head);
	parse_loop_body(code, end);
	c_expect(code.parser, "while");
	jump(code, head, parse_condition(code.parser), true);
	c_expect(code.parser, ";");
	place_label(code, end);
}

/* Reads an expression, or nothing, and then END. */
static struct c_node *parse_optional(struct c_parser *parser, const char *end)
{
	struct c_node *node = c_at(parser, end) ? NULL : c_parse_expression(parser);
	c_expect(parser, end);
	return node;
}

static void parse_for(struct code code)
{
	struct c_parser *parser = code.parser;
	struct c_label *head = new_label(parser), *end = new_label(parser);
	c_expect(parser, "(");
	c_open_scope(parser);
	add(code, c_starts_type(parser, parser->token) ? c_parse_declaration(parser)
						       : parse_optional(parser, ";"));
	place_label(code, head);
	struct c_node *condition = parse_optional(parser, ";"), *step = parse_optional(parser, ")");
	if (condition)
		jump(code, end, condition, false);
	parse_loop_body(code, end);
	add(code, step);
	jump(code, head, NULL, true);
	place_label(code, end);
	c_close_scope(parser);
}

static void parse_switch(struct code code)
{
	struct c_parser *parser = code.parser;
	struct c_node *value = c_promote(parser, parse_condition(parser));
	struct c_switch *outer = parser->selection;
	struct c_label *outer_break = parser->break_label, *end = new_label(parser);
	struct c_switch *selection = parser->selection =
		ARENA_NEW(parser->unit->arena, struct c_switch);
	selection->value = c_temporary(parser, value->location, value->type);
	selection->tests = c_statement(parser, C_SEQUENCE, code.node->location);
	parser->break_label = end;
	struct c_node *body = parse_statement(parser);
	parser->selection = outer;
	parser->break_label = outer_break;

	add(code, c_store(parser, selection->value, value));
	add(code, selection->tests);
	jump(code, selection->otherwise ? selection->otherwise : end, NULL, true);
	add(code, body);
	place_label(code, end);
}

static struct c_node *compare_with_case(struct c_parser *parser, enum operation operation,
					int64_t number)
{
	struct c_node *value = parser->selection->value;
	return c_binary(parser, value->location, operation, value,
			c_number(parser, value->location, value->type, number));
}

static void parse_case(struct code code, const struct c_token *keyword)
{
	struct c_parser *parser = code.parser;
	struct c_switch *selection = parser->selection;
	if (!selection || (c_token_is(keyword, "default") && selection->otherwise))
		c_fail(parser->unit, keyword->location, "no switch is waiting for this label");
	struct c_label *label = new_label(parser);
	place_label(code, label);
	if (c_token_is(keyword, "default")) {
		selection->otherwise = label;
		return;
	}
	int64_t low = c_parse_constant(parser);
	void **seen = table_insert(parser->unit->arena, &selection->values, &low, sizeof(low));
	if (*seen)
		c_fail(parser->unit, keyword->location, "duplicate case value");
	*seen = label;
	struct c_node *test = compare_with_case(parser, OPERATOR_EQUAL, low);
	if (c_accept(parser, "..."))
		test = c_binary(
			parser, keyword->location, OPERATOR_AND,
			compare_with_case(parser, OPERATOR_GREATER_EQUAL, low),
			compare_with_case(parser, OPERATOR_LESS_EQUAL, c_parse_constant(parser)));
	jump((struct code){ parser, selection->tests }, label, test, true);
}

/* Returns false if there is none. */
static bool parse_label(struct code code)
{
	struct c_parser *parser = code.parser;
	const struct c_token *name = parser->token;
	if (c_accept(parser, "case") || c_accept(parser, "default")) {
		parse_case(code, name);
	} else if (name->kind == C_TOKEN_NAME && c_token_is(c_peek(parser), ":")) {
		struct c_label *label = label_named(parser, c_take(parser));
		if (label->is_defined)
			c_fail(parser->unit, name->location, "duplicate label");
		place_label(code, label);
	} else {
		return false;
	}
	c_expect(parser, ":");
	return true;
}

static void parse_return(struct code code)
{
	struct c_parser *parser = code.parser;
	struct c_node *value = parse_optional(parser, ";");
	struct c_node *node = c_statement(parser, C_RETURN, code.node->location);
	if (value && !parser->function)
		c_fail(parser->unit, node->location, "write STAP_RETURN(value) to give a result");
	if (value)
		c_append(parser, node, c_convert(parser, value, parser->function->type->target));
	add(code, node);
}

static void parse_jump(struct code code, struct c_label *label)
{
	if (!label)
		c_fail(code.parser->unit, code.node->location, "there is no loop around this");
	jump(code, label, NULL, true);
	c_expect(code.parser, ";");
}

static void parse_goto(struct code code)
{
	parse_jump(code, label_named(code.parser, c_expect_name(code.parser)));
}

static void parse_break(struct code code)
{
	parse_jump(code, code.parser->break_label);
}

static void parse_continue(struct code code)
{
	parse_jump(code, code.parser->continue_label);
}

static void refuse_machine_code(struct code code)
{
	c_fail(code.parser->unit, code.node->location, "BPF cannot run the CPU's own instructions");
}

static struct c_node *parse_unlabelled(struct c_parser *parser)
{
	static const struct {
		const char *keyword;
		void (*parse)(struct code code);
	} rules[] = {
		{ "if", parse_if },
		{ "while", parse_while },
		{ "do", parse_do },
		{ "for", parse_for },
		{ "switch", parse_switch },
		{ "return", parse_return },
		{ "goto", parse_goto },
		{ "break", parse_break },
		{ "continue", parse_continue },
		{ "asm", refuse_machine_code },
		{ "__asm__", refuse_machine_code },
	};
	const struct c_token *first = parser->token;
	for (size_t index = 0; index < ARRAY_LENGTH(rules); index++)
		if (c_accept(parser, rules[index].keyword)) {
			struct code code = start_code(parser, first);
			rules[index].parse(code);
			return code.node;
		}
	if (c_at(parser, "{"))
		return c_parse_block(parser, false);
	if (c_at(parser, "_Static_assert") || c_starts_type(parser, first))
		return c_parse_declaration(parser);
	return parse_optional(parser, ";");
}

/* Returns NULL for an empty one.  An expression keeps its type, for a statement expression. */
static struct c_node *parse_statement(struct c_parser *parser)
{
	struct code code = start_code(parser, parser->token);
	c_descend(parser->unit, code.node->location);
	while (parse_label(code))
		continue;
	bool ends = code.node->operands.count &&
		    (c_at(parser, "}") || parser->token->kind == C_TOKEN_END);
	struct c_node *node = ends ? NULL : parse_unlabelled(parser);
	parser->unit->depth--;
	if (!code.node->operands.count)
		return node;
	if (node && node->type->kind != DEBUG_VOID) {
		node = c_value(parser, node);
		code.node->type = node->type;
	}
	add(code, node);
	return code.node;
}

struct c_node *c_parse_block(struct c_parser *parser, bool gives_value)
{
	struct code code = start_code(parser, parser->token);
	if (!parser->labels)
		c_fail(parser->unit, code.node->location, "statements must be in a function");
	c_expect(parser, "{");
	c_open_scope(parser);
	while (!c_accept(parser, "}")) {
		if (parser->token->kind == C_TOKEN_END)
			c_expected(parser, "'}'");
		struct c_node *node = parse_statement(parser);
		if (gives_value && node && c_at(parser, "}")) {
			node = c_is_text(parser->unit, node->type) ? node : c_value(parser, node);
			code.node->type = node->type;
		}
		add(code, node);
	}
	c_close_scope(parser);
	return code.node;
}

static void start_labels(struct c_parser *parser, const struct c_token *end)
{
	parser->labels = ARENA_NEW(parser->unit->arena, struct c_labels);
	parser->labels->first = parser->token;
	parser->labels->end = end;
}

static void check_labels(const struct c_parser *parser)
{
	VECTOR_EACH (label, parser->labels->all)
		if (!(*label)->is_defined)
			c_fail(parser->unit, (*label)->location, "there is no label '%s'",
			       (*label)->name);
}

struct c_node *c_parse_embedded_code(struct c_parser *parser, bool is_expression)
{
	const struct c_token *end = parser->token;
	while (end->kind != C_TOKEN_END)
		end++;
	start_labels(parser, end);
	c_open_scope(parser);
	struct code code = start_code(parser, parser->token);
	if (is_expression) {
		code.node = c_parse_expression(parser);
		if (parser->token != end)
			c_expected(parser, "the end of the expression");
	}
	while (parser->token != end)
		add(code, parse_statement(parser));
	/* SystemTap ends each function with this label. */
	struct c_label *out = table_find_name(&parser->labels->by_name, "out");
	if (out && !out->is_defined && !is_expression)
		place_label(code, out);
	check_labels(parser);
	return code.node;
}

struct body_parsing {
	struct c_unit *unit;
	struct c_symbol *function;
};

static void parse_body(void *data)
{
	const struct body_parsing *parsing = data;
	struct c_symbol *function = parsing->function;
	struct c_parser parser =
		c_parser_at(parsing->unit, function->definition, function->in_prelude);
	struct c_parser ahead = parser;
	c_skip(&ahead);
	start_labels(&parser, ahead.token);
	parser.function = function;
	c_open_scope(&parser);
	VECTOR_EACH (parameter, c_own_type(parser.unit, function->type)->parameters) {
		c_size_of(parser.unit, (*parameter)->type, (*parameter)->location);
		if ((*parameter)->name)
			c_declare(&parser, *parameter);
	}
	c_size_of(parser.unit, function->type->target, function->location);
	struct c_node *body = c_parse_block(&parser, false);
	check_labels(&parser);
	function->node = body;
}

void c_parse_function_body(struct c_unit *unit, struct c_symbol *function,
			   const struct location *use)
{
	if (function->node)
		return;
	if (function->is_being_parsed)
		c_raise(unit, (struct c_failure){
				      use,
				      arena_printf(unit->arena, "C function '%s' calls itself",
						   function->name),
				      "only functions in the script language may recurse" });
	function->is_being_parsed = true;
	bool is_parsed = c_attempt(unit, parse_body, &(struct body_parsing){ unit, function });
	function->is_being_parsed = false;
	if (is_parsed)
		return;
	if (function->in_prelude)
		c_fail(unit, use, "%s, in '%s'", unit->failure.message, function->name);
	c_raise(unit, unit->failure);
}
