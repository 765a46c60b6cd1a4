/* kernel_files.h - what the running kernel says about itself: its symbols and its BTF.
 * Everything lives as long as the arena. */
#ifndef BPFTAP_KERNEL_FILES_H
#define BPFTAP_KERNEL_FILES_H
#include "common/base/vector.h"

#include <stdbool.h>

/* Reads PATH, relative to the descriptor FOLDER or to AT_FDCWD, whatever size it claims to have.  A
 * NUL follows the bytes.  SIZE may be NULL.  On failure, returns NULL with errno set. */
char *read_whole_file(struct arena *arena, int folder, const char *path, size_t *size);

struct kernel_symbol {
	const char *name;
	const char *module; /* "" in the kernel proper; one pointer for a run of symbols */
	uint64_t address;   /* 0 if the kernel hides addresses from us */
	char type;          /* as nm prints it */
};

struct kernel_symbol_list {
	VECTOR_FIELDS(struct kernel_symbol);
	VECTOR(uint64_t) paddings; /* where the bytes before a function start */
};

/* Reads /proc/kallsyms or a System.map, in its order, without the labels of the padding before
 * functions.  On failure, returns NULL and sets *WHY. */
struct kernel_symbol_list *kernel_symbols_read(struct arena *arena, const char *path,
					       const char **why);

/* Returns the first symbol called NAME, or NULL.  COUNT, unless NULL, gets how many there are. */
const struct kernel_symbol *kernel_symbol_named(const struct kernel_symbol_list *symbols,
						const char *name, size_t *count);

static inline bool kernel_symbol_is_code(const struct kernel_symbol *symbol)
{
	return symbol->type == 't' || symbol->type == 'T' || symbol->type == 'w' ||
	       symbol->type == 'W';
}

/* SUBJECT is "vmlinux" or a loaded module.  On failure, returns NULL with errno set. */
const void *kernel_btf_bytes(struct arena *arena, const char *subject, size_t *size);

/* Returns NULL if the kernel has no BTF. */
struct btf_file *running_kernel_types(struct arena *arena);

/* Returns a descriptor of the loaded MODULE's BTF, for a trampoline to name; or a negative errno
 * value.  It needs CAP_SYS_ADMIN. */
int kernel_btf_object(const char *module);

/* The value of ASSUME_KERNEL_TYPES. */
const char *kernel_btf_identity(struct arena *arena, const void *bytes, size_t size);
#endif
