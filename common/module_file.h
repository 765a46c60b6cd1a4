/* module_file.h - a module as a .bo file: ELF for BPF. */
#ifndef BPFTAP_MODULE_FILE_H
#define BPFTAP_MODULE_FILE_H
#include "common/module.h"

/* Both return NULL, or a message in ARENA that says what went wrong. */
const char *module_write(struct arena *arena, const struct module *module, const char *path);

/* Checks every index, offset and size, so that the runtime can trust what it is given. */
const char *module_read(struct arena *arena, const char *path, struct module *module);
#endif
