/* libraries.h - finding shared libraries as the dynamic loader does, without running anything. */
#ifndef BPFTAP_LIBRARIES_H
#define BPFTAP_LIBRARIES_H
#include "common/elf/debug_file.h"

struct library_search {
	struct arena *arena;
	const char *root;
	/* Returns NULL unless PATH, under the root, is a library that will do. */
	struct elf_file *(*open)(const struct library_search *search, const char *path);
	void *data;
	const char *folders; /* LD_LIBRARY_PATH under the root, or NULL for this process's own */
};

/* Returns the library NAME that USER needs as a part of PROGRAM, or NULL.  Both may be NULL. */
struct elf_file *find_library(const struct library_search *search, const struct elf_file *program,
			      const struct elf_file *user, const char *name);

/* The entries of FILE's dynamic section with that TAG, such as DT_NEEDED. */
struct string_list dynamic_strings(const struct elf_file *file, int64_t tag);

bool elf_file_is_program(const struct elf_file *file);
#endif
