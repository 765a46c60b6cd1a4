/* run.h - from a module to a finished run.  This is all that `stap` and `stapbpf` see of the
 * runtime. */
#ifndef BPFTAP_RUN_H
#define BPFTAP_RUN_H
#include "common/module/module.h"

struct run_options {
	const char *command;            /* -c, as typed; or NULL */
	int target_pid;                 /* -x, or 0 */
	const char *cgroup;             /* --cgroup, or NULL */
	uint64_t duration;              /* -T, in nanoseconds; or 0 */
	const char *output_path;        /* -o, with strftime patterns; or NULL */
	const char *format;             /* --format, or NULL */
	uint64_t rotate_size;           /* -S, in bytes; or 0 */
	unsigned rotate_count;          /* 0 keeps every file */
	bool detach;                    /* -F: go into the background and print the process id */
	uint64_t ring_size;             /* -s, in bytes for each CPU; or 0 */
	struct string_list assignments; /* name=value for scalar globals */
	unsigned verbosity;
	bool hide_warnings;
	bool colour;
	bool timing; /* -t: say why probes were skipped */
};

/* Take the argument of --format and of -S, and check the options about output against each other.
 * Each returns NULL, or what is wrong. */
const char *set_output_format(struct arena *arena, struct run_options *options, const char *name);
const char *set_rotation(struct arena *arena, struct run_options *options, const char *text);
const char *check_output_options(const struct run_options *options);

/* Runs MODULE, reporting on stderr.  Returns the exit status: 0, or 1 after any error. */
int run_module(const struct module *module, const struct run_options *options);

/* Prints what this kernel and this user can do, and how to get the rest. */
void report_abilities(void);
#endif
