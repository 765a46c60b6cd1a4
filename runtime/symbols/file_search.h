/* file_search.h - opening the very file that a process has mapped, though the process may be in a
 * container, or gone.  Paths from processes lead anywhere, so only regular files are opened. */
#ifndef BPFTAP_FILE_SEARCH_H
#define BPFTAP_FILE_SEARCH_H
#include "common/base/table.h"
#include "common/base/vector.h"
#include "common/routines/stacks/stack_data.h"

#include <sys/stat.h>

/* The root folders of the containers met so far, held open.  Zeroed but for `arena` at first. */
struct file_roots {
	struct arena *arena;
	struct table by_identity;
	struct string_list paths;
};

struct mapped_file {
	int process;
	uint64_t start, end;           /* of the mapping */
	const char *path;              /* may have more folders in front than the process sees */
	struct file_identity identity; /* with a `size` of 0, only `inode` is known */
};

struct found_file {
	int descriptor;
	struct stat status;
	const char *root; /* as in struct elf_file */
	const char *name; /* an end of the path that was asked for */
};

bool file_search(struct file_roots *roots, const struct mapped_file *wanted,
		 struct found_file *found);

/* A root for the process that outlasts it; "" if it is ours, or the process has gone. */
const char *file_roots_of_process(struct file_roots *roots, int process);

/* Opens NAME under ROOT for reading if it is a regular file.  Returns the descriptor, or -1. */
int open_regular_file(const char *root, const char *name, bool follow_links, struct stat *status);

struct file_identity identity_of_status(const struct stat *status);
#endif
