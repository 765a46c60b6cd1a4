/* command_line.h - what stapbpf and staprun share.  Options are named by stapbpf's letters. */
#ifndef BPFTAP_COMMAND_LINE_H
#define BPFTAP_COMMAND_LINE_H
#include "common/base/diagnostics.h"
#include "common/module/run.h"

enum {
	CARRY_ON = -1, /* instead of an exit status */
	OPTION_FORMAT = 256,
	OPTION_CGROUP,
};

/* Prints "ERROR: ...", and returns a failing exit status. */
#define refuse(...) (complain(__VA_ARGS__) ? EXIT_SUCCESS : EXIT_FAILURE)

struct run_options default_run_options(void);

/* Returns CARRY_ON or an exit status. */
int take_option(struct arena *arena, struct run_options *options, int letter, const char *argument);

/* Runs the module at PATH, which may be NULL, with the globals that ASSIGNMENTS set, which end with
 * NULL.  Returns the exit status. */
int run_stored_module(struct arena *arena, const char *path, char **assignments,
		      struct run_options *options);
#endif
