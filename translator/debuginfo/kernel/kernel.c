/* kernel.c - the types and symbols of the kernel and its modules, from wherever they can be had. */
#include "translator/debuginfo/kernel/kernel.h"

#include "common/kernel/btf_relocation.h"
#include <fcntl.h>
#include <fnmatch.h>

/* What reading something gave, kept so that a failure too is met only once. */
struct outcome {
	bool is_known;
	void *object;
	const char *why;
};

typedef void *reader(struct translation *translation, const char *module, const char **why);

TRANSLATION_STATE_BY_KEY(struct outcome, types_outcome);
TRANSLATION_STATE_BY_KEY(struct outcome, symbols_outcome);
SESSION_STATE(struct outcome, kallsyms_outcome);

static void *read_once(struct translation *translation, struct outcome *outcome, const char *module,
		       reader *read_it, const char **why)
{
	if (!outcome->is_known)
		outcome->object = read_it(translation, module, &outcome->why);
	outcome->is_known = true;
	if (!outcome->object)
		*why = outcome->why;
	return outcome->object;
}

static bool is_kernel(const char *module)
{
	return strcmp(module, "kernel") == 0;
}

static const char *explain_absence(struct translation *translation, const char *module)
{
	const struct settings *settings = translation->settings;
	const char *path = kernel_image_path(translation, module);
	if (path)
		return arena_printf(
			translation->arena,
			"%s has no BTF, or is compressed in a way that libdw cannot undo", path);
	if (!is_kernel(module))
		return arena_printf(translation->arena, "kernel %s has no module '%s'",
				    settings->kernel_release, module);
	if (!settings->for_other_kernel)
		return "the kernel has no BTF in /sys/kernel/btf/vmlinux: it needs "
		       "CONFIG_DEBUG_INFO_BTF";
	return arena_printf(
		translation->arena,
		"cannot find kernel %s: there is no vmlinux-%s or vmlinuz-%s in %s/boot "
		"or %s/usr/lib/debug/boot",
		settings->kernel_release, settings->kernel_release, settings->kernel_release,
		settings->sysroot, settings->sysroot);
}

struct parsed_btf {
	const void *bytes, *list; /* the latter as in btf_relocation.h, or NULL */
	size_t size, list_size;
	struct btf_file *file;
};
SESSION_STATE_BY_KEY(struct parsed_btf, parsed_btf);

static void find_btf(struct translation *translation, const char *module, const char *subject,
		     struct parsed_btf *parsed)
{
	struct arena *arena = translation->session->arena;
	const char *sysroot = translation->settings->sysroot;
	if (!translation->settings->for_other_kernel)
		parsed->bytes = kernel_btf_bytes(arena, subject, &parsed->size);
	else if (*sysroot)
		parsed->bytes = read_whole_file(
			arena, AT_FDCWD,
			arena_printf(arena, "%s/sys/kernel/btf/%s", sysroot, subject),
			&parsed->size);
	if (parsed->bytes)
		return;
	parsed->bytes = kernel_image_section(translation, module, ".BTF", &parsed->size);
	parsed->list = kernel_image_section(translation, module, ".BTF.base", &parsed->list_size);
}

static struct btf_file *parse_btf(struct arena *arena, const struct parsed_btf *parsed,
				  struct btf_file *kernel)
{
	if (!parsed->list || !kernel)
		return btf_file_parse(arena, parsed->bytes, parsed->size, kernel);
	struct btf_file *list = btf_file_parse(arena, parsed->list, parsed->list_size, NULL);
	struct btf_file *file =
		list ? btf_file_parse(arena, parsed->bytes, parsed->size, list) : NULL;
	return file ? btf_file_relocate(file, kernel) : NULL;
}

static void *read_types(struct translation *translation, const char *module, const char **why)
{
	struct arena *arena = translation->arena;
	struct btf_module *base = NULL;
	if (!is_kernel(module) && !(base = kernel_types(translation, "kernel", why)))
		return NULL;

	module = arena_string(arena, module);
	const char *subject = base ? module : "vmlinux";
	struct parsed_btf *parsed = parsed_btf(translation, module);
	if (!parsed->bytes)
		find_btf(translation, module, subject, parsed);
	const void *bytes = parsed->bytes;
	size_t size = parsed->size;
	if (!bytes && base && kernel_module_is_built_in(translation, module))
		return base;
	if (!bytes) {
		*why = explain_absence(translation, module);
		return NULL;
	}
	if (!parsed->file)
		parsed->file =
			parse_btf(translation->session->arena, parsed, base ? base->file : NULL);
	struct btf_file *file = parsed->file;
	if (!file) {
		*why = arena_printf(arena, "the BTF of %s is corrupt, or of a later format",
				    subject);
		return NULL;
	}

	/* A module that is not loaded has nothing to be compared with. */
	if (!base || kernel_present_modules(translation, module).count)
		VECTOR_PUSH(arena, translation->module->assumptions,
			    (struct module_assumption){ ASSUME_KERNEL_TYPES, subject,
							kernel_btf_identity(arena, bytes, size) });
	struct btf_module *types = btf_module_create(translation, module, file, base);
	types->module.find_global = kernel_find_global;
	return types;
}

