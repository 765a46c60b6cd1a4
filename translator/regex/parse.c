/* parse.c - reads a POSIX extended regular expression, in SystemTap's dialect: a backslash also
 * works inside brackets and gives C's escapes, and `(?:` opens a group that captures nothing. */
#include "translator/regex/pattern.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
	DEEPEST_NESTING = 200,
	LARGEST_COUNT = 32767,
};

struct parser {
	struct arena *arena;
	const char *start, *next;
	const char *fault; /* the first */
	unsigned group_count, open_groups, depth;
};

/* Leaves the parser at an end, where every rule stops. */
static void fail(struct parser *parser, const char *what)
{
	if (!parser->fault)
		parser->fault = arena_printf(parser->arena, "%s (at position %td)", what,
					     parser->next - parser->start);
	parser->next += strlen(parser->next);
}

static bool accept(struct parser *parser, const char *text)
{
	size_t length = strlen(text);
	if (strncmp(parser->next, text, length))
		return false;
	parser->next += length;
	return true;
}

static struct pattern *new_pattern(struct parser *parser, enum pattern_kind kind,
				   struct pattern *part)
{
	struct pattern *pattern = ARENA_NEW(parser->arena, struct pattern);
	pattern->kind = kind;
	if (part)
		VECTOR_PUSH(parser->arena, pattern->parts, part);
	return pattern;
}

static void add_range(struct byte_set *set, unsigned first, unsigned last)
{
	for (unsigned byte = first; byte <= last; byte++)
		set->words[byte / 64] |= 1ULL << byte % 64;
}

static int digit_value(char character, int base)
{
	static const char digits[] = "0123456789abcdef";
	const char *digit = memchr(digits, character >= 'A' ? character | 0x20 : character, base);
	return digit ? (int)(digit - digits) : -1;
}

/* Reads up to MOST digits.  Returns -1 if there is none, and saturates. */
static int parse_digits(struct parser *parser, int base, int most)
{
	int value = -1;
	for (int digit; most && (digit = digit_value(*parser->next, base)) >= 0; most--) {
		value = value < 0 ? digit : value > LARGEST_COUNT ? value : value * base + digit;
		parser->next++;
	}
	return value;
}

static uint8_t parse_byte(struct parser *parser)
{
	static const char letters[] = "abtnvfr"; /* in the order of their codes */
	bool escaped = accept(parser, "\\");
	char character = *parser->next;
	if (!character) {
		fail(parser, "the pattern ends too soon");
		return 0;
	}
	if (escaped && digit_value(character, 8) >= 0)
		return (uint8_t)parse_digits(parser, 8, 3);
	parser->next++;
	if (escaped && character == 'x' && digit_value(*parser->next, 16) >= 0)
		return (uint8_t)parse_digits(parser, 16, 2);
	const char *letter = escaped ? strchr(letters, character) : NULL;
	return letter ? (uint8_t)('\a' + (letter - letters)) : (uint8_t)character;
}

static void parse_named_class(struct parser *parser, struct byte_set *set)
{
	static const struct {
		const char *name;
		int (*has)(int);
	} classes[] = {
		{ "alnum:]", isalnum }, { "alpha:]", isalpha }, { "blank:]", isblank },
		{ "cntrl:]", iscntrl }, { "digit:]", isdigit }, { "graph:]", isgraph },
		{ "lower:]", islower }, { "print:]", isprint }, { "punct:]", ispunct },
		{ "space:]", isspace }, { "upper:]", isupper }, { "xdigit:]", isxdigit },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(classes); index++) {
		if (!accept(parser, classes[index].name))
			continue;
		for (int byte = 1; byte < 0x80; byte++)
			if (classes[index].has(byte))
				add_range(set, byte, byte);
		return;
	}
	fail(parser, "unknown character class");
}

/* In the C locale, [.x.] and [=x=] are just x. */
static uint8_t parse_bracket_byte(struct parser *parser)
{
	const char *next = parser->next;
	if (next[0] == '[' && (next[1] == '.' || next[1] == '=') && next[2] && next[3] == next[1] &&
	    next[4] == ']') {
		parser->next += 5;
		return (uint8_t)next[2];
	}
	return parse_byte(parser);
}

static void parse_bracket_item(struct parser *parser, struct byte_set *set)
{
	if (accept(parser, "[:")) {
		parse_named_class(parser, set);
		return;
	}
	uint8_t first = parse_bracket_byte(parser), last = first;
	if (parser->next[0] == '-' && parser->next[1] != ']') {
		parser->next++;
		last = parse_bracket_byte(parser);
	}
	if (last < first)
		fail(parser, "the range runs backwards");
	add_range(set, first, last);
}

