/* output.h - the script's output: the standard output, or the files of -o and -S. */
#ifndef BPFTAP_OUTPUT_H
#define BPFTAP_OUTPUT_H
#include "common/base/buffer.h"
#include "common/module/run.h"
#include "runtime/system/log.h"

#include <signal.h>

struct output {
	struct buffer pending; /* append here, then call output_appended() */
	bool is_closed;        /* nothing more can be written, so the run should end */
	bool is_pipe;
	int descriptor;

	const struct run_options *options;
	struct log *log;
	const volatile sig_atomic_t *gives_up; /* once set, a signal ends a write that blocks */
	uint64_t file_size;
	unsigned file_number;
	char **file_names; /* the last rotate_count, by number modulo that */
};

bool output_open(struct output *output, const struct run_options *options, struct log *log,
		 const volatile sig_atomic_t *gives_up);
void output_close(struct output *output);

/* Writes the whole lines if much is pending. */
void output_appended(struct output *output);
void output_flush(struct output *output);

/* Goes on to the next file, if the output is a file of ours. */
void output_switch(struct output *output);
#endif
