/* parse_types.c - specifiers, declarators, structures and enumerations. */
#include "common/base/text.h"
#include "translator/c/operators.h"
#include "translator/c/parse.h"

#include <stdlib.h>

enum word {
	WORD_NONE,
	WORD_STATEMENT,
	/* These start a declaration. */
	WORD_IGNORED,
	WORD_ATTRIBUTE,
	WORD_ALIGNAS,
	WORD_TYPEDEF,
	WORD_STATIC,
	WORD_EXTERN,
	WORD_CONST,
	WORD_SIGNED,
	WORD_UNSIGNED,
	WORD_COMPLEX,
	WORD_INT,
	WORD_LONG,
	WORD_SIZED_INTEGER,
	WORD_FLOAT,
	WORD_VOID,
	WORD_BOOL,
	WORD_AUTOMATIC,
	WORD_TYPEOF,
	WORD_TAG,
};

struct keyword {
	const char *name;
	enum word word;
	unsigned size;
};

/* Sorted. */
static const struct keyword keywords[] = {
	/* clang-format off */
	{ "_Alignas", WORD_ALIGNAS, 0 }, { "_Alignof", WORD_STATEMENT, 0 },
	{ "_Atomic", WORD_IGNORED, 0 }, { "_Bool", WORD_BOOL, 0 }, { "_Complex", WORD_COMPLEX, 0 },
	{ "_Float128", WORD_FLOAT, 16 }, { "_Float16", WORD_FLOAT, 2 }, { "_Float32", WORD_FLOAT, 4 },
	{ "_Float32x", WORD_FLOAT, 8 }, { "_Float64", WORD_FLOAT, 8 },
	{ "_Float64x", WORD_FLOAT, 16 }, { "_Noreturn", WORD_IGNORED, 0 },
	{ "_Thread_local", WORD_IGNORED, 0 }, { "__alignof", WORD_STATEMENT, 0 },
	{ "__alignof__", WORD_STATEMENT, 0 }, { "__attribute", WORD_ATTRIBUTE, 0 },
	{ "__attribute__", WORD_ATTRIBUTE, 0 }, { "__auto_type", WORD_AUTOMATIC, 0 },
	{ "__const", WORD_CONST, 0 }, { "__extension__", WORD_IGNORED, 0 },
	{ "__float128", WORD_FLOAT, 16 }, { "__inline", WORD_IGNORED, 0 },
	{ "__inline__", WORD_IGNORED, 0 }, { "__int128", WORD_SIZED_INTEGER, 16 },
	{ "__restrict", WORD_IGNORED, 0 }, { "__restrict__", WORD_IGNORED, 0 },
	{ "__signed", WORD_SIGNED, 0 }, { "__signed__", WORD_SIGNED, 0 },
	{ "__thread", WORD_IGNORED, 0 }, { "__typeof", WORD_TYPEOF, 0 },
	{ "__typeof__", WORD_TYPEOF, 0 }, { "__volatile", WORD_IGNORED, 0 },
	{ "__volatile__", WORD_IGNORED, 0 }, { "auto", WORD_IGNORED, 0 },
	{ "break", WORD_STATEMENT, 0 }, { "case", WORD_STATEMENT, 0 },
	{ "char", WORD_SIZED_INTEGER, 1 }, { "const", WORD_CONST, 0 },
	{ "continue", WORD_STATEMENT, 0 }, { "default", WORD_STATEMENT, 0 },
	{ "do", WORD_STATEMENT, 0 }, { "double", WORD_FLOAT, 8 }, { "else", WORD_STATEMENT, 0 },
	{ "enum", WORD_TAG, 0 }, { "extern", WORD_EXTERN, 0 }, { "float", WORD_FLOAT, 4 },
	{ "for", WORD_STATEMENT, 0 }, { "goto", WORD_STATEMENT, 0 }, { "if", WORD_STATEMENT, 0 },
	{ "inline", WORD_IGNORED, 0 }, { "int", WORD_INT, 0 }, { "long", WORD_LONG, 0 },
	{ "register", WORD_IGNORED, 0 }, { "restrict", WORD_IGNORED, 0 },
	{ "return", WORD_STATEMENT, 0 }, { "short", WORD_SIZED_INTEGER, 2 },
	{ "signed", WORD_SIGNED, 0 }, { "sizeof", WORD_STATEMENT, 0 }, { "static", WORD_STATIC, 0 },
	{ "struct", WORD_TAG, 0 }, { "switch", WORD_STATEMENT, 0 }, { "typedef", WORD_TYPEDEF, 0 },
	{ "typeof", WORD_TYPEOF, 0 }, { "union", WORD_TAG, 0 }, { "unsigned", WORD_UNSIGNED, 0 },
	{ "void", WORD_VOID, 0 }, { "volatile", WORD_IGNORED, 0 }, { "while", WORD_STATEMENT, 0 },
	/* clang-format on */
};

