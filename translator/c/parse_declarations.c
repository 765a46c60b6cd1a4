/* parse_declarations.c - declarations and initializers. */
#include "translator/c/operators.h"
#include "translator/c/parse.h"

enum {
	LONGEST_INITIALIZED = 1 << 16 /* in elements */
};

struct initializing {
	struct c_parser *parser;
	struct c_symbol *symbol;
	struct c_node *pending; /* a value that was read before its place was known */
};

static void initialize(struct initializing *state, struct debug_member part);

static void add_value(struct initializing *state, struct debug_member part, struct c_node *value)
{
	struct c_parser *parser = state->parser;
	struct c_node *place = c_object(parser, state->symbol, value->location);
	place->type = part.type;
	place->bit_offset = part.bit_offset;
	place->bit_size = part.bit_size;
	c_count_tokens(parser->unit, 1, value->location);
	VECTOR_PUSH(parser->unit->arena, state->symbol->initializer, c_store(parser, place, value));
}

static bool at_designator(const struct c_token *token)
{
	return c_token_is(token, ".") || c_token_is(token, "[");
}

/* Returns false if WHOLE has no part INDEX. */
static bool part_of(struct debug_member whole, uint64_t index, struct debug_member *part)
{
	struct debug_type *type = debug_type_expand(whole.type);
	if (type->kind == DEBUG_ARRAY) {
		*part = (struct debug_member){ .type = type->target,
					       .bit_offset = 8 * index * type->target->size };
		if (index >= (type->is_incomplete ? LONGEST_INITIALIZED : type->element_count))
			return false;
	} else if (index < type->members.count) {
		*part = type->members.items[index];
	} else {
		return false;
	}
	part->bit_offset += whole.bit_offset;
	return true;
}

/* Reads one designator, unless it names something inside an anonymous member.  Returns the first
 * index that it means, and sets *LAST. */
static uint64_t parse_designator(struct c_parser *parser, struct debug_type *type, uint64_t *last)
{
	if (type->kind == DEBUG_ARRAY) {
		c_expect(parser, "[");
		uint64_t first = *last = (uint64_t)c_parse_constant(parser);
		if (c_accept(parser, "..."))
			*last = (uint64_t)c_parse_constant(parser);
		c_expect(parser, "]");
		return first;
	}
	const struct c_token *name = c_peek(parser);
	VECTOR_EACH (member, debug_type_expand(type)->members) {
		struct debug_member inner;
		if (member->name ? !c_token_is(name, member->name)
				 : !c_find_member(member->type, name->text, &inner))
			continue;
		if (member->name)
			parser->token = name + 1;
		return *last = (uint64_t)(member - type->members.items);
	}
	c_fail(parser->unit, name->location, "'%s' has no member '%s'", type->name, name->text);
}

/* Reads values for the parts of WHOLE, and returns how many parts that reached.  Without braces of
 * its own, the list ends once WHOLE is full or another designator comes. */
static uint64_t initialize_parts(struct initializing *state, struct debug_member whole,
				 bool has_braces)
{
	struct c_parser *parser = state->parser;
	struct debug_member part;
	uint64_t count = 0;
	c_descend(parser->unit, parser->token->location);
	for (uint64_t index = 0, last = 0; state->pending || !c_at(parser, "}"); last = index) {
		bool is_designated = !state->pending && at_designator(parser->token);
		if (is_designated)
			index = parse_designator(parser, whole.type, &last);
		const struct c_token *value = parser->token;
		do {
			if (!part_of(whole, index, &part))
				c_fail(parser->unit, value->location,
				       "'%s' has no room for this value", whole.type->name);
			parser->token = value;
			if (is_designated && at_designator(value)) {
				initialize_parts(state, part, false);
				continue;
			}
			if (is_designated)
				c_expect(parser, "=");
			initialize(state, part);
		} while (index++ < last);
		count = MAX(index, count);
		const struct c_token *next = c_peek(parser);
		bool is_full = whole.type->kind == DEBUG_UNION || !part_of(whole, index, &part);
		if ((!has_braces && (is_full || at_designator(next) || c_token_is(next, "}"))) ||
		    !c_accept(parser, ","))
			break;
	}
	parser->unit->depth--;
	return count;
}

static bool is_string_for(struct debug_type *type, const struct c_node *value)
{
	return type->kind == DEBUG_ARRAY && c_target(type)->size == 1 &&
	       c_is_integer(type->target) && c_literal_of(value);
}

