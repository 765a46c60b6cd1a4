/* kernel_image.c - finds and opens the ELF files of a kernel and its modules. */
#include "common/base/text.h"
#include "translator/debuginfo/kernel/kernel.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

const char *kernel_module_name(struct arena *arena, const char *text)
{
	const char *slash = strrchr(text, '/');
	char *name = arena_string(arena, slash ? slash + 1 : text);
	char *suffix = strstr(name, ".ko");
	if (suffix)
		*suffix = '\0';
	bool in_class = false;
	for (char *next = name; *next; next++) {
		in_class = *next == '[' || (in_class && *next != ']');
		if (!in_class && (*next == '-' || *next == ','))
			*next = '_';
	}
	return name;
}

/* The folders that may hold boot/ and lib/modules/, those for debug files first. */
static struct string_list search_roots(struct translation *translation)
{
	struct arena *arena = translation->arena;
	const char *sysroot = translation->settings->sysroot;
	const char *variable = getenv("SYSTEMTAP_DEBUGINFO_PATH");
	char *list = arena_string(arena, variable ? variable : "");
	struct string_list roots = { 0 };
	for (const char *entry; (entry = strsep(&list, ":"));)
		if (entry[0] == '/')
			VECTOR_PUSH(arena, roots, entry);
	VECTOR_PUSH(arena, roots, arena_printf(arena, "%s/usr/lib/debug", sysroot));
	VECTOR_PUSH(arena, roots, sysroot);

	/* A tree with a kernel's debug files unpacked in it may hold the rest of it too. */
	for (size_t index = 0, count = roots.count - 2; index < count; index++) {
		const char *debug = strstr(roots.items[index], "/usr/lib/debug");
		if (debug)
			VECTOR_PUSH(arena, roots,
				    arena_copy(arena, roots.items[index],
					       (size_t)(debug - roots.items[index])));
	}
	return roots;
}

const char *kernel_file_path(struct translation *translation, const char *relative)
{
	struct string_list roots = search_roots(translation);
	VECTOR_EACH (root, roots) {
		const char *path = arena_printf(translation->arena, "%s/%s", *root, relative);
		if (access(path, R_OK) == 0)
			return path;
	}
	return NULL;
}

static const char *find_vmlinux(struct translation *translation)
{
	static const struct {
		const char *before, *after;
	} places[] = {
		{ "boot/vmlinux-", "" },
		{ "lib/modules/", "/vmlinux" },
		{ "lib/modules/", "/build/vmlinux" },
		{ "boot/vmlinuz-", "" },
		{ "lib/modules/", "/vmlinuz" },
	};
	const char *tree = translation->settings->kernel_tree;
	const char *path = tree ? arena_printf(translation->arena, "%s/vmlinux", tree) : NULL;
	if (path && access(path, R_OK) != 0)
		path = NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(places) && !path; index++)
		path = kernel_file_path(
			translation,
			arena_printf(translation->arena, "%s%s%s", places[index].before,
				     translation->settings->kernel_release, places[index].after));
	return path;
}

/* Adds the paths that start the lines of the file LIST, in the kernel's module folder. */
static void read_module_list(struct translation *translation, const char *list,
			     struct string_list *paths)
{
	struct arena *arena = translation->arena;
	const char *path = kernel_file_path(
		translation, arena_printf(arena, "lib/modules/%s/%s",
					  translation->settings->kernel_release, list));
	char *text = path ? read_whole_file(arena, AT_FDCWD, path, NULL) : NULL;
	for (char *line; (line = strsep(&text, "\n"));) {
		char *suffix = strstr(line, ".ko");
		if (!suffix)
			continue;
		suffix[strlen(".ko")] = '\0';
		VECTOR_PUSH(arena, *paths, line);
	}
}

TRANSLATION_STATE(struct string_list *, known_paths);

/* Relative to the kernel's module folder, without any suffix of compression. */
static const struct string_list *module_paths(struct translation *translation)
{
	struct string_list *paths = *known_paths(translation);
	if (paths)
		return paths;
	paths = ARENA_NEW(translation->arena, struct string_list);
	read_module_list(translation, "modules.dep", paths);
	if (!paths->count)
		read_module_list(translation, "modules.order", paths);
	*known_paths(translation) = paths;
	return paths;
}

static const char *path_of_module(struct arena *arena, const struct string_list *paths,
				  const char *module)
{
	return VECTOR_PICK(path, *paths, strcmp(kernel_module_name(arena, *path), module) == 0);
}

