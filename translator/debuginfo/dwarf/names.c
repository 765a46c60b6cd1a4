#include "translator/debuginfo/dwarf/names.h"

#include "common/base/text.h"
#include "common/elf/debug_file.h"

#include <ctype.h>
#include <fnmatch.h>

enum {
	SEARCHES_BEFORE_INDEXING = 16
}; /* an index has to demangle every name */

/* What demangling spells out although a mangled name need not hold it. */
#define UNMANGLED_WORDS                                                                       \
	"operator new delete std allocator basic_string basic_istream basic_ostream "         \
	"basic_iostream char_traits anonymous namespace unsigned long short int void bool "   \
	"float double const volatile wchar_t char16_t char32_t __int128 lambda unnamed type " \
	"true false decltype nullptr closure impl usize isize u8 u16 u32 u64 u128 i8 i16 "    \
	"i32 i64 i128 f32 f64 dyn mut"

bool text_matches(const char *pattern, const char *text)
{
	if (strcmp(pattern, text) == 0)
		return true;
	return strpbrk(pattern, "*?[\\") && fnmatch(pattern, text, 0) == 0;
}

bool source_matches(const char *pattern, const char *path)
{
	while (starts_with(pattern, "./"))
		pattern += 2;
	while (!text_matches(pattern, path)) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

const char *clone_suffix(const char *symbol)
{
	static const char *const kinds[] = { "isra", "constprop", "part",       "cold",
					     "llvm", "lto_priv",  "localalias", "__uniq" };
	for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++)
		for (size_t index = 0; index < ARRAY_LENGTH(kinds); index++) {
			size_t length = strlen(kinds[index]);
			if (strncmp(dot + 1, kinds[index], length) == 0 &&
			    (!dot[length + 1] || dot[length + 1] == '.'))
				return dot;
		}
	return NULL;
}

static bool is_operator(const char *name)
{
	size_t length = strlen("operator");
	return strncmp(name, "operator", length) == 0 && !is_word_character(name[length]);
}

/* Returns what follows the outermost scope of NAME, or NULL if it has none. */
static const char *without_outer_scope(const char *name)
{
	if (is_operator(name))
		return NULL;
	for (int depth = 0; *name; name++) {
		if (*name == '<' || *name == '(' || *name == '{')
			depth++;
		else if (*name == '>' || *name == ')' || *name == '}')
			depth--;
		else if (depth <= 0 && name[0] == ':' && name[1] == ':')
			return name + 2;
	}
	return NULL;
}

static const char *without_scopes(const char *name)
{
	for (const char *inner; (inner = without_outer_scope(name));)
		name = inner;
	return name;
}

static const char *without_template_arguments(struct arena *arena, const char *name)
{
	char *copy = arena_string(arena, name), *end = copy;
	int depth = 0;
	for (; *name && (depth || !is_operator(name)); name++) {
		depth += *name == '<';
		if (!depth)
			*end++ = *name;
		depth -= depth && *name == '>';
	}
	memcpy(end, name, strlen(name) + 1);
	return copy;
}

static const char *without_clone_suffix(struct arena *arena, const char *symbol)
{
	const char *suffix = clone_suffix(symbol);
	return suffix ? arena_copy(arena, symbol, suffix - symbol) : symbol;
}

/* Rust's newer scheme gives <a::T>::f::<U> where the older one and DWARF have a::T::f<U>. */
static const char *as_rust_path(struct arena *arena, const char *name)
{
	const char *method =
		*name == '<' && !strstr(name, " as ") ? without_outer_scope(name) : NULL;
	char *path = method && method - name > 4
			     ? arena_printf(arena, "%.*s::%s", (int)(method - name - 4), name + 1,
					    method)
			     : arena_string(arena, name);
	for (char *mark; (mark = strstr(path, "::<"));)
		memmove(mark, mark + 2, strlen(mark + 1));
	return path;
}

