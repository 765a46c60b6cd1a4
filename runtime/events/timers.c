#include "runtime/events/timers.h"

#include "runtime/system/machine.h"

#include <stdlib.h>

/* Late ticks are made up for, so that timers keep their ratios on a busy machine.  They are skipped
 * after a long stop, and where a timer keeps falling behind, since it would delay all others. */
#define LONGEST_STOP (10 * SECOND)
#define LONGEST_BACKLOG SECOND
enum {
	MOST_SETBACKS = 3
};

struct timer {
	const struct module_attachment *attachment;
	uint64_t due;
	uint64_t delay;    /* of its latest tick */
	unsigned setbacks; /* ticks in a row that were later than the one before */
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
			VECTOR_PUSH(
				arena, timers->all,
				(struct timer){ attachment,
						.due = time + next_interval(timers, attachment) });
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

const struct module_attachment *timers_take_due(struct timers *timers, uint64_t time,
						uint64_t *skipped)
{
	struct timer *timer = earliest(timers);
	if (!timer || timer->due > time)
		return NULL;
	uint64_t period = timer->attachment->period;
	uint64_t delay = time - timer->due;
	timer->setbacks = delay > timer->delay ? timer->setbacks + 1 : 0;
	timer->delay = delay;
	if (delay > (timer->setbacks > MOST_SETBACKS ? LONGEST_BACKLOG : LONGEST_STOP)) {
		uint64_t missed = delay / period;
		timer->due += missed * period;
		__atomic_add_fetch(skipped, missed, __ATOMIC_RELAXED);
	}
	timer->due += next_interval(timers, timer->attachment);
	return timer->attachment;
}

uint64_t timers_backlog(const struct timers *timers, uint64_t time)
{
	uint64_t ticks = 0;
	VECTOR_EACH (timer, timers->all)
		if (time > timer->due + LONGEST_BACKLOG)
			ticks += 1 + (time - timer->due) / timer->attachment->period;
	return ticks;
}
