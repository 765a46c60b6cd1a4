/* stapbpf.c - runs a module that `stap -p4` has made. */
#include "config.h"

#include "runtime/run/command_line.h"

#include <getopt.h>
#include <stdio.h>

static const char usage[] =
	"Usage: stapbpf [OPTION...] MODULE.bo [GLOBAL=VALUE...]\n"
	"Runs a SystemTap script that 'stap -p4' has translated.\n"
	"\n"
	"  -c COMMAND     start COMMAND as the target, and stop when it ends\n"
	"  -x PID         make that process the target\n"
	"  -o FILE        write the output to FILE\n"
	"  --format NAME  write results as text, json, flamegraph or pprof\n"
	"  -S MB[,COUNT]  start a new -o file every MB megabytes, keeping COUNT\n"
	"  -F             with -o, go into the background and print the process id\n"
	"  -s MEGABYTES   the size of each CPU's output buffer\n"
	"  -T SECONDS     stop after that time\n"
	"  -v, --verbose  say more; may be repeated\n"
	"  -w             leave out warnings\n"
	"  -V, --version  print the version\n"
	"  -h, --help     print this text\n";

static int take_options(struct arena *arena, struct run_options *options, int count,
			char **arguments)
{
	static const struct option long_options[] = {
		{ "cgroup", required_argument, NULL, OPTION_CGROUP },
		{ "format", required_argument, NULL, OPTION_FORMAT },
		{ "verbose", no_argument, NULL, 'v' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	for (int letter; (letter = getopt_long(count, arguments, "c:x:o:S:Fs:T:vwVh", long_options,
					       NULL)) >= 0;) {
		if (letter == 'V')
			return puts("stapbpf (" PACKAGE_NAME ") " PACKAGE_VERSION) < 0;
		if (letter == 'h')
			return fputs(usage, stdout) < 0;
		int status = take_option(arena, options, letter, optarg);
		if (status != CARRY_ON)
			return status;
	}
	return CARRY_ON;
}

int main(int count, char **arguments)
{
	struct run_options options = default_run_options();
	struct arena *arena = arena_create();
	int status = take_options(arena, &options, count, arguments);
	if (status == CARRY_ON)
		status = run_stored_module(arena, arguments[optind], arguments + optind + 1,
					   &options);
	arena_destroy(arena);
	return status;
}
