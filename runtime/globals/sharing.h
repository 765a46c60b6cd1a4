/* sharing.h - keeps the interpreter's globals and the kernel's in step; see enum sharing.
 *
 * Between sharing_publish() and sharing_collect(), each interpreted handler is enclosed in
 * sharing_enter() and sharing_leave().  Before and after, the interpreter has the only copy. */
#ifndef BPFTAP_SHARING_H
#define BPFTAP_SHARING_H
#include "bpfinterp/interpreter.h"
#include "runtime/kernel/maps.h"

struct shared_globals {
	struct maps *maps;
	struct interpreter *interpreter;
	struct references *references; /* may be NULL */
	struct log *log;
	/* Raises the error of an array that did not hold everything.  The lock may be held. */
	void (*overflow)(void *data, const struct module_global *global);
	void *data;

	bool is_live;       /* the kernel has copies */
	bool is_quiet;      /* no kernel handler runs any more */
	uint64_t *lock;     /* the one that we hold, or NULL */
	bool is_boosted;    /* we run at real-time priority */
	uint64_t flip_time; /* everything accumulated before this has been merged */
	uint8_t *snapshot;  /* the resident scalars as they were copied in */
};

void sharing_publish(struct shared_globals *shared);

/* Brings in what PROGRAM uses, including all that was accumulated up to TIME.  False if its lock
 * could not be had, which is counted as a skipped probe. */
bool sharing_enter(struct shared_globals *shared, const struct module_program *program,
		   uint64_t time);
void sharing_leave(struct shared_globals *shared, const struct module_program *program);

/* Waits for the last kernel handlers, once control.running is 0. */
void sharing_quiesce(struct shared_globals *shared);
void sharing_collect(struct shared_globals *shared);
#endif