static void complete_array(struct initializing *state, struct debug_type *type, uint64_t count)
{
	struct c_symbol *symbol = state->symbol;
	if (type->kind != DEBUG_ARRAY || !type->is_incomplete)
		return;
	if (type != symbol->type)
		c_fail(state->parser->unit, symbol->location,
		       "a flexible array cannot have values");
	symbol->type = c_array(state->parser->unit, type->target, (int64_t)count, symbol->location);
}

static void initialize_braced(struct initializing *state, struct debug_member part)
{
	struct c_parser *parser = state->parser;
	struct debug_type *type = part.type;
	bool is_string = type->kind == DEBUG_ARRAY && c_is_integer(c_target(type)) &&
			 parser->token->kind == C_TOKEN_STRING;
	if (!is_string && (type->kind == DEBUG_ARRAY || c_is_record(type)))
		complete_array(state, type, initialize_parts(state, part, true));
	else if (!c_at(parser, "}"))
		initialize(state, part);
	c_accept(parser, ",");
	c_expect(parser, "}");
}

static void initialize(struct initializing *state, struct debug_member part)
{
	struct c_parser *parser = state->parser;
	struct debug_type *type = debug_type_expand(part.type);
	if (!state->pending && c_accept(parser, "{")) {
		c_descend(parser->unit, parser->token->location);
		initialize_braced(state, part);
		parser->unit->depth--;
		return;
	}
	struct c_node *value = state->pending ? state->pending : c_parse_assignment(parser);
	state->pending = NULL;
	if (is_string_for(type, value)) {
		uint64_t size = value->type->size;
		struct debug_member element;
		for (uint64_t index = 0; index < size && part_of(part, index, &element); index++)
			add_value(state, element,
				  c_number(parser, value->location, c_char(parser->unit),
					   c_literal_of(value)[index]));
		complete_array(state, type, size);
	} else if (type != state->symbol->type &&
		   (type->kind == DEBUG_ARRAY ||
		    (c_is_record(type) && !c_same_type(type, value->type)))) {
		state->pending = value;
		initialize_parts(state, part, false);
	} else {
		add_value(state, part, value);
	}
}

struct c_node *c_parse_initializer(struct c_parser *parser, struct c_symbol *symbol)
{
	initialize(&(struct initializing){ parser, symbol, NULL },
		   (struct debug_member){ .type = symbol->type });
	c_size_of(parser->unit, symbol->type, symbol->location);
	struct c_node *code = c_statement(parser, C_INITIALIZE, symbol->location);
	code->symbol = symbol;
	VECTOR_EACH (assignment, symbol->initializer)
		if ((*assignment)->height >= code->height)
			code->height = (*assignment)->height + 1;
	return code;
}

/* Returns whether it was a definition. */
static bool declare_function(struct c_parser *parser, struct c_declarator declarator)
{
	const struct c_token *name = declarator.name;
	/* A prototype says nothing that a call needs: bodies are read only once all is declared. */
	if (!c_at(parser, "{"))
		return false;
	if (parser->scope->outer || !c_own_type(parser->unit, declarator.type))
		c_fail(parser->unit, name->location,
		       "a function must be defined in a top-level %%{ %%}");
	struct c_symbol *function =
		c_new_symbol(parser->unit, C_FUNCTION, name->text, name->location, declarator.type);
	function->definition = parser->token;
	function->in_prelude = parser->in_prelude;
	c_skip(parser);
	c_declare(parser, function);
	return true;
}

/* An alignment makes another type of the same members. */
static struct debug_type *aligned_type(struct c_unit *unit, struct c_declarator declarator)
{
	if (!declarator.layout.alignment || debug_type_expand(declarator.type)->is_incomplete ||
	    declarator.type->kind == DEBUG_FUNCTION)
		return declarator.type;
	struct c_type *aligned = ARENA_NEW(unit->arena, struct c_type);
	aligned->type = *declarator.type;
	aligned->type.module = &unit->module;
	aligned->alignment = declarator.layout.alignment;
	return &aligned->type;
}

