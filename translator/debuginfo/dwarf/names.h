/* names.h - matching a script's function pattern against C, C++ and Rust names. */
#ifndef BPFTAP_DWARF_NAMES_H
#define BPFTAP_DWARF_NAMES_H
#include "common/base/table.h"
#include "common/base/vector.h"

#include <stdbool.h>

/* Things that can be found by a function's name. */
struct named {
	const char *linkage; /* as in a symbol table; or else the name with its scopes */
	const char *plain;   /* as DWARF gives it, or NULL */
	void *thing;

	/* Private: the readable name, whole and in part. */
	const char *qualified, *unscoped, *generic, *signature;
};

struct name_match {
	void *thing;
	const char *name; /* what to call it: a pattern that finds it again */
};

struct match_list {
	VECTOR_FIELDS(struct name_match);
};

/* Nothing may be added after the first search. */
struct name_set {
	VECTOR(struct named) members;

	/* Private. */
	struct table by_stem;
	unsigned searches;
};

/* PATTERN is a name or a glob.  It may be mangled, lack outer scopes or template arguments, or have
 * parameters.  A compiler's clone also goes by the name of its original. */
struct match_list name_set_search(struct arena *arena, struct name_set *set, const char *pattern);

/* Returns what to call NAMED if PATTERN matches it, and otherwise NULL. */
const char *name_matches(struct arena *arena, struct named *named, const char *pattern);

/* spelling.c: NAME with one order for the words of each type, and spaces only between words. */
const char *canonical_spelling(struct arena *arena, const char *name);

/* PATTERN with each `*` escaped that follows a type, as in "f(char *)". */
const char *pattern_with_pointers(struct arena *arena, const char *pattern);

/* Returns where a suffix such as ".isra.0" starts in SYMBOL, or NULL. */
const char *clone_suffix(const char *symbol);

/* Whether TEXT is PATTERN, or matches it as a glob. */
bool text_matches(const char *pattern, const char *text);

/* The same for a source file, of whose path PATTERN may leave out leading folders. */
bool source_matches(const char *pattern, const char *path);
#endif