static int compare_keyword(const void *name, const void *keyword)
{
	return strcmp(name, ((const struct keyword *)keyword)->name);
}

static struct keyword keyword_named(const char *name)
{
	const struct keyword *found =
		bsearch(name, keywords, ARRAY_LENGTH(keywords), sizeof(*keywords), compare_keyword);
	return found ? *found : (struct keyword){ name, WORD_NONE, 0 };
}

bool c_is_keyword(const char *name)
{
	return keyword_named(name).word != WORD_NONE;
}

bool c_starts_type(struct c_parser *parser, const struct c_token *token)
{
	while (c_token_is(token, "__extension__"))
		token++;
	enum word word = keyword_named(token->text).word;
	return word == WORD_NONE ? c_find_type_name(parser, token) != NULL : word != WORD_STATEMENT;
}

static bool is_attribute(const struct c_token *token, const char *name)
{
	size_t length = strlen(name);
	return c_token_is(token, name) ||
	       (starts_with(token->text, "__") && strncmp(token->text + 2, name, length) == 0 &&
		strcmp(token->text + 2 + length, "__") == 0);
}

static void raise_alignment(struct c_parser *parser, struct c_layout *layout, int64_t alignment)
{
	if (alignment < 0 || alignment > 1 << 28 || (alignment & (alignment - 1)))
		c_fail(parser->unit, parser->token->location, "an alignment must be a power of 2");
	if ((uint64_t)alignment > layout->alignment)
		layout->alignment = (uint64_t)alignment;
}

static struct debug_type *with_mode(struct c_parser *parser, struct debug_type *type)
{
	static const char *const modes[] = { "QI", "HI", "SI", "DI", "TI" };
	const struct c_token *mode = c_expect_name(parser);
	uint64_t size = is_attribute(mode, "byte") ? 1 : 8;
	for (size_t index = 0; index < ARRAY_LENGTH(modes); index++)
		if (is_attribute(mode, modes[index]))
			size = UINT64_C(1) << index;
	return c_is_integer(type) ? c_integer(parser->unit, size, type->is_signed) : type;
}

static struct debug_type *as_vector(struct c_parser *parser, struct debug_type *element)
{
	struct c_layout layout = { 0 };
	raise_alignment(parser, &layout, c_parse_constant(parser));
	const struct location *location = parser->token->location;
	uint64_t size = c_size_of(parser->unit, element, location);
	struct debug_type *vector = c_array(
		parser->unit, element, size ? (int64_t)(layout.alignment / size) : 0, location);
	c_own_type(parser->unit, vector)->alignment = layout.alignment ? layout.alignment : 1;
	return vector;
}

