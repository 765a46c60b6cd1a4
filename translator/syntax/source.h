/* source.h - script text, from the forms that editors save it in. */
#ifndef BPFTAP_SOURCE_H
#define BPFTAP_SOURCE_H
#include "common/base/diagnostics.h"

/* These drop a byte order mark and turn every line ending into a newline.  They return NULL and set
 * *WHY, a phrase without the file's name, for what cannot be a script. */
struct source *source_from_text(struct arena *arena, const char *name, const char *text,
				size_t length, const char **why);
struct source *source_from_descriptor(struct arena *arena, const char *name, int descriptor,
				      const char **why);
struct source *source_from_path(struct arena *arena, const char *path, const char **why);
#endif
