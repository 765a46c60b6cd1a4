/* kernel.h - the kernel that a script is translated for: the running one, or the one that -r and
 * --sysroot name.  Each thing is read once, on first use.  MODULE is "kernel" or a module's name.
 * On failure, what takes WHY returns NULL and sets it. */
#ifndef BPFTAP_DEBUGINFO_KERNEL_H
#define BPFTAP_DEBUGINFO_KERNEL_H
#include "common/kernel/kernel_files.h"
#include "translator/debuginfo/kernel/btf_types.h"

/* kernel_image.c: its files. */

/* The ELF file of MODULE, by preference one with DWARF; NULL if there is none.  It may be
 * compressed. */
const char *kernel_image_path(struct translation *translation, const char *module);

/* The contents of that file's SECTION, such as .BTF, and its symbols; NULL if it has none. */
const void *kernel_image_section(struct translation *translation, const char *module,
				 const char *section, size_t *size);
struct kernel_symbol_list *kernel_image_symbols(struct translation *translation,
						const char *module);

/* The modules on disk that match the wildcard PATTERN. */
struct string_list kernel_installed_modules(struct translation *translation, const char *pattern);
bool kernel_module_is_built_in(struct translation *translation, const char *module);

/* "snd-pcm" and "/path/snd-pcm.ko.xz" both give "snd_pcm". */
const char *kernel_module_name(struct arena *arena, const char *text);

/* The first of the search folders' files called RELATIVE, such as "boot/config-6.1.0"; or NULL. */
const char *kernel_file_path(struct translation *translation, const char *relative);

/* kernel_config.c: the value of NAME, such as "CONFIG_HZ", without quotes; "" if it is not set. */
const char *kernel_config_value(struct translation *translation, const char *name);

/* kernel.c: what is in them, or in /proc and /sys. */

/* Using the types makes the module assume them. */
struct btf_module *kernel_types(struct translation *translation, const char *module,
				const char **why);
const struct kernel_symbol_list *kernel_symbols(struct translation *translation, const char *module,
						const char **why);

/* All of /proc/kallsyms; empty for another kernel. */
const struct kernel_symbol_list *kernel_running_symbols(struct translation *translation);

/* The modules that match PATTERN and are loaded; for another kernel, installed. */
struct string_list kernel_present_modules(struct translation *translation, const char *pattern);

/* Makes the module assume this very build, as addresses and tracefs ids do. */
void kernel_assume_build(struct translation *translation);

/* kernel_globals.c: the find_global of a module from kernel_types(). */
bool kernel_find_global(struct debug_module *module, struct builder builder,
			const struct site *site, const char *name, struct target_value *value,
			const char **why);
#endif
