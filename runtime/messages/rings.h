/* rings.h - brings the messages of kernel handlers out of the rings, in order of time. */
#ifndef BPFTAP_RINGS_H
#define BPFTAP_RINGS_H
#include "runtime/kernel/maps.h"
#include "runtime/messages/message_queue.h"

#include <poll.h>

struct rings;

/* Returns NULL after reporting an error.  The rings close with the arena of MAPS. */
struct rings *rings_open(struct maps *maps, struct log *log, message_receiver *receive, void *data);

/* Must follow, before any other use; programs can be loaded in between.  False after reporting an
 * error. */
bool rings_await(struct rings *rings);

/* Fills in what becomes readable when a ring wants attention. */
enum {
	RING_WATCHES = 2
};
void rings_watch(const struct rings *rings, struct pollfd watches[RING_WATCHES]);

/* When rings_deliver() should be called next, even if no watch fires. */
uint64_t rings_deadline(const struct rings *rings);

enum delivery {
	DELIVER_SETTLED, /* what is so old that nothing earlier can still arrive */
	DELIVER_TO_NOW,  /* what was sent before the call */
	DELIVER_ALL,     /* everything, once no handler runs any more */
};
void rings_deliver(struct rings *rings, enum delivery delivery);

/* For when every handler that ran before the cut has finished.  Its time is one of now(). */
void rings_deliver_to_cut(struct rings *rings, struct message_cut cut);
#endif