/* TYPE is NULL where an attribute cannot change one. */
static void parse_attribute(struct c_parser *parser, struct c_layout *layout,
			    struct debug_type **type)
{
	const struct c_token *name = c_expect_name(parser);
	bool aligns = is_attribute(name, "aligned");
	layout->is_packed |= is_attribute(name, "packed");
	if (!c_at(parser, "(")) {
		raise_alignment(parser, layout, aligns ? 16 : 0);
	} else if (aligns ||
		   (type && (is_attribute(name, "mode") || is_attribute(name, "vector_size")))) {
		c_take(parser);
		if (aligns)
			raise_alignment(parser, layout, c_parse_constant(parser));
		else
			*type = (is_attribute(name, "mode") ? with_mode : as_vector)(parser, *type);
		c_expect(parser, ")");
	} else {
		c_skip(parser);
	}
}

static void parse_attributes(struct c_parser *parser, struct c_layout *layout,
			     struct debug_type **type)
{
	while (keyword_named(parser->token->text).word == WORD_ATTRIBUTE) {
		c_take(parser);
		c_expect(parser, "(");
		c_expect(parser, "(");
		while (!c_accept(parser, ")"))
			if (!c_accept(parser, ","))
				parse_attribute(parser, layout, type);
		c_expect(parser, ")");
	}
}

bool c_parse_static_assertion(struct c_parser *parser)
{
	const struct c_token *first = parser->token;
	if (!c_accept(parser, "_Static_assert"))
		return false;
	c_expect(parser, "(");
	if (!c_parse_constant(parser))
		c_fail(parser->unit, first->location, "the static assertion fails");
	while (!c_accept(parser, ")"))
		c_skip(parser);
	c_expect(parser, ";");
	return true;
}

static struct c_field parse_field(struct c_parser *parser, struct c_specifiers specifiers)
{
	struct c_field field = { .location = parser->token->location, .width = -1 };
	struct c_declarator declarator = c_parse_declarator(parser, specifiers);
	field.name = declarator.name ? declarator.name->text : NULL;
	field.type = declarator.type;
	field.layout = declarator.layout;
	if (c_accept(parser, ":")) {
		field.width = c_parse_constant(parser);
		if (!c_is_integer(field.type) || (uint64_t)field.width > 8 * field.type->size ||
		    (field.name && !field.width))
			c_fail(parser->unit, field.location, "the bit-field's type cannot hold it");
		parse_attributes(parser, &field.layout, NULL);
	}
	return field;
}

static void parse_members(struct c_parser *parser, struct c_type *record, struct c_layout layout)
{
	VECTOR(struct c_field) fields = { 0 };
	while (!c_at(parser, "}")) {
		if (c_accept(parser, ";") || c_parse_static_assertion(parser))
			continue;
		struct c_specifiers specifiers = c_parse_specifiers(parser);
		do {
			struct c_field field = parse_field(parser, specifiers);
			if (field.name || field.width >= 0 || strstr(field.type->name, " {...}"))
				VECTOR_PUSH(parser->unit->arena, fields, field);
		} while (c_accept(parser, ","));
		if (!c_at(parser, "}"))
			c_expect(parser, ";");
	}
	const struct c_token *end = c_take(parser);
	parse_attributes(parser, &layout, NULL);
	if (!record->type.is_incomplete)
		c_fail(parser->unit, end->location, "'%s' is defined inside itself",
		       record->type.name);
	c_lay_out(parser->unit, record, fields.items, fields.count, layout, end->packing);
}

