/* The print family and the @operators: they look like calls, but each has a syntax of its own. */
#include "common/base/text.h"
#include "common/module/format.h"
#include "translator/syntax/library.h"
#include "translator/syntax/parser.h"

#include <ctype.h>

enum {
	LOG_BUCKETS = 128
};

static bool sees_histogram(const struct parser *parser)
{
	return parser_sees(parser, "@hist_log") || parser_sees(parser, "@hist_linear");
}

static void parse_linear_shape(struct parser *parser, struct histogram_shape *shape)
{
	int64_t *const parameters[] = { &shape->low, &shape->high, &shape->step };
	for (size_t index = 0; index < ARRAY_LENGTH(parameters); index++) {
		parser_expect(parser, ",");
		*parameters[index] = parse_number(parser);
	}
	/* Elaboration refuses a shape with no buckets, or too many. */
	shape->kind = HISTOGRAM_LINEAR;
	shape->buckets = 0;
	if (shape->step > 0 && shape->high >= shape->low) {
		uint64_t steps =
			((uint64_t)shape->high - (uint64_t)shape->low) / (uint64_t)shape->step;
		shape->buckets = steps < UINT32_MAX - 3 ? (uint32_t)steps + 3 : UINT32_MAX;
	}
}

struct expression *parse_histogram(struct parser *parser)
{
	if (!sees_histogram(parser))
		return NULL;
	const struct token *token = parser_take(parser);
	parser_expect(parser, "(");
	struct expression *histogram =
		parser_node(parser, token, EXPRESSION_HISTOGRAM, parse_expression(parser));
	struct histogram_shape *shape = ARENA_NEW(parser->arena, struct histogram_shape);
	*shape = (struct histogram_shape){ .kind = HISTOGRAM_LOG, .buckets = LOG_BUCKETS };
	if (token_is(token, "@hist_linear"))
		parse_linear_shape(parser, shape);
	histogram->shape = shape;
	parser_expect(parser, ")");
	return histogram;
}

static struct expression *parse_bucket(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	struct expression *bucket =
		parser_node(parser, token, EXPRESSION_BUCKET, parse_histogram(parser));
	if (!parser_accept(parser, "["))
		parser_fail(parser, token, "base histogram operator where expression expected");
	VECTOR_PUSH(parser->arena, bucket->operands, parse_expression(parser));
	if (parser_sees(parser, ","))
		diagnose_error(parser->reading->diagnostics, &token->location,
			       "a histogram takes a single index");
	while (parser_list_continues(parser, "]"))
		parse_expression(parser);
	return bucket;
}

/* A histogram that no `[` follows.  The search ends at the next one, so that it stays linear. */
static bool sees_whole_histogram(const struct parser *parser)
{
	if (!sees_histogram(parser))
		return false;
	size_t distance = 1;
	for (int depth = 0; distance == 1 || depth > 0; distance++) {
		const struct token *token = parser_peek_ahead(parser, distance);
		if (token->kind == TOKEN_END || token_is(token, "@hist_log") ||
		    token_is(token, "@hist_linear"))
			return true;
		depth += token_is(token, "(") - token_is(token, ")");
	}
	return !token_is(parser_peek_ahead(parser, distance), "[");
}

/* CONVERSION starts with its `%`, and has its letter at LETTER. */
static const char *conversion_advice(const char *conversion, size_t letter)
{
	if (conversion[letter] && strchr("aAeEfFgG", conversion[letter]))
		return "there is no floating point; print fp_to_string() with %s";
	if (!conversion[letter] || !strchr("diuoxXpcsbmM", conversion[letter]))
		return "the conversions are d i u o x X p c s b m M, and %% prints a percent sign";
	if (strcspn(conversion, "hlLjzt") < letter)
		return "every number has 64 bits, so leave out the size, as in %d";
	return "at most one flag may come before the width and the precision, as in %-8.3s";
}

static const char *parse_format(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	const char *format = parse_string(parser);
	struct format_piece piece;
	enum format_step step = FORMAT_PIECE;
	for (const char *cursor = format; step == FORMAT_PIECE;)
		step = format_next(&cursor, &piece);
	if (step != FORMAT_INVALID)
		return format;
	size_t modifiers = 1 + strspn(piece.text + 1, "0123456789+-#.*hlLjzt");
	int length = (int)modifiers + (isgraph((unsigned char)piece.text[modifiers]) != 0);
	parser_fail(parser, token, "invalid or missing conversion specifier '%.*s': %s", length,
		    piece.text, conversion_advice(piece.text, modifiers));
	return format;
}