static const char *readable_name(struct arena *arena, const char *symbol, bool with_parameters)
{
	symbol = without_clone_suffix(arena, symbol);
	const char *name = demangle(arena, symbol, with_parameters);
	if (!name)
		return symbol;
	if (symbol[1] == 'R')
		return as_rust_path(arena, name);
	if (!strstr(name, "[abi:"))
		return name;
	char *copy = arena_string(arena, name);
	for (char *tag, *end; (tag = strstr(copy, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end));
	return copy;
}

static const char *qualified_name(struct arena *arena, struct named *named)
{
	if (named->qualified)
		return named->qualified;
	named->qualified = readable_name(arena, named->linkage, false);
	named->unscoped = without_scopes(named->qualified);
	if (strchr(named->qualified, '<'))
		named->generic = without_template_arguments(arena, named->qualified);
	return named->qualified;
}

static bool is_mangled(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* A plain word must not find the functions that merely take a parameter of that type. */
static bool looks_mangled(const char *pattern)
{
	if (is_mangled(pattern + (*pattern == '*')))
		return true;
	for (; *pattern; pattern++)
		if (isdigit((unsigned char)pattern[0]) && isalpha((unsigned char)pattern[1]))
			return true;
	return false;
}

static bool matches_in_any_scope(const char *pattern, const char *name)
{
	if (!strstr(pattern, "::"))
		return text_matches(pattern, name) || text_matches(pattern, without_scopes(name));
	while (name && !text_matches(pattern, name))
		name = without_outer_scope(name);
	return name;
}

static bool matches_respelled(struct arena *arena, const char *pattern, const char *name)
{
	return strpbrk(pattern, " <(") && matches_in_any_scope(canonical_spelling(arena, pattern),
							       canonical_spelling(arena, name));
}

static const char *match_readable(struct arena *arena, struct named *named, const char *pattern)
{
	const char *name = qualified_name(arena, named);
	if (strcmp(pattern, named->unscoped) == 0)
		return pattern;
	if (matches_in_any_scope(pattern, name) ||
	    (named->plain && text_matches(pattern, named->plain)) ||
	    (named->generic && matches_in_any_scope(pattern, named->generic)) ||
	    matches_respelled(arena, pattern, name))
		return name;
	if (!strchr(pattern, '(') || !is_mangled(named->linkage))
		return NULL;
	if (!named->signature)
		named->signature = readable_name(arena, named->linkage, true);
	/* A template's signature starts with its result type. */
	const char *start = strstr(named->signature, name);
	return start && (matches_in_any_scope(pattern, start) ||
			 matches_respelled(arena, pattern, start))
		       ? start
		       : NULL;
}

const char *name_matches(struct arena *arena, struct named *named, const char *pattern)
{
	const char *linkage = named->linkage;
	/* Thunks and other helpers only lead to the function that they are named after. */
	bool is_helper = starts_with(linkage, "_ZT") || starts_with(linkage, "_ZG");
	const char *name = is_helper ? NULL : match_readable(arena, named, pattern);
	if (name || (is_mangled(linkage) && !looks_mangled(pattern)))
		return name;
	if (text_matches(pattern, linkage))
		return linkage;
	linkage = without_clone_suffix(arena, linkage);
	return text_matches(pattern, linkage) ? linkage : NULL;
}

/* The last word of a function's own name, which every way to write the name shares. */
static const char *stem_of(struct arena *arena, const char *readable)
{
	const char *name = without_scopes(readable);
	if (strchr(readable, '<'))
		name = without_scopes(without_template_arguments(arena, readable));
	size_t length = 0;
	while (is_word_character(name[length]))
		length++;
	return name[length] ? arena_copy(arena, name, length) : name;
}

/* Returns a word that is in the mangled form of whatever PATTERN matches; at worst "". */
static const char *telling_word(struct arena *arena, const char *pattern)
{
	const char *best = "";
	while (*pattern && !strchr("[(<{\\", *pattern)) {
		size_t length = 0;
		while (is_word_character(pattern[length]))
			length++;
		const char *word = arena_copy(arena, pattern, length);
		if (length > strlen(best) && !strstr(UNMANGLED_WORDS, word))
			best = word;
		pattern += length ? length : 1;
	}
	return best;
}

struct stem_link {
	struct named *named;
	struct stem_link *next;
};

static void index_by_stem(struct arena *arena, struct name_set *set)
{
	for (size_t index = set->members.count; index--;) {
		struct named *named = &set->members.items[index];
		void **first = table_insert_name(arena, &set->by_stem,
						 stem_of(arena, qualified_name(arena, named)));
		struct stem_link *link = ARENA_NEW(arena, struct stem_link);
		*link = (struct stem_link){ named, *first };
		*first = link;
	}
}

static void try_member(struct arena *arena, struct named *named, const char *pattern,
		       struct match_list *matches)
{
	const char *name = name_matches(arena, named, pattern);
	if (name)
		VECTOR_PUSH(arena, *matches, (struct name_match){ named->thing, name });
}

struct match_list name_set_search(struct arena *arena, struct name_set *set, const char *pattern)
{
	struct match_list matches = { 0 };
	if (!strpbrk(pattern, "*?[\\") && ++set->searches > SEARCHES_BEFORE_INDEXING) {
		if (!set->by_stem.count)
			index_by_stem(arena, set);
		const char *stem = stem_of(arena, readable_name(arena, pattern, false));
		for (struct stem_link *link = table_find_name(&set->by_stem, stem); link;
		     link = link->next)
			try_member(arena, link->named, pattern, &matches);
		if (matches.count)
			return matches;
	}
	const char *word = telling_word(arena, pattern);
	VECTOR_EACH (named, set->members)
		if (strstr(named->linkage, word) || (named->plain && strstr(named->plain, word)))
			try_member(arena, named, pattern, &matches);
	return matches;
}
