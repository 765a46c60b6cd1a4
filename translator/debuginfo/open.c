/* open.c - which reader answers for the place that @cast or @var names. */
#include "translator/debuginfo/dwarf/open.h"

#include "translator/debuginfo/declared_type.h"
#include "translator/debuginfo/kernel.h"

/* A set of headers, answered from types that are already compiled. */
struct header_module {
	struct debug_module module;
	struct translation *translation;
	struct debug_module *first; /* where to look first; for user headers it may be NULL */
};

/* The C library's structures that system calls take as they are, with the kernel's names. */
static const struct {
	const char *name, *in_kernel;
} shared_structures[] = {
	{ "cmsghdr", "cmsghdr" },
	{ "epoll_event", "epoll_event" },
	{ "flock", "flock" },
	{ "in6_addr", "in6_addr" },
	{ "in_addr", "in_addr" },
	{ "iovec", "iovec" },
	{ "itimerspec", "__kernel_itimerspec" },
	{ "itimerval", "__kernel_old_itimerval" },
	{ "linger", "linger" },
	{ "msghdr", "user_msghdr" },
	{ "pollfd", "pollfd" },
	{ "rlimit", "rlimit" },
	{ "rusage", "rusage" },
	{ "sockaddr", "sockaddr" },
	{ "sockaddr_in", "sockaddr_in" },
	{ "sockaddr_in6", "sockaddr_in6" },
	{ "sockaddr_ll", "sockaddr_ll" },
	{ "sockaddr_nl", "sockaddr_nl" },
	{ "sockaddr_storage", "__kernel_sockaddr_storage" },
	{ "sockaddr_un", "sockaddr_un" },
	{ "stat", "stat" },
	{ "statfs", "statfs" },
	{ "statx", "statx" },
	{ "sysinfo", "sysinfo" },
	{ "timespec", "__kernel_timespec" },
	{ "timeval", "__kernel_old_timeval" },
	{ "timezone", "timezone" },
	{ "tms", "tms" },
	{ "ucred", "ucred" },
	{ "utimbuf", "utimbuf" },
	{ "utsname", "new_utsname" },
	{ "winsize", "winsize" },
};

static struct debug_type *find_user_header_type(struct debug_module *module, const char *name)
{
	struct header_module *headers = (struct header_module *)module;
	struct translation *translation = headers->translation;
	struct debug_type *type =
		headers->first ? headers->first->find_type(headers->first, name) : NULL;
	if (type || (type = declared_integer(translation, name)))
		return type;

	if (strncmp(name, "struct ", strlen("struct ")) == 0)
		name += strlen("struct ");
	for (size_t index = 0; index < ARRAY_LENGTH(shared_structures); index++) {
		const char *why;
		struct btf_module *kernel;
		if (strcmp(shared_structures[index].name, name) != 0 ||
		    !(kernel = kernel_types(translation, "kernel", &why)))
			continue;
		struct btf_module *view =
			btf_module_create(translation, module->name, kernel->file, NULL);
		view->module.space = SPACE_USER;
		return view->module.find_type(&view->module, shared_structures[index].in_kernel);
	}
	return NULL;
}

/* A kernel header's type may be one that only a module uses. */
static struct debug_type *find_kernel_header_type(struct debug_module *module, const char *name)
{
	struct header_module *headers = (struct header_module *)module;
	struct debug_type *type = headers->first->find_type(headers->first, name);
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

static bool find_header_global(struct debug_module *module, struct builder builder,
			       const struct site *site, const char *name,
			       struct target_value *value, const char **why)
{
	struct debug_module *first = ((struct header_module *)module)->first;
	if (module->space == SPACE_KERNEL)
		return first->find_global(first, builder, site, name, value, why);
	*why = "a header defines no variables: name the program or library instead";
	return false;
}

static bool find_header_enumerator(struct debug_module *module, const char *name, int64_t *value)
{
	struct debug_module *first = ((struct header_module *)module)->first;
	return first && first->find_enumerator && first->find_enumerator(first, name, value);
}

static struct debug_module *open_headers(struct translation *translation, const char *where,
					 enum address_space space, struct debug_module *first)
{
	struct header_module *headers = ARENA_NEW(translation->arena, struct header_module);
	headers->module = (struct debug_module){
		.name = where,
		.space = space,
		.find_type = space == SPACE_USER ? find_user_header_type : find_kernel_header_type,
		.find_global = find_header_global,
		.find_enumerator = find_header_enumerator,
	};
	headers->translation = translation;
	headers->first = first;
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
		return open_headers(translation, where, SPACE_USER,
				    dwarf_open_user_headers(translation, where, &ignored));
	if (strncmp(where, "kernel<", strlen("kernel<")) == 0) {
		struct debug_module *kernel = open_kernel(translation, "kernel", why);
		return kernel ? open_headers(translation, where, SPACE_KERNEL, kernel) : NULL;
	}
	if (strchr(where, '/') && !strstr(where, ".ko"))
		return dwarf_open_user_file(translation, where, why);

	const char *module = kernel_module_name(translation->arena, *where ? where : "kernel");
	struct debug_module *opened = open_kernel(translation, module, why);
	if (opened || strcmp(module, "kernel") == 0)
		return opened;
	return dwarf_open_user_file(translation, where, &ignored);
}

struct debug_module *debug_module_open(struct translation *translation, const char *where,
				       const char **why)
{
	struct opening {
		struct debug_module *module;
		const char *why;
	};
	struct arena *arena = translation->arena;
	const char *key = arena_printf(arena, "debug module %s", where);
	struct opening *opening = table_find_name(&translation->caches, key);
	if (!opening) {
		opening = ARENA_NEW(arena, struct opening);
		opening->module =
			open_place(translation, arena_string(arena, where), &opening->why);
		*table_insert_name(arena, &translation->caches, key) = opening;
	}
	if (!opening->module)
		*why = opening->why;
	return opening->module;
}
