/* One spelling for a C or C++ name, whoever wrote it: a user, a demangler, GCC or Clang. */
#include "translator/debuginfo/dwarf/names.h"

#include "common/base/buffer.h"
#include "common/base/text.h"

#include <ctype.h>

enum {
	DEEPEST_BRACKETS = 64
};

/* The words of a type that may come in any order. */
enum specifier {
	CONST,
	VOLATILE,
	SIGNED,
	UNSIGNED,
	SHORT,
	LONG,
	INT,
	CHAR,
	KEYWORD, /* says nothing that the name after it does not */
	SPECIFIER_COUNT,
};

struct respelling {
	const char *next;
	struct buffer text;
};

/* Passes over spaces, and returns the length of the word that follows them. */
static size_t next_word(struct respelling *respelling)
{
	respelling->next += strspn(respelling->next, " \t");
	size_t length = 0;
	while (is_word_character(respelling->next[length]))
		length++;
	return length;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && memcmp(text, word, length) == 0;
}

static enum specifier specifier_of(const char *text, size_t length)
{
	static const char *const words[] = { "const",  "volatile", "signed", "unsigned",
					     "short",  "long",     "int",    "char",
					     "struct", "class",    "union",  "enum" };
	for (size_t index = 0; index < ARRAY_LENGTH(words); index++)
		if (is_word(text, length, words[index]))
			return MIN(index, KEYWORD);
	return SPECIFIER_COUNT;
}

/* A space is left only between two words. */
static void put(struct buffer *text, const char *token, size_t length)
{
	if (text->length && is_word_character(text->bytes[text->length - 1]) &&
	    is_word_character(*token))
		buffer_append_text(text, " ");
	buffer_append(text, token, length);
}

static void put_if(struct buffer *text, bool condition, const char *word)
{
	if (condition)
		put(text, word, strlen(word));
}

static bool drop_ending(struct buffer *text, const char *ending)
{
	size_t length = strlen(ending);
	if (text->length < length || strcmp(text->bytes + text->length - length, ending) != 0)
		return false;
	buffer_truncate(text, text->length - length);
	return true;
}

static void take(struct respelling *respelling, size_t length)
{
	put(&respelling->text, respelling->next, length);
	respelling->next += length;
}

static void take_word(struct respelling *respelling, size_t length)
{
	const char *word = respelling->next;
	/* The C++ libraries keep their classes in these inline namespaces. */
	if ((is_word(word, length, "__cxx11") || is_word(word, length, "__1")) &&
	    starts_with(word + length, "::")) {
		respelling->next += length + 2;
		return;
	}
	take(respelling, length);
	while (isdigit((unsigned char)*word) &&
	       strchr("ulUL", respelling->text.bytes[respelling->text.length - 1]))
		buffer_truncate(&respelling->text, respelling->text.length - 1);
	if (is_word(word, length, "operator") && !next_word(respelling))
		take(respelling, starts_with(respelling->next, "()")
					 ? 2
					 : strspn(respelling->next, "<>=!+-*/%&|^~,[]"));
}

static void take_list(struct respelling *respelling, unsigned depth);

/* The name of a type, and the specifiers before and after it. */
static void take_base(struct respelling *respelling, unsigned depth)
{
	struct buffer *text = &respelling->text;
	unsigned counts[SPECIFIER_COUNT] = { 0 };
	for (;;) {
		size_t length = next_word(respelling);
		enum specifier specifier = specifier_of(respelling->next, length);
		if (specifier != SPECIFIER_COUNT) {
			counts[specifier]++;
			respelling->next += length;
		} else if (length) {
			take_word(respelling, length);
		} else if (*respelling->next == ':' || *respelling->next == '~') {
			take(respelling, 1);
		} else if (*respelling->next == '<' && depth < DEEPEST_BRACKETS) {
			take_list(respelling, depth + 1);
		} else {
			break;
		}
	}
	put_if(text, counts[UNSIGNED], "unsigned");
	put_if(text, counts[SIGNED] && counts[CHAR], "signed");
	put_if(text, counts[SHORT], "short");
	put_if(text, counts[LONG], counts[LONG] > 1 ? "long long" : "long");
	put_if(text, counts[CHAR], "char");
	put_if(text,
	       (counts[INT] || counts[SIGNED] || counts[UNSIGNED]) &&
		       !(counts[SHORT] || counts[LONG] || counts[CHAR]),
	       "int");
	put_if(text, counts[CONST], "const");
	put_if(text, counts[VOLATILE], "volatile");
}

/* Up to the end of an item of a list, or at depth 0 of the whole text. */
static void take_item(struct respelling *respelling, unsigned depth)
{
	for (;;) {
		take_base(respelling, depth);
		char next = *respelling->next;
		if (!next || (depth && strchr(",)>", next)))
			return;
		if (next == '(' && depth < DEEPEST_BRACKETS)
			take_list(respelling, depth + 1);
		else
			take(respelling, 1);
	}
}

static void take_list(struct respelling *respelling, unsigned depth)
{
	struct buffer *text = &respelling->text;
	bool has_parameters = *respelling->next == '(';
	do {
		take(respelling, 1);
		take_item(respelling, depth);
		/* That a parameter itself is constant is no part of a function's type. */
		if (has_parameters && drop_ending(text, "*const"))
			buffer_append_text(text, "*");
		else if (has_parameters && drop_ending(text, ">const"))
			buffer_append_text(text, ">");
		else if (has_parameters)
			drop_ending(text, " const");
	} while (*respelling->next == ',');
	if (*respelling->next)
		take(respelling, 1);
	if (drop_ending(text, "(void)"))
		buffer_append_text(text, "()");
	if (drop_ending(text, "basic_string<char,std::char_traits<char>,std::allocator<char>>"))
		buffer_append_text(text, "string");
}

const char *canonical_spelling(struct arena *arena, const char *name)
{
	if (!strpbrk(name, " <(") && !strstr(name, "signed"))
		return name;
	struct respelling respelling = { .next = name };
	take_item(&respelling, 0);
	return buffer_finish(&respelling.text, arena);
}

const char *pattern_with_pointers(struct arena *arena, const char *pattern)
{
	struct buffer text = { 0 };
	int depth = 0;
	bool follows_type = false;
	for (; *pattern; pattern++) {
		if (*pattern == '*' && depth > 0 && follows_type)
			buffer_append_text(&text, "\\");
		buffer_append(&text, pattern, 1);
		depth +=
			(*pattern == '(' || *pattern == '<') - (*pattern == ')' || *pattern == '>');
		if (*pattern != ' ' && *pattern != '*')
			follows_type = is_word_character(*pattern) || *pattern == '>';
	}
	return buffer_finish(&text, arena);
}