static void parse_values(struct parser *parser, struct expression *print)
{
	while (parser_list_continues(parser, ")"))
		VECTOR_PUSH(parser->arena, print->operands, parse_expression(parser));
}

static void parse_delimited(struct parser *parser, struct expression *print)
{
	print->print.delimiter = parse_string(parser);
	for (int least = 2; least; least--) {
		parser_expect(parser, ",");
		VECTOR_PUSH(parser->arena, print->operands, parse_expression(parser));
	}
	parse_values(parser, print);
}

static void parse_plain(struct parser *parser, struct expression *print)
{
	if (print->print.newline && parser_accept(parser, ")"))
		return;
	if (sees_whole_histogram(parser)) {
		VECTOR_PUSH(parser->arena, print->operands, parse_histogram(parser));
		parser_expect(parser, ")");
		return;
	}
	VECTOR_PUSH(parser->arena, print->operands, parse_expression(parser));
	parse_values(parser, print);
}

/* Returns what follows [s]print in the NAME of a member of the family, or else NULL. */
static const char *print_suffix(const char *name)
{
	static const char *const suffixes[] = { "", "ln", "d", "dln", "f" };
	if (strcmp(name, "print_char") == 0)
		return "_char";
	name += name[0] == 's';
	if (!starts_with(name, "print"))
		return NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(suffixes); index++)
		if (strcmp(name + 5, suffixes[index]) == 0)
			return suffixes[index];
	return NULL;
}

struct expression *parse_print(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	const char *suffix = print_suffix(token->location.text);
	if (!suffix)
		return NULL;
	parser_take(parser);
	parser_expect(parser, "(");
	struct expression *print = parser_node(parser, token, EXPRESSION_PRINT, NULL);
	print->print.to_string = token->location.text[0] == 's';
	print->print.newline = strstr(suffix, "ln");
	if (suffix[0] == 'f') {
		print->text = parse_format(parser);
		parse_values(parser, print);
	} else if (suffix[0] == '_') {
		print->text = "%c";
		VECTOR_PUSH(parser->arena, print->operands, parse_expression(parser));
		parse_values(parser, print);
	} else if (suffix[0] == 'd') {
		parse_delimited(parser, print);
	} else {
		parse_plain(parser, print);
	}
	return print;
}

/* The rest each read what is between an operator's parentheses. */

static void parse_operand(struct parser *parser, struct expression *node)
{
	VECTOR_PUSH(parser->arena, node->operands, parse_expression(parser));
}

static void parse_name(struct parser *parser, struct expression *node)
{
	const struct token *token = parser_peek(parser);
	node->text = parse_string(parser);
	if (!node->text[0])
		parser_fail(parser, token, "expected non-empty string");
}

static void parse_name_and_place(struct parser *parser, struct expression *node)
{
	parse_name(parser, node);
	if (parser_accept(parser, ","))
		node->where = parse_string(parser);
}

static void parse_cast(struct parser *parser, struct expression *node)
{
	parse_operand(parser, node);
	parser_expect(parser, ",");
	parse_name_and_place(parser, node);
}

/* With a type, the operand is a cast whose "address" is the value. */
static void parse_enumerated(struct parser *parser, struct expression *node)
{
	const struct token *token = parser_peek(parser);
	parse_operand(parser, node);
	if (!parser_accept(parser, ","))
		return;
	node->operands.items[0] =
		parser_node(parser, token, EXPRESSION_CAST, node->operands.items[0]);
	parse_name_and_place(parser, node->operands.items[0]);
}

static void parse_variable_name(struct parser *parser, struct expression *node)
{
	node->text = parser_expect_identifier(parser)->location.text;
}

static void parse_register(struct parser *parser, struct expression *node)
{
	node->text = node->location->text;
	node->number = parse_number(parser);
}

static void parse_dereference(struct parser *parser, struct expression *node)
{
	parse_register(parser, node);
	parser_expect(parser, ",");
	parse_operand(parser, node);
}

static const struct at_operator {
	const char *name;
	void (*parse)(struct parser *parser, struct expression *node);
	enum expression_kind kind;
	bool needs_guru;
} at_operators[] = {
	{ "@cast", parse_cast, EXPRESSION_CAST, false },
	{ "@var", parse_name_and_place, EXPRESSION_TARGET_GLOBAL, false },
	{ "@defined", parse_operand, EXPRESSION_DEFINED, false },
	{ "@entry", parse_operand, EXPRESSION_ENTRY, false },
	{ "@perf", parse_name, EXPRESSION_PERF, false },
	{ "@probewrite", parse_variable_name, EXPRESSION_PROBEWRITE, false },
	{ "@const", parse_name, EXPRESSION_CONSTANT, true },
	{ "@enum", parse_name, EXPRESSION_CONSTANT, false },
	{ "@enumname", parse_enumerated, EXPRESSION_PRETTY, false },
	{ "@kderef", parse_dereference, EXPRESSION_RAW_ACCESS, true },
	{ "@uderef", parse_dereference, EXPRESSION_RAW_ACCESS, false },
	{ "@kregister", parse_register, EXPRESSION_RAW_ACCESS, true },
	{ "@uregister", parse_register, EXPRESSION_RAW_ACCESS, false },
};

