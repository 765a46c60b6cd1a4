/* stap: translates a script and runs it. */
#include "config.h"
#include "translator/driver/passes.h"
#include "translator/driver/remote.h"

#include <elfutils/libdwfl.h>
#include <errno.h>

/* Wrappers take the first version that they see for SystemTap's, and the next for that of elfutils.
 */
static void print_version(void)
{
	printf("Systemtap translator/driver (version " LANGUAGE_LEVEL "/%s, " PACKAGE_STRING ")\n"
	       "This is free software; see the source for copying conditions.\n"
	       "supported kernel versions: 6.1 and later\n"
	       "enabled features: BPF\n",
	       dwfl_version(NULL));
}

static int carry_out(struct options *options)
{
	if (options->task == TASK_HELP) {
		print_usage(stdout);
		return 0;
	}
	if (options->task == TASK_VERSION) {
		print_version();
		return 0;
	}
	if (options->task == TASK_SERVE_REMOTE)
		return serve_remote(options);
	if (!complete_options(options))
		return 1;

	const struct source *script = NULL;
	if (options->task == TASK_SCRIPT && !options->subject && !options->script_name)
		return 0;
	if (options->task == TASK_SCRIPT && !(script = load_main_script(options)))
		return 1;
	return options->remotes.count ? run_on_remotes(options, script)
				      : run_passes(options, script);
}

int main(int count, char **words)
{
	struct arena *arena = arena_create();
	struct options options = default_options(arena);
	int status = read_command_line(&options, count - 1, words + 1) ? carry_out(&options) : 1;
	if (fflush(stdout) != 0 || (!status && ferror(stdout)))
		status = !complain("cannot write to standard output: %s", strerror(errno));
	arena_destroy(arena);
	return status;
}
