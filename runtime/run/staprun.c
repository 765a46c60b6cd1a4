/* staprun.c - runs a module that `stap -p4` has made, with the options of SystemTap's staprun. */
#include "config.h"

#include "runtime/run/command_line.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char usage[] =
	"Usage: staprun [OPTION...] MODULE [GLOBAL=VALUE...]\n"
	"Runs a SystemTap script that 'stap -p4' has translated.\n"
	"\n"
	"  -c COMMAND     start COMMAND as the target, and stop when it ends\n"
	"  -x PID         make that process the target\n"
	"  -o FILE        write the output to FILE\n"
	"  -S MB[,COUNT]  start a new -o file every MB megabytes, keeping COUNT\n"
	"  -D             with -o, go into the background and print the process id\n"
	"  -b MEGABYTES   the size of each CPU's output buffer\n"
	"  -C WHEN        colour messages: always, never or auto\n"
	"  -v             say more; may be repeated\n"
	"  -w             leave out warnings\n"
	"  -V             print the version\n"
	"  -h             print this text\n";

static int take_staprun_option(struct arena *arena, struct run_options *options, int letter,
			       const char *argument)
{
	switch (letter) {
	case 'D':
		return take_option(arena, options, 'F', argument);
	case 'b':
		return take_option(arena, options, 's', argument);
	case 'C':
		if (strcmp(argument, "always") == 0 || strcmp(argument, "never") == 0)
			options->colour = argument[0] == 'a';
		else if (strcmp(argument, "auto") != 0)
			return refuse("-C takes always, never or auto, not '%s'", argument);
		return CARRY_ON;
	case 'u': /* these are about loading kernel modules, and about buffering */
	case 'R':
	case 'T':
		return CARRY_ON;
	case 'd': /* nothing ever stays loaded */
		return 0;
	case 'L':
	case 'A':
		return refuse(
			"-%c is not supported: nothing stays in the kernel once staprun has gone; "
			"use -D -o FILE to run in the background",
			letter);
	case 'M':
		return refuse(
			"-M is not supported: print from a timer probe instead, or use stap -t");
	case 'N':
		return refuse("-N is not supported: give --target-namespaces to stap instead");
	case 'r':
		return refuse("-r is not supported: use stap --remote instead");
	case 'V':
		return puts("Systemtap module loader/runner (" PACKAGE_STRING ")") < 0;
	case 'h':
		return fputs(usage, stdout) < 0;
	default:
		return take_option(arena, options, letter, argument);
	}
}

/* Wrappers expect NAME.ko where `stap -p4` writes NAME.bo, or give just the name. */
static const char *find_module(struct arena *arena, const char *name)
{
	if (!name || access(name, F_OK) == 0)
		return name;
	const char *dot = strrchr(name, '.');
	int length = (int)(dot && strcmp(dot, ".ko") == 0 ? (size_t)(dot - name) : strlen(name));
	const char *path = arena_printf(arena, "%.*s.bo", length, name);
	struct utsname system;
	if (access(path, F_OK) != 0 && !strchr(name, '/') && uname(&system) == 0)
		path = arena_printf(arena, "/lib/modules/%s/systemtap/%s", system.release, path);
	return access(path, F_OK) == 0 ? path : name;
}

int main(int count, char **arguments)
{
	struct run_options options = default_run_options();
	struct arena *arena = arena_create();
	int status = CARRY_ON;
	for (int letter;
	     status == CARRY_ON &&
	     (letter = getopt(count, arguments, "c:x:o:S:Db:C:vwVhuRT:dLAM:N:r:")) >= 0;)
		status = take_staprun_option(arena, &options, letter, optarg);
	if (status == CARRY_ON)
		status = run_stored_module(arena, find_module(arena, arguments[optind]),
					   arguments + optind + 1, &options);
	arena_destroy(arena);
	return status;
}
