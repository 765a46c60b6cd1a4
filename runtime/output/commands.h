/* commands.h - the shell commands that system() asks for.  They run in the background, after the
 * handler that asked.  A zeroed set is empty. */
#ifndef BPFTAP_COMMANDS_H
#define BPFTAP_COMMANDS_H
#include "common/base/buffer.h"
#include "runtime/system/log.h"

#include <signal.h>

enum {
	MOST_RUNNING_COMMANDS = 64
};

struct commands {
	struct buffer waiting; /* each with its NUL */
	int running[MOST_RUNNING_COMMANDS];
	size_t running_count;
	uint64_t last_start_time;
	uint64_t dropped; /* asked for while too many were waiting */
};

void commands_add(struct commands *commands, const char *command);

/* Reaps those that have ended, and starts as many as may run. */
void commands_advance(struct commands *commands, struct log *log);

/* Starts the rest, and waits a short while for them, so that their output comes before what we
 * print next.  WAKEUP is an eventfd that counts SIGCHLD. */
void commands_finish(struct commands *commands, struct log *log, int wakeup,
		     const volatile sig_atomic_t *gives_up);
#endif
