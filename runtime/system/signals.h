/* signals.h - turns signals and -T into a request to stop.
 * The handlers of the script are switched off from within the signal handler, so that happens at
 * once, whatever the runtime is busy with. */
#ifndef BPFTAP_SIGNALS_H
#define BPFTAP_SIGNALS_H
#include "common/module/protocol.h"

#include <signal.h>
#include <stdbool.h>

enum {
	CAUGHT_SIGNALS = 9
};

struct signals {
	struct control *control;
	int wakeup; /* becomes readable with each signal */

	volatile sig_atomic_t stop;        /* the run should end */
	volatile sig_atomic_t interrupted; /* the interpreted handler should be abandoned */
	volatile sig_atomic_t insisted;    /* asked twice: do not wait for anything any more */
	volatile sig_atomic_t by_user;     /* it was not -T */
	volatile sig_atomic_t to_forward;  /* a signal that the -c command has not had too, or 0 */
	volatile sig_atomic_t switch_file; /* SIGUSR2 came */

	volatile sig_atomic_t in_handler, in_grace;
	uint64_t first_time;
	struct sigaction previous[CAUGHT_SIGNALS];
};

/* A process has one set of these at a time.  False with errno set. */
bool signals_catch(struct signals *signals, struct control *control);
void signals_restore(struct signals *signals);

void signals_stop_after(uint64_t nanoseconds);
void signals_acknowledge(struct signals *signals);

/* An interpreted handler that a request to stop finds running gets a little more processor time, so
 * that a report is finished and an endless loop is not. */
void signals_enter_handler(struct signals *signals);
void signals_leave_handler(struct signals *signals);
#endif
