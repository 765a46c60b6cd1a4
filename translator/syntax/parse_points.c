/* Probe points, with braces expanded as a shell would. */
#include "common/base/buffer.h"
#include "translator/syntax/bounds.h"
#include "translator/syntax/parser.h"

static bool is_name_part(const struct token *token)
{
	return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_KEYWORD ||
	       token_is(token, "*");
}

/* A number may follow a wildcard, as in `syscall.*64`. */
static bool continues_name(const struct token *token)
{
	return token->touches_previous && (is_name_part(token) || token->kind == TOKEN_NUMBER);
}

/* A name with wildcards is several tokens with nothing between them. */
static const struct location *parse_component_name(struct parser *parser)
{
	const struct token *first = parser_take(parser);
	if (!is_name_part(first))
		parser_fail(parser, first, "expected identifier or '*' or '{'");
	if (!continues_name(parser_peek(parser)))
		return &first->location;

	struct buffer name = { 0 };
	buffer_append_text(&name, first->location.text);
	while (continues_name(parser_peek(parser)))
		buffer_append_text(&name, parser_take(parser)->location.text);
	struct location *whole = ARENA_NEW(parser->arena, struct location);
	*whole = first->location;
	whole->kind = "identifier";
	whole->text = buffer_finish(&name, parser->arena);
	return whole;
}

static struct point_list parse_component(struct parser *parser)
{
	struct point_list points = { 0 };
	if (parser_accept(parser, "{")) {
		points = parse_probe_points(parser);
		parser_expect(parser, "}");
		return points;
	}
	struct point_component component = { .location = parse_component_name(parser) };
	component.name = component.location->text;
	if (parser_accept(parser, "(")) {
		component.argument = parse_literal(parser);
		parser_expect(parser, ")");
	}
	struct probe_point *point = ARENA_NEW(parser->arena, struct probe_point);
	point->location = component.location;
	VECTOR_PUSH(parser->arena, point->components, component);
	VECTOR_PUSH(parser->arena, points, point);
	return points;
}

static void count_copies(struct parser *parser, size_t count)
{
	parser->copy_count += count;
	if (parser->copy_count <= MOST_POINT_COPIES)
		return;
	parser->reading->abandoned = true;
	parser_fail(parser, parser_peek(parser),
		    "probe points expand to more than the limit of %d components",
		    MOST_POINT_COPIES);
}

static bool count_node(struct expression *expression, void *data)
{
	struct parser *parser = data;
	reading_repeat(parser->reading, parser_peek(parser), expression->text);
	count_copies(parser, 1);
	return true;
}

static struct expression *counted_copy(struct parser *parser, struct expression *expression)
{
	if (expression)
		visit_expression(expression,
				 &(struct visitor){ .expression = count_node, .data = parser });
	return copy_expression(parser->arena, expression);
}

static void append_components(struct parser *parser, struct probe_point *point,
			      const struct probe_point *from)
{
	count_copies(parser, from->components.count);
	VECTOR_EACH (component, from->components) {
		reading_repeat(parser->reading, parser_peek(parser), component->name);
		VECTOR_PUSH(parser->arena, point->components, *component);
		VECTOR_LAST(point->components).argument = counted_copy(parser, component->argument);
	}
}

static struct point_list join(struct parser *parser, const struct token *dot,
			      struct point_list heads, struct point_list tails)
{
	struct point_list joined = { 0 };
	VECTOR_EACH (head, heads) {
		if ((*head)->optional || (*head)->condition)
			parser_fail(parser, dot,
				    "'?', '!' or condition must only be specified in suffix");
		VECTOR_EACH (tail, tails) {
			/* The last tail can have the head itself. */
			struct probe_point *point = *head;
			if (tail != &VECTOR_LAST(tails)) {
				point = ARENA_NEW(parser->arena, struct probe_point);
				point->location = (*head)->location;
				append_components(parser, point, *head);
			}
			append_components(parser, point, *tail);
			point->optional = (*tail)->optional;
			point->sufficient = (*tail)->sufficient;
			point->condition = counted_copy(parser, (*tail)->condition);
			VECTOR_PUSH(parser->arena, joined, point);
		}
	}
	return joined;
}

static void parse_suffix(struct parser *parser, struct point_list points)
{
	bool sufficient = parser_accept(parser, "!");
	bool optional = sufficient || parser_accept(parser, "?");
	struct expression *condition = NULL;
	const struct token *keyword = parser_accept(parser, "if");
	if (keyword) {
		parser_expect(parser, "(");
		condition = parse_whole_expression(parser);
		parser_expect(parser, ")");
	}
	count_copies(parser, points.count);
	VECTOR_EACH (each, points) {
		struct probe_point *point = *each;
		point->optional |= optional;
		point->sufficient |= sufficient;
		if (!condition)
			continue;
		struct expression *copy = counted_copy(parser, condition);
		point->condition = point->condition
					   ? build_binary(parser_builder(parser, keyword),
							  OPERATOR_AND, point->condition, copy)
					   : copy;
	}
}

struct point_list parse_probe_points(struct parser *parser)
{
	struct point_list all = { 0 };
	parser_descend(parser);
	do {
		struct point_list points = parse_component(parser);
		for (const struct token *dot; (dot = parser_accept(parser, "."));)
			points = join(parser, dot, points, parse_component(parser));
		parse_suffix(parser, points);
		VECTOR_EACH (point, points)
			VECTOR_PUSH(parser->arena, all, *point);
	} while (parser_accept(parser, ","));
	parser_ascend(parser);
	return all;
}