static void parse_enumerators(struct c_parser *parser, struct c_type *enumeration,
			      struct c_layout layout)
{
	int64_t least = 0, most = 0;
	bool is_huge = false;
	for (int64_t value = 0; !c_at(parser, "}"); value = (int64_t)((uint64_t)value + 1)) {
		const struct c_token *name = c_expect_name(parser);
		parse_attributes(parser, &(struct c_layout){ 0 }, NULL);
		struct c_symbol *symbol =
			c_new_symbol(parser->unit, C_VALUE, name->text, name->location, NULL);
		if (c_accept(parser, "=")) {
			const struct c_node *given = c_parse_assignment(parser);
			value = c_constant_of(parser, given);
			is_huge |= value < 0 && !given->type->is_signed;
		}
		symbol->node = c_enumerator(parser, name->location, value);
		c_declare(parser, symbol);
		least = MIN(value, least);
		most = MAX(value, most);
		if (!c_accept(parser, ","))
			break;
	}
	c_expect(parser, "}");
	parse_attributes(parser, &layout, NULL);
	bool is_signed = least < 0 && !is_huge;
	unsigned bits = layout.is_packed ? 8 : 32;
	while (c_extend(least, bits, is_signed) != least || c_extend(most, bits, is_signed) != most)
		bits *= 2;
	enumeration->alignment = enumeration->type.size = bits / 8;
	enumeration->type.is_signed = is_signed;
	enumeration->type.is_incomplete = false;
}

static struct debug_type *declare_tag(struct c_parser *parser, struct c_scope *scope,
				      enum debug_kind kind, const char *name)
{
	void **place = table_insert_name(parser->unit->arena, &scope->tags, name);
	const struct debug_type *earlier = *place;
	if (!earlier || !earlier->is_incomplete)
		*place = c_incomplete(parser->unit, kind, name);
	return *place;
}

static struct debug_type *parse_tagged(struct c_parser *parser, const struct c_token *keyword)
{
	struct c_unit *unit = parser->unit;
	enum debug_kind kind = c_token_is(keyword, "enum")    ? DEBUG_ENUM
			       : c_token_is(keyword, "union") ? DEBUG_UNION
							      : DEBUG_STRUCT;
	struct c_layout layout = { 0 };
	parse_attributes(parser, &layout, NULL);
	const char *tag = c_at(parser, "{") ? "{...}" : c_expect_name(parser)->text;
	const char *name = arena_printf(unit->arena, "%s %s", keyword->text, tag);
	if (!c_accept(parser, "{")) {
		struct debug_type *known = c_find_tag(parser, name);
		if (known)
			return known;
		return declare_tag(parser, parser->in_prelude ? parser->scope : &unit->file_scope,
				   kind, name);
	}
	struct debug_type *type = *tag == '{' ? c_incomplete(unit, kind, name)
					      : declare_tag(parser, parser->scope, kind, name);
	type->expand = NULL;
	(kind == DEBUG_ENUM ? parse_enumerators : parse_members)(parser, c_own_type(unit, type),
								 layout);
	return type;
}

/* What stands between the parentheses of typeof or _Alignas: a type, or else *VALUE. */
static struct debug_type *parse_type_or_value(struct c_parser *parser, struct c_node **value)
{
	c_expect(parser, "(");
	parser->unevaluated++;
	*value = c_starts_type(parser, parser->token) ? NULL : c_parse_expression(parser);
	struct debug_type *type = *value ? (*value)->type : c_parse_type_name(parser);
	parser->unevaluated--;
	c_expect(parser, ")");
	return type;
}

/* The words of an arithmetic type, in any order. */
struct arithmetic {
	bool is_given, is_signed, is_unsigned, is_long, is_complex, is_float;
	unsigned size;
};

static struct debug_type *arithmetic_type(struct c_unit *unit, struct arithmetic words)
{
	if (words.is_float || words.is_complex) {
		uint64_t size = words.is_long ? 16 : words.size ? words.size : 8;
		const char *name = size == 4 ? "float" : size == 8 ? "double" : "long double";
		struct c_type *type = c_new_type(unit, DEBUG_FLOAT, name, size);
		type->type.size <<= words.is_complex;
		return &type->type;
	}
	if (words.size == 1 && !words.is_signed && !words.is_unsigned)
		return c_char(unit);
	return c_integer(unit, words.size ? words.size : words.is_long ? 8 : 4, !words.is_unsigned);
}

