/* headers.c - the types of the C library are built in, so that they need not be installed.  Any
 * other header is read. */
#include "translator/debuginfo/open/headers.h"

#include "translator/c/headers.h"
#include "translator/debuginfo/dwarf/module.h"

__asm__(".pushsection .rodata\n"
	"libc_types_start: .incbin \"translator/debuginfo/open/libc_types.elf\"\n"
	"libc_types_end:\n"
	".popsection");
extern const char libc_types_start[] __attribute__((visibility("hidden")));
extern const char libc_types_end[] __attribute__((visibility("hidden")));

struct headers {
	struct debug_module interface;
	struct translation *translation;
	struct debug_module *built_in; /* NULL if the headers are the user's own */
	struct debug_module *read;
	const char *why; /* it could not be */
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

static struct debug_module *read_types(struct headers *headers)
{
	if (!headers->read && !headers->why)
		headers->read = c_read_headers(headers->translation, headers->interface.name,
					       &headers->why);
	return headers->read;
}

static struct debug_type *find_type(struct debug_module *interface, const char *name)
{
	struct headers *headers = (struct headers *)interface;
	struct debug_type *type =
		headers->built_in ? dwarf_find_type(headers->built_in, name) : NULL;
	return type || !read_types(headers) ? type : headers->read->find_type(headers->read, name);
}

static bool find_enumerator(struct debug_module *interface, const char *name, int64_t *value)
{
	struct headers *headers = (struct headers *)interface;
	return (headers->built_in && dwarf_find_enumerator(headers->built_in, name, value)) ||
	       (read_types(headers) && headers->read->find_enumerator(headers->read, name, value));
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

struct debug_module *open_user_headers(struct translation *translation, const char *where,
				       const char **why)
{
	struct headers *headers = ARENA_NEW(translation->arena, struct headers);
	headers->interface = (struct debug_module){ where,       SPACE_USER,      find_type,
						    find_global, find_enumerator, NULL };
	headers->translation = translation;
	if (!strstr(where, "</") && !strstr(where, "<."))
		headers->built_in = built_in_types(translation);
	if (headers->built_in || read_types(headers))
		return &headers->interface;
	*why = headers->why;
	return NULL;
}
