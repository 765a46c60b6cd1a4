#include "translator/driver/target_kernel.h"

#include "translator/driver/folders.h"
#include "translator/driver/options.h"
#include "translator/syntax/source.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/utsname.h>

static bool use_build_tree(struct arena *arena, struct settings *settings)
{
	const char *tree = settings->kernel_release;
	const char *path = arena_printf(arena, "%s/include/config/kernel.release", tree);
	const char *why;
	const struct source *file = source_from_path(arena, path, &why);
	if (!file)
		return complain("-r %s is no kernel build tree: cannot read %s: %s", tree, path,
				why);
	settings->kernel_tree = tree;
	settings->kernel_release = arena_copy(arena, file->text, strcspn(file->text, "\n"));
	return true;
}

static bool use_sysroot(struct arena *arena, struct settings *settings)
{
	const char *root = resolved_path(arena, settings->sysroot);
	if (!root || !is_folder(root))
		return complain("--sysroot %s: there is no such folder", settings->sysroot);
	settings->sysroot = strcmp(root, "/") == 0 ? "" : root;
	return true;
}

/* The releases of the kernel images under ROOT, perhaps with repeats. */
static struct string_list releases_under(struct arena *arena, const char *root)
{
	static const char *const folders[] = { "boot", "usr/lib/debug/boot" };
	struct string_list releases = { 0 };
	for (size_t index = 0; index < ARRAY_LENGTH(folders); index++) {
		DIR *folder = opendir(arena_printf(arena, "%s/%s", root, folders[index]));
		if (!folder)
			continue;
		for (const struct dirent *entry; (entry = readdir(folder));)
			if (fnmatch("vmlinu[xz]-[0-9]*", entry->d_name, 0) == 0)
				VECTOR_PUSH(arena, releases,
					    arena_string(arena, strchr(entry->d_name, '-') + 1));
		closedir(folder);
	}
	return releases;
}

/* Unless -r names another, a root means the one kernel in it; if it has none, it is only where
 * programs are. */
static bool use_kernel_of_root(struct arena *arena, struct settings *settings)
{
	struct string_list releases = releases_under(arena, settings->sysroot);
	settings->for_other_kernel =
		releases.count ||
		is_folder(arena_printf(arena, "%s/sys/kernel/btf", settings->sysroot));
	if (VECTOR_ANY(release, releases, strcmp(*release, settings->kernel_release) == 0))
		return true;
	VECTOR_EACH (release, releases)
		if (strcmp(*release, releases.items[0]) != 0)
			return complain(
				"%s has several kernels, such as %s and %s; choose one with -r",
				settings->sysroot, releases.items[0], *release);
	if (releases.count)
		settings->kernel_release = releases.items[0];
	return true;
}

bool choose_kernel(struct arena *arena, struct settings *settings, bool will_run)
{
	struct utsname running;
	uname(&running);
	if (!settings->kernel_release)
		settings->kernel_release = getenv("SYSTEMTAP_RELEASE");
	if (!settings->kernel_release || !settings->kernel_release[0])
		settings->kernel_release = arena_string(arena, running.release);
	if (strchr(settings->kernel_release, '/') && !use_build_tree(arena, settings))
		return false;
	if (settings->sysroot[0] && !use_sysroot(arena, settings))
		return false;

	settings->for_other_kernel = strcmp(settings->kernel_release, running.release) != 0;
	if (will_run)
		return !settings->for_other_kernel ||
		       complain("kernel %s is not the running one, %s; add -p4 to make a module, "
				"and run that with stapbpf where it belongs",
				settings->kernel_release, running.release);
	return !settings->sysroot[0] || settings->for_other_kernel ||
	       use_kernel_of_root(arena, settings);
}
