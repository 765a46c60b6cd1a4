#include "runtime/kernel/assumptions.h"

#include "common/architectures/cpu.h"
#include "common/elf/debug_file.h"
#include "common/kernel/kernel_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

static const char *check_equal(struct arena *arena, const char *what, const char *assumed,
			       const char *found)
{
	if (strcmp(assumed, found) == 0)
		return NULL;
	return arena_printf(arena, "it was made for %s %s, and this machine has %s", what, assumed,
			    found);
}

static const char *check_types(struct arena *arena, const struct module_assumption *assumption)
{
	const char *owner = strcmp(assumption->subject, "vmlinux") == 0
				    ? "the kernel"
				    : arena_printf(arena, "kernel module %s", assumption->subject);
	size_t size;
	const void *bytes = kernel_btf_bytes(arena, assumption->subject, &size);
	if (!bytes)
		return arena_printf(arena, "it uses the types of %s, whose BTF cannot be read: %s",
				    owner, strerror(errno));
	if (strcmp(kernel_btf_identity(arena, bytes, size), assumption->value) == 0)
		return NULL;
	return arena_printf(arena, "it was made for another build of %s, whose types differ",
			    owner);
}

static const char *check_file(struct arena *arena, const struct module_assumption *assumption)
{
	const char *why;
	const struct elf_file *file = elf_file_open(arena, "", assumption->subject, &why);
	if (!file)
		return why;
	return check_equal(arena, arena_printf(arena, "%s with build id", assumption->subject),
			   assumption->value, elf_file_identity(file));
}

static const char *check_inode(struct arena *arena, const struct module_assumption *assumption)
{
	struct stat status = { 0 };
	stat(assumption->subject, &status);
	return check_equal(arena, arena_printf(arena, "%s with inode", assumption->subject),
			   assumption->value, arena_printf(arena, "%ju", (uintmax_t)status.st_ino));
}

static const char *check(struct arena *arena, const struct module_assumption *assumption)
{
	struct utsname system;
	uname(&system);
	switch ((enum assumption_kind)assumption->kind) {
	case ASSUME_ARCHITECTURE:
		return check_equal(arena, "the architecture", assumption->value, cpu_name);
	case ASSUME_KERNEL_TYPES:
		return check_types(arena, assumption);
	case ASSUME_KERNEL_BUILD:
		return check_equal(arena, "kernel", assumption->value, system.release);
	case ASSUME_FILE:
		return check_file(arena, assumption);
	case ASSUME_INODE:
		return check_inode(arena, assumption);
	}
	return NULL;
}

struct string_list broken_assumptions(struct arena *arena, const struct module *module)
{
	struct string_list differences = { 0 };
	VECTOR_EACH (assumption, module->assumptions) {
		const char *difference = check(arena, assumption);
		if (difference)
			VECTOR_PUSH(arena, differences, difference);
	}
	return differences;
}