static void parse_specifier(struct c_parser *parser, struct keyword keyword,
			    struct c_specifiers *specifiers, struct arithmetic *words)
{
	if (keyword.word == WORD_ATTRIBUTE) {
		parse_attributes(parser, &specifiers->layout, NULL);
		return;
	}
	const struct c_token *token = c_take(parser);
	struct c_node *value;
	specifiers->is_typedef |= keyword.word == WORD_TYPEDEF;
	specifiers->is_static |= keyword.word == WORD_STATIC;
	specifiers->is_extern |= keyword.word == WORD_EXTERN;
	specifiers->is_const |= keyword.word == WORD_CONST;
	specifiers->is_automatic |= keyword.word == WORD_AUTOMATIC;
	words->is_given |= keyword.word >= WORD_SIGNED && keyword.word <= WORD_FLOAT;
	words->is_signed |= keyword.word == WORD_SIGNED;
	words->is_unsigned |= keyword.word == WORD_UNSIGNED;
	words->is_long |= keyword.word == WORD_LONG;
	words->is_complex |= keyword.word == WORD_COMPLEX;
	words->is_float |= keyword.word == WORD_FLOAT;
	words->size = keyword.size ? keyword.size : words->size;
	if (keyword.word == WORD_VOID || keyword.word == WORD_AUTOMATIC) {
		specifiers->type = c_void(parser->unit);
	} else if (keyword.word == WORD_BOOL) {
		specifiers->type = c_boolean(parser->unit);
	} else if (keyword.word == WORD_TAG) {
		specifiers->type = parse_tagged(parser, token);
	} else if (keyword.word == WORD_TYPEOF ||
		   (c_token_is(token, "_Atomic") && c_at(parser, "("))) {
		specifiers->type = parse_type_or_value(parser, &value);
	} else if (keyword.word == WORD_ALIGNAS) {
		struct debug_type *type = parse_type_or_value(parser, &value);
		raise_alignment(
			parser, &specifiers->layout,
			value ? c_constant_of(parser, value)
			      : (int64_t)c_alignment_of(parser->unit, type, token->location));
	}
}

struct c_specifiers c_parse_specifiers(struct c_parser *parser)
{
	struct c_unit *unit = parser->unit;
	struct c_specifiers specifiers = { 0 };
	struct arithmetic words = { 0 };
	c_descend(unit, parser->token->location);
	for (;;) {
		struct keyword keyword = keyword_named(parser->token->text);
		if (keyword.word > WORD_STATEMENT) {
			parse_specifier(parser, keyword, &specifiers, &words);
			continue;
		}
		if (specifiers.type || words.is_given)
			break;
		specifiers.type = c_find_type_name(parser, parser->token);
		if (!specifiers.type) {
			c_blame_declaration(unit, parser->token->text);
			c_expected(parser, "a type");
		}
		c_take(parser);
	}
	unit->depth--;
	if (!specifiers.type)
		specifiers.type = arithmetic_type(unit, words);
	return specifiers;
}

static struct debug_type *parse_parameters(struct c_parser *parser, struct debug_type *result)
{
	struct c_unit *unit = parser->unit;
	struct c_type *function = c_new_type(
		unit, DEBUG_FUNCTION, arena_printf(unit->arena, "%.200s()", result->name), 0);
	function->type.target = result;
	if (c_at(parser, "void") && c_token_is(c_peek(parser), ")"))
		c_take(parser);
	c_open_scope(parser);
	while (!c_at(parser, ")") && !(function->is_variadic = c_accept(parser, "..."))) {
		const struct location *location = parser->token->location;
		parser->in_parameters++;
		struct c_declarator declarator =
			c_parse_declarator(parser, c_parse_specifiers(parser));
		parser->in_parameters--;
		struct debug_type *type = declarator.type;
		if (type->kind == DEBUG_ARRAY || type->kind == DEBUG_FUNCTION)
			type = c_pointer(unit, type->kind == DEBUG_ARRAY ? c_target(type) : type);
		VECTOR_PUSH(unit->arena, function->parameters,
			    c_new_symbol(unit, C_VARIABLE,
					 declarator.name ? declarator.name->text : NULL, location,
					 type));
		if (!c_accept(parser, ","))
			break;
	}
	c_close_scope(parser);
	c_expect(parser, ")");
	return &function->type;
}