struct btf_module *kernel_types(struct translation *translation, const char *module,
				const char **why)
{
	return read_once(translation, types_outcome(translation, module), module, read_types, why);
}

static void *read_kallsyms(struct translation *translation, const char *module, const char **why)
{
	(void)module;
	return kernel_symbols_read(translation->session->arena, "/proc/kallsyms", why);
}

const struct kernel_symbol_list *kernel_running_symbols(struct translation *translation)
{
	static const struct kernel_symbol_list none;
	const char *why;
	const struct kernel_symbol_list *all =
		translation->settings->for_other_kernel
			? NULL
			: read_once(translation, kallsyms_outcome(translation), "", read_kallsyms,
				    &why);
	return all ? all : &none;
}

static struct kernel_symbol_list *running_symbols(struct translation *translation,
						  const char *module)
{
	const struct kernel_symbol_list *all = kernel_running_symbols(translation);
	if (!all->count)
		return NULL;
	const char *wanted = is_kernel(module) ? "" : module;
	struct kernel_symbol_list *symbols =
		ARENA_NEW(translation->arena, struct kernel_symbol_list);
	const struct kernel_symbol *end = all->items + all->count;
	for (symbols->items = all->items; symbols->items < end; symbols->items++)
		if (strcmp(symbols->items->module, wanted) == 0)
			break;
	while (symbols->items + symbols->count < end &&
	       symbols->items[symbols->count].module == symbols->items->module)
		symbols->count++;
	return symbols->count ? symbols : NULL;
}

/* A boot image has no symbol table, but its BTF names the functions. */
static struct kernel_symbol_list *symbols_from_types(struct translation *translation,
						     const char *module, const char **why)
{
	const struct btf_module *types = kernel_types(translation, module, why);
	if (!types)
		return NULL;
	if (!is_kernel(module) && !types->base) {
		*why = arena_printf(translation->arena,
				    "module '%s' is built into the kernel: use kernel.function",
				    module);
		return NULL;
	}
	struct kernel_symbol_list *symbols =
		ARENA_NEW(translation->arena, struct kernel_symbol_list);
	for (uint32_t id = types->file->first_id; id < types->file->end_id; id++) {
		const struct btf_type *type = btf_file_type(types->file, id);
		if (btf_is_func(type))
			VECTOR_PUSH(translation->arena, *symbols,
				    (struct kernel_symbol){
					    .name = btf_file_name(types->file, type->name_off),
					    .module = types->base ? types->module.name : "",
					    .type = 'T',
				    });
	}
	return symbols;
}

static void *read_symbols(struct translation *translation, const char *module, const char **why)
{
	module = arena_string(translation->arena, module);
	struct kernel_symbol_list *symbols = running_symbols(translation, module);
	if (!symbols)
		symbols = kernel_image_symbols(translation, module);
	return symbols ? symbols : symbols_from_types(translation, module, why);
}

const struct kernel_symbol_list *kernel_symbols(struct translation *translation, const char *module,
						const char **why)
{
	return read_once(translation, symbols_outcome(translation, module), module, read_symbols,
			 why);
}

struct string_list kernel_present_modules(struct translation *translation, const char *pattern)
{
	if (translation->settings->for_other_kernel)
		return kernel_installed_modules(translation, pattern);
	struct string_list names = { 0 };
	char *text = read_whole_file(translation->arena, AT_FDCWD, "/proc/modules", NULL);
	for (char *line; (line = strsep(&text, "\n"));) {
		*strchrnul(line, ' ') = '\0';
		if (*line && fnmatch(pattern, line, 0) == 0)
			VECTOR_PUSH(translation->arena, names, line);
	}
	return names;
}

void kernel_assume_build(struct translation *translation)
{
	VECTOR_EACH (assumption, translation->module->assumptions)
		if (assumption->kind == ASSUME_KERNEL_BUILD)
			return;
	VECTOR_PUSH(translation->arena, translation->module->assumptions,
		    (struct module_assumption){ ASSUME_KERNEL_BUILD, "kernel",
						translation->settings->kernel_release });
}
