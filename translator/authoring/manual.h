/* manual.h - documents made from the comments of tapsets. */
#ifndef BPFTAP_MANUAL_H
#define BPFTAP_MANUAL_H
#include "translator/authoring/comments.h"

struct tapset_document {
	const char *path;
	const char *title; /* from a first line "# Title", or else the file's name */
	struct topic_list topics;
};

struct manual {
	struct arena *arena;
	VECTOR(struct tapset_document) tapsets;
	/* NULL unless the tapsets are the built-in library; they then get pages of overview. */
	const struct provider *const *providers;
};

/* Each returns NULL, or what went wrong. */

/* Adds the tapset at PATH, or those in a folder at any depth, in the order of their names. */
const char *manual_add(struct manual *manual, const char *path);

/* Writes function::NAME.3stap and its kin into FOLDER, which is made if it is missing. */
const char *manual_write_pages(const struct manual *manual, const char *folder);

/* Prints it all as one page of Markdown. */
void manual_print_reference(const struct manual *manual, FILE *stream);
#endif
