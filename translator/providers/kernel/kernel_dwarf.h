/* kernel_dwarf.h - the kernel's probe points and variables that only its DWARF describes. */
#ifndef BPFTAP_KERNEL_DWARF_H
#define BPFTAP_KERNEL_DWARF_H
#include "translator/providers/provider.h"

/* Resolves a kernel.* or module(..).* point with a source file, a line, an address, .inline,
 * .statement, .label or .callee. */
void kernel_dwarf_resolve(struct resolution *resolution);

/* Adds the inlined copies of the point's function, if the DWARF of MODULE is installed. */
void kernel_dwarf_add_inlined(struct resolution *resolution, const char *module);
void kernel_dwarf_finish(struct translation *translation);

/* Finds NAME, with its `$`, at the first instruction of SYMBOL.  MODULE is "kernel" or a module. */
enum lookup kernel_dwarf_find_variable(struct site_query query, const char *module,
				       const char *symbol, const char *name,
				       struct target_value *value, const char **why);
#endif
