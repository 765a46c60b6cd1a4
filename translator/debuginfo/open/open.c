/* open.c - which reader answers for the place that @cast or @var names. */
#include "translator/debuginfo/dwarf/open.h"

#include "common/base/text.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/debuginfo/open/headers.h"

/* "kernel<header>", answered from the types that the kernel was compiled with. */
struct header_module {
	struct debug_module module;
	struct translation *translation;
	struct debug_module *kernel;
};

/* A kernel header's type may be one that only a module uses. */
static struct debug_type *find_header_type(struct debug_module *module, const char *name)
{
	struct header_module *headers = (struct header_module *)module;
	struct debug_type *type = headers->kernel->find_type(headers->kernel, name);
	if (type || headers->translation->settings->for_other_kernel)
		return type;
	struct string_list loaded = kernel_present_modules(headers->translation, "*");
	for (size_t index = 0; index < loaded.count && !type; index++) {
		const char *why;
		struct btf_module *types =
			kernel_types(headers->translation, loaded.items[index], &why);
		type = types ? types->module.find_type(&types->module, name) : NULL;
	}
	return type;
}

static bool find_header_enumerator(struct debug_module *module, const char *name, int64_t *value)
{
	struct header_module *headers = (struct header_module *)module;
	if (headers->kernel->find_enumerator(headers->kernel, name, value))
		return true;
	if (headers->translation->settings->for_other_kernel)
		return false;
	struct string_list loaded = kernel_present_modules(headers->translation, "*");
	VECTOR_EACH (each, loaded) {
		const char *why;
		struct btf_module *types = kernel_types(headers->translation, *each, &why);
		if (types && btf_file_find_enumerator(types->file, name, value))
			return true;
	}
	return false;
}

static bool find_header_global(struct debug_module *module, struct builder builder,
			       const struct site *site, const char *name,
			       struct target_value *value, const char **why)
{
	struct debug_module *kernel = ((struct header_module *)module)->kernel;
	return kernel->find_global(kernel, builder, site, name, value, why);
}

static struct debug_module *open_headers(struct translation *translation, const char *where,
					 struct debug_module *kernel)
{
	struct header_module *headers = ARENA_NEW(translation->arena, struct header_module);
	headers->module = (struct debug_module){
		.name = where,
		.space = SPACE_KERNEL,
		.find_type = find_header_type,
		.find_global = find_header_global,
		.find_enumerator = find_header_enumerator,
	};
	headers->translation = translation;
	headers->kernel = kernel;
	return &headers->module;
}

static struct debug_module *open_kernel(struct translation *translation, const char *module,
					const char **why)
{
	struct btf_module *types = kernel_types(translation, module, why);
	const char *no_dwarf;
	return types ? &types->module : dwarf_open_kernel(translation, module, &no_dwarf);
}

static struct debug_module *open_place(struct translation *translation, const char *where,
				       const char **why)
{
	const char *ignored;
	if (strchr(where, '<') && where[strlen(where) - 1] != '>') {
		*why = arena_printf(translation->arena, "the list of headers '%s' lacks its '>'",
				    where);
		return NULL;
	}
	if (where[0] == '<')
		return open_user_headers(translation, where, why);
	if (starts_with(where, "kernel<")) {
		struct debug_module *kernel = open_kernel(translation, "kernel", why);
		return kernel ? open_headers(translation, where, kernel) : NULL;
	}
	if (strchr(where, '/') && !strstr(where, ".ko"))
		return dwarf_open_user_file(translation, where, why);

	const char *module = kernel_module_name(translation->arena, *where ? where : "kernel");
	struct debug_module *opened = open_kernel(translation, module, why);
	if (opened || strcmp(module, "kernel") == 0)
		return opened;
	return dwarf_open_user_file(translation, where, &ignored);
}

TRANSLATION_STATE_BY_KEY(struct opening, opened);

struct debug_module *debug_module_open(struct translation *translation, const char *where,
				       const char **why)
{
	struct opening *opening = opened(translation, where);
	if (!opening->module && !opening->why)
		opening->module = open_place(translation, arena_string(translation->arena, where),
					     &opening->why);
	if (!opening->module)
		*why = opening->why;
	return opening->module;
}