static int64_t parse_length(struct c_parser *parser)
{
	/* A parameter's first length means nothing, and may name another parameter. */
	if (parser->in_parameters && !c_token_is(parser->token - 1, "]") &&
	    !c_token_is(parser->token - 1, ")")) {
		c_skip(parser);
		return -1;
	}
	const struct c_token *open = c_take(parser);
	if (c_accept(parser, "]"))
		return -1;
	int64_t length = c_parse_constant(parser);
	if (length < 0)
		c_fail(parser->unit, open->location, "the array's length is negative");
	c_expect(parser, "]");
	return length;
}

static struct debug_type *parse_suffixes(struct c_parser *parser, struct debug_type *type)
{
	const struct location *location = parser->token->location;
	c_descend(parser->unit, location);
	if (c_accept(parser, "(")) {
		type = parse_parameters(parser, type);
	} else if (c_at(parser, "[")) {
		int64_t length = parse_length(parser);
		type = c_array(parser->unit, parse_suffixes(parser, type), length, location);
	}
	parser->unit->depth--;
	return type;
}

static bool starts_inner_declarator(struct c_parser *parser)
{
	const struct c_token *next = c_peek(parser);
	return c_at(parser, "(") && !c_token_is(next, ")") &&
	       (keyword_named(next->text).word == WORD_ATTRIBUTE || !c_starts_type(parser, next));
}

static void parse_derivations(struct c_parser *parser, struct c_declarator *declarator)
{
	c_descend(parser->unit, parser->token->location);
	for (enum word word;;) {
		parse_attributes(parser, &declarator->layout, NULL);
		word = keyword_named(parser->token->text).word;
		if (c_at(parser, "*"))
			declarator->type = c_pointer(parser->unit, declarator->type);
		else if (word != WORD_CONST && word != WORD_IGNORED)
			break;
		declarator->is_const = word == WORD_CONST || (declarator->is_const && word);
		c_take(parser);
	}
	if (starts_inner_declarator(parser)) {
		/* What follows the parentheses applies first. */
		const struct c_token *inner = c_peek(parser);
		c_skip(parser);
		declarator->type = parse_suffixes(parser, declarator->type);
		const struct c_token *end = parser->token;
		parser->token = inner;
		parse_derivations(parser, declarator);
		c_expect(parser, ")");
		parser->token = end;
	} else {
		if (parser->token->kind == C_TOKEN_NAME && !c_is_keyword(parser->token->text))
			declarator->name = c_take(parser);
		declarator->type = parse_suffixes(parser, declarator->type);
	}
	parser->unit->depth--;
}

struct c_declarator c_parse_declarator(struct c_parser *parser, struct c_specifiers specifiers)
{
	struct c_declarator declarator = { NULL, specifiers.type, specifiers.layout,
					   specifiers.is_const };
	parse_derivations(parser, &declarator);
	if (!parser->unit->is_embedded &&
	    (c_accept(parser, "__asm__") || c_accept(parser, "__asm") || c_accept(parser, "asm")))
		c_skip(parser);
	parse_attributes(parser, &declarator.layout, &declarator.type);
	return declarator;
}

struct debug_type *c_parse_type_name(struct c_parser *parser)
{
	unsigned in_parameters = parser->in_parameters;
	parser->in_parameters = 0;
	struct c_declarator declarator = c_parse_declarator(parser, c_parse_specifiers(parser));
	parser->in_parameters = in_parameters;
	if (declarator.name)
		c_fail(parser->unit, declarator.name->location, "expected the end of the type");
	return declarator.type;
}
