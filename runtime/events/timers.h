/* timers.h - says when the interval timers that run in the interpreter are due. */
#ifndef BPFTAP_TIMERS_H
#define BPFTAP_TIMERS_H
#include "common/module/module.h"

struct timers {
	VECTOR(struct timer) all;
	unsigned short random_state[3];
};

/* Times are those of now(). */
void timers_start(struct timers *timers, struct arena *arena, const struct module *module,
		  uint64_t time);

/* NO_DEADLINE if there is no timer. */
uint64_t timers_deadline(const struct timers *timers);

/* Returns the timer that has been due for longest, after setting it again; or NULL.  Ticks that
 * it is too late for are added to *SKIPPED, atomically. */
const struct module_attachment *timers_take_due(struct timers *timers, uint64_t time,
						uint64_t *skipped);

/* How many ticks are still due, of timers that are far behind. */
uint64_t timers_backlog(const struct timers *timers, uint64_t time);
#endif
