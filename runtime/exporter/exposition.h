/* exposition.h - a script's answer, as Prometheus and its tools want it. */
#ifndef BPFTAP_EXPOSITION_H
#define BPFTAP_EXPOSITION_H
#include "common/base/buffer.h"

/* Appends the lines of ANSWER as UTF-8, with a HELP line that names SCRIPT before each metric that
 * the answer does not describe itself. */
void write_exposition(struct buffer *out, const struct buffer *answer, const char *script);
#endif