#define AS_SPELLING(tag, spelling) spelling,
static const char *const statistic_operators[] = { EXTRACTORS(AS_SPELLING) "@hist_log",
						   "@hist_linear" };

static const struct at_operator *at_operator_named(const char *name)
{
	for (size_t index = 0; index < ARRAY_LENGTH(at_operators); index++)
		if (strcmp(name, at_operators[index].name) == 0)
			return &at_operators[index];
	return NULL;
}

struct string_list builtin_operators(struct arena *arena)
{
	struct string_list names = { 0 };
	for (size_t index = 0; index < ARRAY_LENGTH(statistic_operators); index++)
		VECTOR_PUSH(arena, names, statistic_operators[index]);
	for (size_t index = 0; index < ARRAY_LENGTH(at_operators); index++)
		VECTOR_PUSH(arena, names, at_operators[index].name);
	return names;
}

bool is_builtin_operator(const char *name)
{
	for (size_t index = 0; index < ARRAY_LENGTH(statistic_operators); index++)
		if (strcmp(name, statistic_operators[index]) == 0)
			return true;
	return at_operator_named(name);
}

bool accept_extractor(struct parser *parser, enum extractor *extractor)
{
	for (enum extractor each = EXTRACT_COUNT; each <= EXTRACT_PERCENTILE; each++) {
		if (parser_accept(parser, extractor_spelling(each))) {
			*extractor = each;
			return true;
		}
	}
	return false;
}

static struct expression *parse_extraction(struct parser *parser, const struct token *token,
					   enum extractor extractor)
{
	parser_expect(parser, "(");
	struct expression *node =
		parser_node(parser, token, EXPRESSION_EXTRACT, parse_expression(parser));
	node->extractor = extractor;
	node->number = -1;
	if (extractor == EXTRACT_PERCENTILE) {
		parser_expect(parser, ",");
		VECTOR_PUSH(parser->arena, node->operands, parse_expression(parser));
		if (parser_accept(parser, ","))
			VECTOR_PUSH(parser->arena, node->operands, parse_expression(parser));
	}
	if (extractor == EXTRACT_VARIANCE && parser_accept(parser, ",")) {
		node->number = parse_number(parser);
		if (node->number < 0) /* which would read as no shift at all */
			diagnose_error(parser->reading->diagnostics, &token->location,
				       "bit shift (%lld) out of range <0..62>",
				       (long long)node->number);
	}
	parser_expect(parser, ")");
	return node;
}

static _Noreturn void fail_unknown_operator(struct parser *parser, const struct token *token)
{
	struct string_list known = library_names(parser->reading->translation, DEFINITION_MACRO);
	for (size_t index = 0; index < ARRAY_LENGTH(at_operators); index++)
		VECTOR_PUSH(parser->arena, known, at_operators[index].name);
	for (size_t index = 0; index < ARRAY_LENGTH(statistic_operators); index++)
		VECTOR_PUSH(parser->arena, known, statistic_operators[index]);
	const char *cause = parser->reading->source->is_library
				    ? NULL
				    : library_explain_absence(parser->reading->translation,
							      token->location.text + 1);
	parser_fail(parser, token, "unknown operator %.100s%s", token->location.text,
		    cause ? arena_printf(parser->arena, ": %s", cause)
			  : similar_names(parser->arena, token->location.text, &known));
}

struct expression *parse_at_operator(struct parser *parser)
{
	const struct token *token = parser_peek(parser);
	enum extractor extractor;
	if (sees_histogram(parser))
		return parse_bucket(parser);
	if (accept_extractor(parser, &extractor))
		return parse_extraction(parser, token, extractor);

	const struct at_operator *entry = at_operator_named(parser_take(parser)->location.text);
	if (!entry)
		fail_unknown_operator(parser, token);
	if (entry->needs_guru)
		parser_require_guru(parser, token, entry->name);
	struct expression *node = parser_node(parser, token, entry->kind, NULL);
	parser_expect(parser, "(");
	entry->parse(parser, node);
	parser_expect(parser, ")");
	return node;
}
