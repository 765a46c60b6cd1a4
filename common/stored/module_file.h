/* module_file.h - a module as a .bo file: ELF for BPF.  doc/module-format.md describes it.
 * A function that can fail returns NULL, or a message in ARENA that says what went wrong. */
#ifndef BPFTAP_MODULE_FILE_H
#define BPFTAP_MODULE_FILE_H
#include "common/module/module.h"

/* An earlier file at PATH is replaced only by a complete one. */
const char *module_write(struct arena *arena, const struct module *module, const char *path);

/* Checks every index, offset and size, so that the runtime can trust what it is given. */
const char *module_read(struct arena *arena, const char *path, struct module *module);

/* The same for the bytes of a file, which must be aligned and writable.  It leaves the checksum to
 * the caller, so that a fuzzer gets past it: IS_INTACT is set unless there is a message. */
const char *module_decode(struct arena *arena, void *image, size_t size, struct module *module,
			  bool *is_intact);

/* A copy in ARENA, with all that it points to. */
struct module *module_copy(struct arena *arena, const struct module *module);

/* The checks alone.  Code is left to the verifier and the interpreter. */
const char *module_check(struct arena *arena, const struct module *module);
#endif
