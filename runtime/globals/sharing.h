/* sharing.h - keeps the interpreter's globals and the kernel's in step; see enum sharing.
 *
 * Between sharing_publish() and sharing_collect(), each interpreted handler is enclosed in
 * sharing_enter() and sharing_leave().  Before and after, the interpreter has the only copy.
 * No kernel handler depends on us meanwhile, so we may be stopped at any point. */
#ifndef BPFTAP_SHARING_H
#define BPFTAP_SHARING_H
#include "bpfinterp/interpreter.h"
#include "common/base/table.h"
#include "runtime/kernel/programs.h"

struct shared_globals {
	struct maps *maps;
	struct programs *programs;
	struct interpreter *interpreter;
	struct interpreter_host *host; /* whose `control` we replace during a tentative run */
	struct log *log;
	/* Raises the error of an array that did not hold everything. */
	void (*overflow)(void *data, const struct module_global *global);
	void *data;

	bool is_live;      /* the kernel has copies */
	bool is_quiet;     /* no kernel handler runs any more */
	bool is_tentative; /* the running handler may be undone */
	bool is_boosted;   /* we run at real-time priority */

	uint64_t cut_time;        /* just before the latest cut */
	struct table kept_orders; /* see orders.h */

	/* During a run. */
	struct arena *arena;
	struct fetched *fetched; /* by global */
	uint8_t *scalars_before; /* as they were copied in */
	struct control *control_before;
};

void sharing_publish(struct shared_globals *shared);

/* Whether sharing_enter() will make a cut. */
bool sharing_cuts(const struct shared_globals *shared, const struct module_program *program);

/* Brings in what PROGRAM uses.  ATTEMPT counts the runs of it that have been undone. */
void sharing_enter(struct shared_globals *shared, const struct module_program *program,
		   unsigned attempt);
/* Returns false if kernel handlers came in its way, and the run has been undone. */
bool sharing_leave(struct shared_globals *shared, const struct module_program *program);

/* Waits for the last kernel handlers, once control.running is 0. */
void sharing_quiesce(struct shared_globals *shared);
void sharing_collect(struct shared_globals *shared);
#endif