static void parse_brackets(struct parser *parser, struct byte_set *set)
{
	bool negated = accept(parser, "^");
	do {
		if (!*parser->next)
			fail(parser, "expected ']'");
		parse_bracket_item(parser, set);
	} while (!parser->fault && !accept(parser, "]"));
	for (size_t index = 0; negated && index < REGEX_SET_CELLS; index++)
		set->words[index] = ~set->words[index];
}

static struct pattern *parse_choice(struct parser *parser);

static struct pattern *parse_group(struct parser *parser)
{
	unsigned group = accept(parser, "?:") ? 0 : parser->group_count++;
	if (group >= REGEX_GROUPS)
		fail(parser, "more than 31 groups; '(?:' opens one that does not count");
	parser->open_groups++;
	struct pattern *inside = parse_choice(parser);
	parser->open_groups--;
	if (!accept(parser, ")"))
		fail(parser, "expected ')'");
	if (!group)
		return inside;
	struct pattern *pattern = new_pattern(parser, PATTERN_GROUP, inside);
	pattern->group = group;
	return pattern;
}

static struct pattern *parse_atom(struct parser *parser)
{
	if (accept(parser, "("))
		return parse_group(parser);
	if (accept(parser, "^"))
		return new_pattern(parser, PATTERN_START, NULL);
	if (accept(parser, "$"))
		return new_pattern(parser, PATTERN_END, NULL);

	struct pattern *pattern = new_pattern(parser, PATTERN_BYTES, NULL);
	if (strchr("*+?{", *parser->next)) {
		fail(parser, "there is nothing to repeat");
	} else if (accept(parser, "[")) {
		parse_brackets(parser, &pattern->set);
	} else if (accept(parser, ".")) {
		add_range(&pattern->set, 1, UINT8_MAX);
	} else {
		uint8_t byte = parse_byte(parser);
		add_range(&pattern->set, byte, byte);
	}
	return pattern;
}

static void parse_counts(struct parser *parser, struct pattern *repeat)
{
	repeat->least = repeat->most = parse_digits(parser, 10, INT32_MAX);
	if (repeat->least < 0)
		fail(parser, "expected a number");
	if (accept(parser, ","))
		repeat->most = parse_digits(parser, 10, INT32_MAX);
	if (repeat->least > LARGEST_COUNT || repeat->most > LARGEST_COUNT)
		fail(parser, "the count is too large");
	if (repeat->most != REPEAT_ENDLESS && repeat->most < repeat->least)
		fail(parser, "the counts run backwards");
	if (!accept(parser, "}"))
		fail(parser, "expected '}'");
}

static struct pattern *parse_repeats(struct parser *parser)
{
	unsigned depth = parser->depth;
	if (++parser->depth > DEEPEST_NESTING)
		fail(parser, "the pattern is nested too deeply");
	struct pattern *pattern = parse_atom(parser);
	while (*parser->next && strchr("*+?{", *parser->next)) {
		if (pattern->kind == PATTERN_START || pattern->kind == PATTERN_END)
			fail(parser, "an anchor cannot be repeated");
		if (++parser->depth > DEEPEST_NESTING)
			fail(parser, "the pattern is nested too deeply");
		if (parser->fault)
			break;
		char mark = *parser->next++;
		pattern = new_pattern(parser, PATTERN_REPEAT, pattern);
		pattern->least = mark == '+';
		pattern->most = mark == '?' ? 1 : REPEAT_ENDLESS;
		if (mark == '{')
			parse_counts(parser, pattern);
	}
	parser->depth = depth;
	return pattern;
}

/* A ')' that closes nothing stands for itself. */
static struct pattern *parse_sequence(struct parser *parser)
{
	struct pattern *sequence = new_pattern(parser, PATTERN_SEQUENCE, NULL);
	while (*parser->next && *parser->next != '|' &&
	       !(*parser->next == ')' && parser->open_groups))
		VECTOR_PUSH(parser->arena, sequence->parts, parse_repeats(parser));
	return sequence;
}

static struct pattern *parse_choice(struct parser *parser)
{
	struct pattern *choice = new_pattern(parser, PATTERN_CHOICE, parse_sequence(parser));
	while (accept(parser, "|"))
		VECTOR_PUSH(parser->arena, choice->parts, parse_sequence(parser));
	return choice;
}

const char *pattern_parse(struct arena *arena, const char *text, struct pattern **pattern,
			  unsigned *group_count)
{
	struct parser parser = { .arena = arena, .start = text, .next = text, .group_count = 1 };
	*pattern = parse_choice(&parser);
	*group_count = parser.group_count;
	return parser.fault;
}
