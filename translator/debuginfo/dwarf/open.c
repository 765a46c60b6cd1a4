/* Opening the modules that @cast, @var and the kernel's provider name. */
#include "translator/debuginfo/dwarf/open.h"

#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/debuginfo/dwarf/variables.h"
#include "translator/debuginfo/kernel/kernel.h"

#include <fcntl.h>

struct debug_module *dwarf_open_user_file(struct translation *translation, const char *path,
					  const char **why)
{
	struct elf_file_list files =
		user_files_matching(translation, translation->settings->target_pid, path, why);
	if (!files.count)
		return NULL;
	struct elf_file *file = files.items[0];
	struct dwarf_module *module = dwarf_module_of(translation, file, file->name, SPACE_USER);
	user_file_assume(translation, file);
	return dwarf_view_from((struct code_place){ .module = module });
}

/* The build id of the running kernel or of a loaded module, or NULL. */
static const char *running_build_id(struct translation *translation, const char *module)
{
	struct arena *arena = translation->arena;
	if (translation->settings->for_other_kernel)
		return NULL;
	size_t size = 0;
	const char *path =
		strcmp(module, "kernel") == 0
			? "/sys/kernel/notes"
			: arena_printf(arena, "/sys/module/%s/notes/.note.gnu.build-id", module);
	const char *notes = read_whole_file(arena, AT_FDCWD, path, &size);
	for (size_t offset = 0; notes && offset + sizeof(GElf_Nhdr) <= size;) {
		GElf_Nhdr header;
		memcpy(&header, notes + offset, sizeof(header));
		size_t name = offset + sizeof(header),
		       contents = name + round_up(header.n_namesz, 4);
		offset = contents + round_up(header.n_descsz, 4);
		if (offset <= size && header.n_type == NT_GNU_BUILD_ID &&
		    header.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0)
			return spell_build_id(arena, notes + contents, header.n_descsz);
	}
	return NULL;
}

static const char *advise_package(struct translation *translation, const char *module)
{
	struct arena *arena = translation->arena;
	return arena_printf(
		arena,
		"the DWARF of %s is not installed: it is in the package "
		"linux-image-%s-dbg on Debian, linux-image-%s-dbgsym on Ubuntu and "
		"kernel-debuginfo on Fedora",
		strcmp(module, "kernel") == 0 ? "the kernel"
					      : arena_printf(arena, "module %s", module),
		translation->settings->kernel_release, translation->settings->kernel_release);
}

static struct elf_file *find_kernel_file(struct translation *translation, const char *written,
					 const char *module, const char **why)
{
	struct arena *arena = translation->arena;
	const char *ignored, *build_id = running_build_id(translation, module);
	const char *path = strchr(written, '/') ? written : kernel_image_path(translation, module);
	struct elf_file *file = path ? elf_file_open(arena, "", path, &ignored) : NULL;
	*why = advise_package(translation, module);
	if (file && build_id && strcmp(file->build_id, build_id) != 0) {
		*why = arena_printf(arena,
				    "'%s' does not match the running %s: it is of another build",
				    file->name, module);
		file = NULL;
	}
	struct elf_file *holder = file ? elf_file_debuginfo(file, &ignored) : NULL;
	return holder || !build_id ? holder : elf_file_by_build_id(arena, build_id);
}

static struct debug_module *open_kernel(struct translation *translation, const char *written,
					const char **why)
{
	const char *name = kernel_module_name(translation->arena, written);
	if (strcmp(name, "kernel") != 0 && kernel_module_is_built_in(translation, name))
		return dwarf_open_kernel(translation, "kernel", why);
	struct elf_file *file = find_kernel_file(translation, written, name, why);
	if (!file || (file->header.e_type == ET_REL && !elf_file_lay_out(file, why)))
		return NULL;
	struct dwarf_module *module = dwarf_module_of(translation, file, name, SPACE_KERNEL);
	if (!dwarf_module_read(module, why))
		return NULL;
	kernel_assume_build(translation);
	return &module->view.interface;
}

TRANSLATION_STATE_BY_KEY(struct opening, opened_kernel);

struct debug_module *dwarf_open_kernel(struct translation *translation, const char *module,
				       const char **why)
{
	struct opening *opening = opened_kernel(translation, module);
	if (!opening->module && !opening->why)
		opening->module = open_kernel(translation, module, &opening->why);
	if (!opening->module)
		*why = opening->why;
	return opening->module;
}

bool dwarf_kernel_is_installed(struct translation *translation, const char *module)
{
	const char *why,
		*path = kernel_image_path(translation,
					  kernel_module_is_built_in(translation, module) ? "kernel"
											 : module);
	struct elf_file *file = path ? elf_file_open(translation->arena, "", path, &why) : NULL;
	return file && elf_file_section(file, ".debug_info", NULL);
}
