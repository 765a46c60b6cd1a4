/* options.h - the command line and the rc file, parsed. */
#ifndef BPFTAP_OPTIONS_H
#define BPFTAP_OPTIONS_H
#include "common/base/diagnostics.h"
#include "common/module/run.h"
#include "translator/tree/settings.h"

#include <stdio.h>

/* The version of SystemTap whose language this is. */
#define LANGUAGE_LEVEL "5.6"

enum {
	PASS_COUNT = 5
};

enum task {
	TASK_SCRIPT, /* take a script through its passes */
	TASK_LIST,
	TASK_LIST_VARIABLES,
	TASK_DUMP_PROBE_TYPES,
	TASK_DUMP_ALIASES,
	TASK_DUMP_FUNCTIONS,
	TASK_DUMP_TYPE,
	TASK_WRITE_MANUAL,
	TASK_PRINT_REFERENCE,
	TASK_SERVE_LANGUAGE,
	TASK_LIST_EXAMPLES,
	TASK_CHECK_SYSTEM,
	TASK_WRITE_INDEX,
	TASK_SERVE_REMOTE,
	TASK_HELP,
	TASK_VERSION,
};

enum when {
	WHEN_AUTOMATIC,
	WHEN_ALWAYS,
	WHEN_NEVER
};

struct options {
	struct arena *arena;
	enum task task;
	const char
		*subject; /* the script's text, the point to list or the index to write; or NULL */
	const char *script_name; /* the script's file, "-" for standard input; or NULL */
	struct string_list extra_scripts;
	bool is_example;
	bool shuns_cache;
	bool needs_no_script; /* without one, there is nothing to do and nothing wrong */

	unsigned last_pass;
	unsigned verbosity[PASS_COUNT];
	bool warnings_are_errors;
	bool catalogues_errors;
	enum when colour;
	struct settings settings;
	struct run_options run;

	struct string_list remotes;
	bool prefix_remotes;
	struct string_list forwarded; /* the options that each remote host is to get */
};

struct options default_options(struct arena *arena);

/* Both return false after a message.  WORDS do not start with the program's name. */
bool read_command_line(struct options *options, int count, char **words);
bool read_words(struct options *options, struct string_list words);

/* Checks the options against each other and the machine, and fills in what follows from them. */
bool complete_options(struct options *options);

void print_usage(FILE *stream);
#endif
