/* user_files.h - finding the programs and shared libraries that a script names.
 * A file is opened once for a translation.  PID is the process in whose mount namespace paths are
 * sought first, or 0.  A failure sets *WHY. */
#ifndef BPFTAP_USER_FILES_H
#define BPFTAP_USER_FILES_H
#include "common/elf/debug_file.h"
#include "common/elf/libraries.h"
#include "translator/tree/translation.h"

#include <sys/stat.h>

struct elf_file_list {
	VECTOR_FIELDS(struct elf_file *);
};

/* Finds PATH as a shell would, or else as the dynamic loader would.  For a script, it gives the
 * interpreter. */
struct elf_file *user_file_find(struct translation *translation, int pid, const char *path,
				const char **why);

/* The same for a pattern, which may be a glob. */
struct elf_file_list user_files_matching(struct translation *translation, int pid,
					 const char *pattern, const char **why);

bool process_exists(struct arena *arena, int pid);

/* What a running process executes, even if the file has been deleted since. */
struct elf_file *user_file_of_process(struct translation *translation, int pid, const char **why);

/* The program of -c or -x. */
struct elf_file *user_file_of_target(struct translation *translation, const char **why);

/* Opens exactly PATH under ROOT, and refuses what cannot run on this architecture. */
struct elf_file *user_file_open(struct translation *translation, const char *root, const char *path,
				const char **why);

/* Records in the module that its code is right only for this very file. */
void user_file_assume(struct translation *translation, const struct elf_file *file);

/* The same, and not even for a copy of it.  Returns the status that this rests on. */
struct stat user_file_assume_inode(struct translation *translation, const struct elf_file *file);

/* libraries.c */

/* The libraries that match PATTERN, among those that PROGRAM needs or process PID has mapped.
 * Failing that, PATTERN is sought as dlopen() would. */
struct elf_file_list user_libraries_matching(struct translation *translation,
					     struct elf_file *program, int pid, const char *pattern,
					     const char **why);

/* An upgrade leaves running processes with the old file.  Adds those that once had the name of one
 * of FILES, or else PATH: all that the target and its descendants map, or without a target the
 * programs of all processes. */
void user_files_add_replaced(struct translation *translation, const char *path,
			     struct elf_file_list *files);

/* The library called NAME in the loader's own folders under ROOT, or NULL. */
struct elf_file *user_library_named(struct translation *translation, const char *root,
				    const char *name);

/* Finds what process PID adds to the linked addresses of FILE.  False if it is not mapped. */
bool user_file_bias_in_process(struct arena *arena, const struct elf_file *file, int pid,
			       uint64_t *bias);

/* Finds the file whose code process PID has at *ADDRESS, and makes that the linked address. */
struct elf_file *user_file_at_address(struct translation *translation, int pid, uint64_t *address);

static inline bool has_wildcard(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

#endif
