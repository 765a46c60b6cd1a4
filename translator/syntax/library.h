/* library.h - the tapset files, indexed by what they define and parsed only when asked for. */
#ifndef BPFTAP_LIBRARY_H
#define BPFTAP_LIBRARY_H
#include "translator/tree/translation.h"

enum definition_kind {
	DEFINITION_FUNCTION,
	DEFINITION_GLOBAL,
	DEFINITION_ALIAS,
	DEFINITION_MACRO, /* named with its `@` */
	DEFINITION_KIND_COUNT
};

struct file_list {
	VECTOR_FIELDS(struct script_file *);
};

/* Returns the files that define NAME, in search order, each parsed once.  One that does not parse
 * is left out, with a warning.  Private definitions are not found. */
struct file_list library_find(struct translation *translation, enum definition_kind kind,
			      const char *name);

/* The same for the aliases whose names start with those components, which may hold wildcards.
 * Of a generated list, each call returns only lines that no earlier one did. */
struct file_list library_find_aliases(struct translation *translation, const char *first,
				      const char *second);

/* Every name of that kind, for suggestions and listings. */
struct string_list library_names(struct translation *translation, enum definition_kind kind);

/* Returns NULL unless a .stpm file defines NAME. */
const struct macro *library_find_macro(struct translation *translation, const char *name);

/* Every .stp file that parses, in search order. */
struct file_list library_files(struct translation *translation);

/* False for an installation that has lost its tapsets. */
bool library_has_built_in_files(struct translation *translation);

/* Stores what the built-in folder's files define, so that later runs need not read them all.
 * Returns NULL, or what went wrong. */
const char *library_write_index(struct translation *translation, const char *path);

/* For a NAME that was not found: advice about a tapset that cannot be read or parsed, or NULL. */
const char *library_explain_absence(struct translation *translation, const char *name);

/* How many files have been read so far. */
size_t library_read_count(struct translation *translation);
#endif
