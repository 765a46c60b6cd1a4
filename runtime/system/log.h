/* log.h - what a run says on the standard error, in SystemTap's words. */
#ifndef BPFTAP_LOG_H
#define BPFTAP_LOG_H
#include "common/base/table.h"

#include <stdbool.h>

/* Hears of a warning or an error.  Returns whether that takes the place of printing it. */
typedef bool log_listener(void *data, bool is_error, const char *text);

struct log {
	struct arena *arena;
	unsigned verbosity;
	bool hide_warnings, colour;
	bool to_syslog;  /* the run has left its terminal */
	bool has_failed; /* an error was reported, so the exit status is 1 */
	struct table warned;
	log_listener *listener; /* or NULL */
	void *data;
};

void log_listen(struct log *log, log_listener *listener, void *data);

/* Returns false, for the caller to pass on. */
bool log_error(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reports "cannot ACTION: REASON" for the errno value ERROR from BPF or perf, and names the
 * privilege if that is what was missing.  Returns false. */
bool log_kernel_error(struct log *log, int error, const char *action_format, ...) PRINTF_LIKE(3, 4);

/* Repeats of one text are dropped. */
void log_warning(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* A warning that the listener knows of already. */
void log_loss(struct log *log, const char *text);

/* A plain line, shown from that VERBOSITY up. */
void log_note(struct log *log, unsigned verbosity, const char *format, ...) PRINTF_LIKE(3, 4);
#endif
