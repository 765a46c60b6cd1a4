/* open.h - the modules that DWARF describes.  On failure, each returns NULL and sets *WHY. */
#ifndef BPFTAP_DWARF_OPEN_H
#define BPFTAP_DWARF_OPEN_H
#include "translator/debuginfo/type.h"

/* The outcome of trying to open a module, kept so that it is tried once. */
struct opening {
	struct debug_module *module;
	const char *why;
};

/* A program or shared library, found as for process("PATH"). */
struct debug_module *dwarf_open_user_file(struct translation *translation, const char *path,
					  const char **why);

/* MODULE is "kernel" or the name of a kernel module. */
struct debug_module *dwarf_open_kernel(struct translation *translation, const char *module,
				       const char **why);

/* Whether its DWARF is on this machine, and need not be fetched. */
bool dwarf_kernel_is_installed(struct translation *translation, const char *module);
#endif
