#include "runtime/run/command_line.h"

#include "common/stored/module_file.h"
#include "runtime/kernel/assumptions.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_RING_MEGABYTES = 4095
};

#define LONGEST_SECONDS 1e9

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

int take_option(struct arena *arena, struct run_options *options, int letter, const char *argument)
{
	switch (letter) {
	case 'c':
		options->command = argument;
		return CARRY_ON;
	case 'x':
		options->target_pid = (int)parse_count(argument, INT_MAX);
		return options->target_pid || strcmp(argument, "0") == 0
			       ? CARRY_ON
			       : refuse("-x takes a process id, not '%s'", argument);
	case 'o':
		options->output_path = argument;
		return CARRY_ON;
	case OPTION_CGROUP:
		options->cgroup = argument;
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
		return options->ring_size
			       ? CARRY_ON
			       : refuse("the buffer size must be megabytes from 1 to %d, not '%s'",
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
	default:
		fprintf(stderr, "Try '%s -h'.\n", program_invocation_short_name);
		return EXIT_FAILURE;
	}
}

struct run_options default_run_options(void)
{
	const char *no_colour = getenv("NO_COLOR");
	return (struct run_options){ .colour =
					     isatty(STDERR_FILENO) && !(no_colour && *no_colour) };
}

int run_stored_module(struct arena *arena, const char *path, char **assignments,
		      struct run_options *options)
{
	if (options->command && options->target_pid)
		return refuse("-c and -x exclude each other");
	if (!path)
		return refuse("no module was named.  Try '%s -h'.", program_invocation_short_name);
	for (; *assignments; assignments++)
		VECTOR_PUSH(arena, options->assignments, *assignments);
	struct module module;
	const char *problem = check_output_options(options);
	if (!problem)
		problem = module_read(arena, path, &module);
	if (problem)
		return refuse("%s", problem);
	struct string_list differences = broken_assumptions(arena, &module);
	VECTOR_EACH (difference, differences)
		complain("%s cannot run here: %s", path, *difference);
	if (!differences.count)
		return run_module(&module, options);
	fputs("Translate the script again for this machine.\n", stderr);
	return EXIT_FAILURE;
}
