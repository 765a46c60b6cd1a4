/* running_types.h - the running kernel's BTF, for as long as programs are being loaded and
 * attached.  It takes milliseconds to read and megabytes to keep. */
#ifndef BPFTAP_RUNNING_TYPES_H
#define BPFTAP_RUNNING_TYPES_H
#include "common/kernel/btf.h"

/* Starts zeroed. */
struct running_types {
	struct arena *arena;
	struct btf_file *file;
};

/* Reads it on first use.  NULL if the kernel has none. */
struct btf_file *running_types_file(struct running_types *types);

/* The id to call the kernel's function NAME by, or 0. */
uint32_t running_function_id(struct running_types *types, const char *name);

/* Leaves TYPES zeroed. */
void running_types_release(struct running_types *types);
#endif