struct string_list kernel_installed_modules(struct translation *translation, const char *pattern)
{
	struct string_list names = { 0 };
	const struct string_list *paths = module_paths(translation);
	VECTOR_EACH (path, *paths) {
		const char *name = kernel_module_name(translation->arena, *path);
		if (fnmatch(pattern, name, 0) == 0)
			VECTOR_PUSH(translation->arena, names, name);
	}
	return names;
}

bool kernel_module_is_built_in(struct translation *translation, const char *module)
{
	struct string_list paths = { 0 };
	read_module_list(translation, "modules.builtin", &paths);
	return path_of_module(translation->arena, &paths, module);
}

const char *kernel_image_path(struct translation *translation, const char *module)
{
	static const char *const suffixes[] = { "", ".xz", ".zst", ".gz" };
	if (strcmp(module, "kernel") == 0)
		return find_vmlinux(translation);
	const char *relative =
		path_of_module(translation->arena, module_paths(translation), module);
	const char *path = NULL;
	for (size_t index = 0; relative && index < ARRAY_LENGTH(suffixes) && !path; index++)
		path = kernel_file_path(translation,
					arena_printf(translation->arena, "lib/modules/%s/%s%s",
						     translation->settings->kernel_release,
						     relative, suffixes[index]));
	return path;
}

struct image {
	int descriptor;
	Elf *elf;
};

static void close_image(void *object)
{
	struct image *image = object;
	elf_end(image->elf);
	close(image->descriptor);
}

SESSION_STATE_BY_KEY(struct image *, opened_image);

static Elf *open_image(struct translation *translation, const char *module)
{
	struct arena *arena = translation->session->arena;
	struct image *image = *opened_image(translation, module);
	if (image)
		return image->elf;
	image = ARENA_NEW(arena, struct image);
	*opened_image(translation, module) = image;

	const char *path = kernel_image_path(translation, module);
	image->descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (image->descriptor < 0)
		return NULL;
	elf_version(EV_CURRENT);
	image->elf = dwelf_elf_begin(image->descriptor); /* which also unpacks a boot image */
	arena_defer(arena, close_image, image);
	return image->elf;
}

static Elf_Data *section_data(Elf *elf, const char *wanted, GElf_Shdr *header)
{
	size_t names;
	if (!elf || elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, header)
					   ? elf_strptr(elf, names, header->sh_name)
					   : NULL;
		if (name && strcmp(name, wanted) == 0 && header->sh_type != SHT_NOBITS)
			return elf_getdata(section, NULL);
	}
	return NULL;
}

const void *kernel_image_section(struct translation *translation, const char *module,
				 const char *section, size_t *size)
{
	GElf_Shdr header;
	Elf_Data *data = section_data(open_image(translation, module), section, &header);
	if (!data)
		return NULL;
	*size = data->d_size;
	return data->d_buf;
}

/* The letter that /proc/kallsyms would show, or 0 for what is gone once the kernel is up. */
static char symbol_letter(Elf *elf, const GElf_Sym *symbol)
{
	size_t names;
	GElf_Shdr header;
	if (symbol->st_shndx == SHN_UNDEF || elf_getshdrstrndx(elf, &names) != 0 ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header))
		return 0;
	const char *section = elf_strptr(elf, names, header.sh_name);
	if (!section || starts_with(section, ".init") || starts_with(section, ".exit"))
		return 0;
	bool is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
		return is_local ? 't' : 'T';
	case STT_OBJECT:
	case STT_NOTYPE:
		return is_local ? 'd' : 'D';
	default:
		return 0;
	}
}

struct kernel_symbol_list *kernel_image_symbols(struct translation *translation, const char *module)
{
	Elf *elf = open_image(translation, module);
	GElf_Shdr header;
	Elf_Data *data = section_data(elf, ".symtab", &header);
	if (!data)
		return NULL;
	struct kernel_symbol_list *symbols =
		ARENA_NEW(translation->arena, struct kernel_symbol_list);
	GElf_Sym symbol;
	for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		char letter = symbol_letter(elf, &symbol);
		if (name && *name && letter && !starts_with(name, "__pfx_"))
			VECTOR_PUSH(translation->arena, *symbols,
				    (struct kernel_symbol){
					    .name = name,
					    .module = strcmp(module, "kernel") == 0 ? "" : module,
					    .address = symbol.st_value,
					    .type = letter,
				    });
	}
	return symbols;
}
