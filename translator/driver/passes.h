/* passes.h - carrying out what the options ask for, on this machine. */
#ifndef BPFTAP_PASSES_H
#define BPFTAP_PASSES_H
#include "common/base/diagnostics.h"
#include "translator/driver/options.h"

/* The text of the script, or of the probe to list.  Returns NULL after a message. */
const struct source *load_main_script(const struct options *options);

/* SCRIPT is NULL for any task but TASK_SCRIPT.  Returns the exit status. */
int run_passes(struct options *options, const struct source *script);
#endif
