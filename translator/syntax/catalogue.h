/* catalogue.h - the library's files and the names in them, as far as they are known without
 * parsing.  A file may be listed under a name that it turns out not to define, never the reverse.
 */
#ifndef BPFTAP_CATALOGUE_H
#define BPFTAP_CATALOGUE_H
#include "common/base/buffer.h"
#include "translator/syntax/library.h"

#include <sys/stat.h>

struct tapset_file {
	const char *path;
	const char *relative_name; /* within its folder */
	const char *process_path;  /* under PATH/, or NULL */
	bool holds_macros, is_built_in, is_alias_list;
	off_t size;
	struct timespec modified;

	/* A word for each definition, with a blank before and after it: the digit of its kind, then
	 * its name.  NULL until known. */
	const char *summary;

	bool was_read;
	struct script_file *parsed; /* NULL if it has errors, or holds macros */
	struct table macros;

	/* An alias list: the lines that nobody has asked for yet, and how often some were. */
	struct source *unparsed;
	unsigned selections;
};

struct tapset_list {
	VECTOR_FIELDS(struct tapset_file *);
};

/* The summary of a file whose macros may define anything: only parsing it tells. */
#define UNKNOWN_SUMMARY " ? "

/* Returns the files in the folders of that role, in search order.  SEEN, shared between calls,
 * keeps one file from being listed twice.  Without a kernel_release, those for any machine count.
 */
struct tapset_list find_tapset_files(struct translation *translation, enum folder_role role,
				     struct table *seen);

/* Parses the aliases of a list whose second component is SECOND, which may be a wildcard;
 * and perhaps others, but none twice.  May return NULL. */
struct script_file *alias_list_select(struct translation *translation, struct tapset_file *file,
				      const char *second);

void summary_add(struct buffer *summary, enum definition_kind kind, const char *name,
		 size_t length);
const char *summarize_text(struct arena *arena, const char *text, bool holds_macros);

/* Gives every one of FILES, which are those of ROLE, its summary: from an index, or else by reading
 * it. */
void summarize_files(struct translation *translation, enum folder_role role,
		     struct tapset_list files);
#endif
