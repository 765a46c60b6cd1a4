/* function.h - a function of the kernel, as the files of its provider share it. */
#ifndef BPFTAP_KERNEL_FUNCTION_H
#define BPFTAP_KERNEL_FUNCTION_H
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/provider.h"

/* One copy of a function's code; the details of a site. */
struct kernel_function {
	const char *module; /* or "kernel" */
	const char *name;   /* as in the source */
	const struct kernel_symbol *symbol;
	bool is_clone;     /* such as NAME.isra.0: the compiler has changed its parameters */
	bool has_namesake; /* another function of the module has the same symbol */
};

struct kernel_function_list {
	VECTOR_FIELDS(struct kernel_function);
};

/* function.c.  MODULE is "" for the kernel itself. */
bool kernel_accepts_trampoline(const struct translation *translation, const char *module,
			       uint32_t id, enum bpf_attach_type type);

/* function_search.c */

/* Adds the functions of MODULE that match the wildcard PATTERN.  A wildcard leaves out those that
 * cannot be probed.  Returns false, and sets *WHY, if the module's symbols cannot be had, or if
 * PATTERN names a function that is known to be out of reach. */
bool kernel_functions_find(struct translation *translation, const char *module, const char *pattern,
			   struct kernel_function_list *functions, const char **why);

/* False if the kernel is known to refuse probes on SYMBOL, or tracing itself runs through it. */
bool kernel_function_suits_wildcard(struct translation *translation, const char *symbol);

/* Returns " (similar: a, b)" or "". */
const char *kernel_functions_similar(struct translation *translation, const char *module,
				     const char *name);

/* Sets the symbol and offset of a kprobe.  False if hidden addresses make that impossible. */
bool kernel_function_locate(struct translation *translation, const struct kernel_function *function,
			    struct module_attachment *event);

/* function_variables.c */

/* Returns NULL, and sets *WHY, if BTF has none that is sure to be this code's. */
const struct btf_type *kernel_function_prototype(struct translation *translation,
						 const struct kernel_function *function,
						 struct btf_module **types, const char **why);

enum lookup kernel_function_find_variable(struct site_query query, const char *name,
					  struct target_value *value, const char **why);
struct visible_list kernel_function_list_variables(struct site_query query);
#endif
