/* The types in user headers.  Those of the C library are built in; for any other header, a C
 * compiler is asked, if there is one. */
#include "translator/debuginfo/dwarf/module.h"
#include "translator/debuginfo/dwarf/open.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
	"libc_types_start: .incbin \"translator/debuginfo/dwarf/libc_types.elf\"\n"
	"libc_types_end:\n"
	".popsection");
extern const char libc_types_start[] __attribute__((visibility("hidden")));
extern const char libc_types_end[] __attribute__((visibility("hidden")));

struct headers {
	struct debug_module interface;
	struct translation *translation;
	struct debug_module *built_in; /* NULL if the headers are the user's own */
	struct debug_module *compiled;
	bool has_compiled;
};

static struct debug_module *module_in(struct translation *translation, struct elf_file *file)
{
	return file ? &dwarf_module_of(translation, file, file->name, SPACE_USER)->view.interface : NULL;
}

TRANSLATION_STATE(struct elf_file *, library_types);

static struct debug_module *built_in_types(struct translation *translation)
{
	struct arena *arena = translation->arena;
	const char *why;
	struct elf_file *file = *library_types(translation);
	size_t size = libc_types_end - libc_types_start;
	if (!file)
		file = elf_file_from_memory(arena, arena_copy(arena, libc_types_start, size), size,
					    "the C library's headers", &why);
	*library_types(translation) = file;
	return module_in(translation, file);
}

static bool run_compiler(const struct string_list *words, int output)
{
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status = -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawnp(&child, words->items[0], &actions, NULL, (char *const *)words->items,
			 environ) == 0)
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	return status == 0;
}

static struct debug_module *compile(struct translation *translation, const char *where)
{
	static const char *const command[] = {
		"cc",
		"-D_GNU_SOURCE",
		"-g",
		"-fno-eliminate-unused-debug-types",
		"-shared",
		"-fPIC",
		"-nostdlib",
		"-o",
		"/proc/self/fd/1",
		"-x",
		"c",
		"-",
	};
	struct arena *arena = translation->arena;
	struct string_list words = { 0 };
	for (size_t index = 0; index < ARRAY_LENGTH(command); index++)
		VECTOR_PUSH(arena, words, command[index]);
	for (const char *name = where; (name = strchr(name, '<'));) {
		name++;
		VECTOR_PUSH(arena, words, "-include");
		/* A compiler takes a word that starts with `@` for a file of options. */
		VECTOR_PUSH(arena, words,
			    arena_printf(arena, "%s%.*s", *name == '@' ? "./" : "",
					 (int)strcspn(name, ">"), name));
	}
	VECTOR_PUSH(arena, words, NULL);

	const char *why;
	int output = memfd_create("types", MFD_CLOEXEC);
	if (output >= 0 && run_compiler(&words, output))
		return module_in(translation, elf_file_adopt(arena, output, "", where, &why));
	if (output >= 0)
		close(output);
	return NULL;
}

static struct debug_module *compiled_types(struct headers *headers)
{
	if (!headers->has_compiled)
		headers->compiled = compile(headers->translation, headers->interface.name);
	headers->has_compiled = true;
	return headers->compiled;
}

static struct debug_type *find_type(struct debug_module *interface, const char *name)
{
	struct headers *headers = (struct headers *)interface;
	struct debug_type *type =
		headers->built_in ? dwarf_find_type(headers->built_in, name) : NULL;
	return type || !compiled_types(headers) ? type : dwarf_find_type(headers->compiled, name);
}

static bool find_enumerator(struct debug_module *interface, const char *name, int64_t *value)
{
	struct headers *headers = (struct headers *)interface;
	return (headers->built_in && dwarf_find_enumerator(headers->built_in, name, value)) ||
	       (compiled_types(headers) && dwarf_find_enumerator(headers->compiled, name, value));
}

static bool find_global(struct debug_module *interface, struct builder builder,
			const struct site *site, const char *name, struct target_value *value,
			const char **why)
{
	(void)site, (void)value;
	*why = arena_printf(builder.arena, "%s cannot say where '%s' is: name a program or library",
			    interface->name, name);
	return false;
}

struct debug_module *dwarf_open_user_headers(struct translation *translation, const char *where,
					     const char **why)
{
	struct headers *headers = ARENA_NEW(translation->arena, struct headers);
	headers->interface = (struct debug_module){ where,       SPACE_USER,      find_type,
						    find_global, find_enumerator, NULL };
	headers->translation = translation;
	if (!strstr(where, "</") && !strstr(where, "<."))
		headers->built_in = built_in_types(translation);
	if (headers->built_in || compiled_types(headers))
		return &headers->interface;
	*why = arena_printf(translation->arena, "cannot compile %s with cc", where);
	return NULL;
}
