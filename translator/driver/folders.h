/* folders.h - where the tapsets and examples are: beside a stap that is still in its build tree,
 * under the prefix that it has been moved to, or where it was configured to go. */
#ifndef BPFTAP_FOLDERS_H
#define BPFTAP_FOLDERS_H
#include "translator/tree/settings.h"

/* Fills in the built-in and system folders, and the index. */
void choose_tapset_folders(struct arena *arena, struct settings *settings);

/* NULL for a user with no home. */
const char *default_cache_folder(struct arena *arena);

struct string_list example_paths(struct arena *arena);

/* NAME may lack its folder and its suffix.  Returns NULL after a message. */
const char *find_example(struct arena *arena, const char *name);

bool is_folder(const char *path);

/* As realpath(). */
const char *resolved_path(struct arena *arena, const char *path);
#endif