/* Returns the code that initializes a local, or NULL. */
static struct c_node *declare_object(struct c_parser *parser, struct c_specifiers specifiers,
				     struct c_declarator declarator)
{
	struct c_unit *unit = parser->unit;
	const struct c_token *name = declarator.name;
	struct c_symbol *symbol =
		c_new_symbol(unit, C_VARIABLE, name->text, name->location, declarator.type);
	if (specifiers.is_automatic) {
		c_expect(parser, "=");
		struct c_node *value = c_value(parser, c_parse_assignment(parser));
		symbol->type = value->type;
		c_declare(parser, symbol);
		return c_store(parser, c_object(parser, symbol, name->location), value);
	}
	if (specifiers.is_extern && !c_at(parser, "=")) {
		symbol->kind = C_VALUE;
		symbol->node = c_kernel_object(parser, name->text, name->location, symbol->type);
		if (!table_find_name(&unit->file_scope.names, name->text) || parser->in_prelude)
			c_declare(parser, symbol);
		return NULL;
	}
	if (symbol->type->kind == DEBUG_VOID && !c_is_text(unit, symbol->type))
		c_fail(unit, name->location, "a variable cannot be void");
	symbol->is_static = specifiers.is_static || !parser->scope->outer;
	symbol->is_const = declarator.is_const;
	c_declare(parser, symbol);
	struct c_node *code = c_accept(parser, "=") ? c_parse_initializer(parser, symbol) : NULL;
	c_size_of(unit, symbol->type, name->location);
	return symbol->is_static ? NULL : code;
}

struct c_node *c_parse_declaration(struct c_parser *parser)
{
	struct c_node *code = c_statement(parser, C_SEQUENCE, parser->token->location);
	if (c_parse_static_assertion(parser))
		return code;
	struct c_specifiers specifiers = c_parse_specifiers(parser);
	if (c_accept(parser, ";"))
		return code;
	do {
		struct c_declarator declarator = c_parse_declarator(parser, specifiers);
		const struct c_token *name = declarator.name;
		if (!name)
			c_expected(parser, "a name");
		if (specifiers.is_typedef)
			c_declare(parser, c_new_symbol(parser->unit, C_TYPE_NAME, name->text,
						       name->location,
						       aligned_type(parser->unit, declarator)));
		else if (declarator.type->kind != DEBUG_FUNCTION)
			c_append(parser, code, declare_object(parser, specifiers, declarator));
		else if (declare_function(parser, declarator))
			return code;
	} while (c_accept(parser, ","));
	c_expect(parser, ";");
	return code;
}

static void parse_one(void *parser)
{
	c_parse_declaration(parser);
}

/* A declaration ends at a semicolon, or with a function's body. */
static const struct c_token *end_of_declaration(const struct c_token *token)
{
	bool is_body = false;
	for (size_t depth = 0; token->kind != C_TOKEN_END; token++) {
		is_body |= !depth && c_token_is(token, ")") && c_token_is(token + 1, "{");
		depth += c_token_is(token, "{") - (depth && c_token_is(token, "}"));
		if (!depth && c_token_is(token, is_body ? "}" : ";"))
			return token + 1;
	}
	return token;
}

/* What the declaration from FIRST to END may have meant to declare must not be half there. */
static void note_broken(struct c_unit *unit, const struct c_token *first, const struct c_token *end)
{
	struct c_failure *failure = arena_copy(unit->arena, &unit->failure, sizeof(*failure));
	size_t depth = 0;
	bool is_enumeration = false;
	for (const struct c_token *token = first; token < end; token++) {
		bool is_tag = token > first && c_token_is(token + 1, "{");
		bool names_other_tag =
			token > first && !is_tag &&
			(c_token_is(token - 1, "struct") || c_token_is(token - 1, "union"));
		is_enumeration |= !depth && c_token_is(token, "enum");
		depth += c_token_is(token, "{") - (depth && c_token_is(token, "}"));
		if (token->kind != C_TOKEN_NAME || names_other_tag || (depth && !is_enumeration))
			continue;
		if (!table_find_name(&unit->broken_names, token->text))
			*table_insert_name(unit->arena, &unit->broken_names, token->text) = failure;
		const struct c_symbol *symbol =
			table_find_name(&unit->file_scope.names, token->text);
		if (symbol && symbol->kind == C_VARIABLE && symbol->location == token->location)
			*table_insert_name(unit->arena, &unit->file_scope.names, token->text) =
				NULL;
	}
}

void c_parse_top_level(struct c_unit *unit, struct c_tokens tokens)
{
	for (const struct c_token *first = tokens.items; first->kind != C_TOKEN_END;) {
		struct c_parser parser = c_parser_at(unit, first, false);
		if (!c_accept(&parser, ";") && !c_attempt(unit, parse_one, &parser)) {
			parser.token = end_of_declaration(first);
			note_broken(unit, first, parser.token);
		}
		first = parser.token;
	}
}
