#include "runtime/events/timers.h"

#include "runtime/system/machine.h"

#include <stdlib.h>

/* Late hits are made up for, so that timers keep their ratios on a busy machine.  Beyond this they
 * are dropped, or a handler that is slower than its timer would delay all others without end. */
#define LONGEST_BACKLOG (250 * MILLISECOND)

struct timer {
	const struct module_attachment *attachment;
	uint64_t due;
};

static uint64_t next_interval(struct timers *timers, const struct module_attachment *attachment)
{
	double share = erand48(timers->random_state);
	uint64_t interval = attachment->period - attachment->spread +
			    (uint64_t)(2 * share * (double)attachment->spread);
	return interval ? interval : 1;
}

void timers_start(struct timers *timers, struct arena *arena, const struct module *module,
		  uint64_t time)
{
	for (size_t index = 0; index < ARRAY_LENGTH(timers->random_state); index++)
		timers->random_state[index] = (unsigned short)(time >> 16 * index);
	VECTOR_EACH (attachment, module->attachments)
		if (attachment->kind == ATTACH_TIMER)
			VECTOR_PUSH(arena, timers->all,
				    (struct timer){ attachment,
						    time + next_interval(timers, attachment) });
}

static struct timer *earliest(const struct timers *timers)
{
	struct timer *first = NULL;
	VECTOR_EACH (timer, timers->all)
		if (!first || timer->due < first->due)
			first = timer;
	return first;
}

uint64_t timers_deadline(const struct timers *timers)
{
	const struct timer *timer = earliest(timers);
	return timer ? timer->due : NO_DEADLINE;
}

const struct module_attachment *timers_take_due(struct timers *timers, uint64_t time)
{
	struct timer *timer = earliest(timers);
	if (!timer || timer->due > time)
		return NULL;
	uint64_t period = timer->attachment->period;
	if (time - timer->due > LONGEST_BACKLOG)
		timer->due += (time - timer->due) / period * period;
	timer->due += next_interval(timers, timer->attachment);
	return timer->attachment;
}
