/* stapbpf.c - runs a module that `stap -p4` has made. */
#include "config.h"

#include "common/module/run.h"
#include "common/stored/module_file.h"
#include "runtime/kernel/assumptions.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	CARRY_ON = -1,
	OPTION_FORMAT = 256,
	LARGEST_RING_MEGABYTES = 2048,
};

#define LONGEST_SECONDS 1e9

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

static PRINTF_LIKE(1, 2) int refuse(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fputs("ERROR: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	return EXIT_FAILURE;
}

/* Returns 0 unless TEXT is a number from 1 to MOST. */
static long parse_count(const char *text, long most)
{
	char *end;
	errno = 0;
	long number = strtol(text, &end, 10);
	return errno || *end || number < 1 || number > most ? 0 : number;
}

static uint64_t parse_seconds(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);
	return !*end && seconds > 0 && seconds < LONGEST_SECONDS ? (uint64_t)(seconds * 1e9) : 0;
}

static int unless(const char *problem)
{
	return problem ? refuse("%s", problem) : CARRY_ON;
}

/* Returns CARRY_ON or an exit status. */
static int take_option(struct arena *arena, struct run_options *options, int letter,
		       const char *argument)
{
	switch (letter) {
	case 'c':
		options->command = argument;
		return CARRY_ON;
	case 'x':
		options->target_pid = (int)parse_count(argument, INT_MAX);
		return options->target_pid ? CARRY_ON
					   : refuse("-x takes a process id, not '%s'", argument);
	case 'o':
		options->output_path = argument;
		return CARRY_ON;
	case OPTION_FORMAT:
		return unless(set_output_format(arena, options, argument));
	case 'S':
		return unless(set_rotation(arena, options, argument));
	case 'F':
		options->detach = true;
		return CARRY_ON;
	case 's':
		options->ring_size = (uint64_t)parse_count(argument, LARGEST_RING_MEGABYTES) << 20;
		return options->ring_size ? CARRY_ON
					  : refuse("-s takes megabytes from 1 to %d, not '%s'",
						   LARGEST_RING_MEGABYTES, argument);
	case 'T':
		options->duration = parse_seconds(argument);
		return options->duration ? CARRY_ON
					 : refuse("-T takes seconds, not '%s'", argument);
	case 'v':
		options->verbosity++;
		return CARRY_ON;
	case 'w':
		options->hide_warnings = true;
		return CARRY_ON;
	case 'V':
		return puts("stapbpf (" PACKAGE_NAME ") " PACKAGE_VERSION) < 0;
	case 'h':
		return fputs(usage, stdout) < 0;
	default:
		fputs("Try 'stapbpf --help'.\n", stderr);
		return EXIT_FAILURE;
	}
}

static int take_options(struct arena *arena, struct run_options *options, int count,
			char **arguments)
{
	static const struct option long_options[] = {
		{ "format", required_argument, NULL, OPTION_FORMAT },
		{ "verbose", no_argument, NULL, 'v' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	for (int letter; (letter = getopt_long(count, arguments, "c:x:o:S:Fs:T:vwVh", long_options,
					       NULL)) >= 0;) {
		int status = take_option(arena, options, letter, optarg);
		if (status != CARRY_ON)
			return status;
	}
	if (options->command && options->target_pid)
		return refuse("-c and -x exclude each other");
	return optind < count ? unless(check_output_options(options))
			      : refuse("no module was named.  Try 'stapbpf --help'.");
}

static int run_file(struct arena *arena, const char *path, const struct run_options *options)
{
	struct module module;
	const char *problem = module_read(arena, path, &module);
	if (problem)
		return refuse("%s", problem);
	struct string_list differences = broken_assumptions(arena, &module);
	VECTOR_EACH (difference, differences)
		refuse("%s cannot run here: %s", path, *difference);
	if (!differences.count)
		return run_module(&module, options);
	fputs("Translate the script again for this machine.\n", stderr);
	return EXIT_FAILURE;
}

int main(int count, char **arguments)
{
	const char *no_colour = getenv("NO_COLOR");
	struct run_options options = { .colour = isatty(STDERR_FILENO) &&
						 !(no_colour && *no_colour) };
	struct arena *arena = arena_create();
	int status = take_options(arena, &options, count, arguments);
	for (int index = optind + 1; index < count; index++)
		VECTOR_PUSH(arena, options.assignments, arguments[index]);
	if (status == CARRY_ON)
		status = run_file(arena, arguments[optind], &options);
	arena_destroy(arena);
	return status;
}
