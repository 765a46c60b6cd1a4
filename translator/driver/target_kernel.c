#include "translator/driver/target_kernel.h"

#include "translator/driver/folders.h"
#include "translator/driver/options.h"
#include "translator/syntax/source.h"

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
	if (settings->for_other_kernel && will_run)
		return complain("kernel %s is not the running one, %s; add -p4 to make a module, "
				"and run that with stapbpf where it belongs",
				settings->kernel_release, running.release);

	/* For a run, a root is only where the programs are, as for a container. */
	settings->for_other_kernel |= settings->sysroot[0] && !will_run;
	return true;
}
