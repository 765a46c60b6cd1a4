/* message_queue.h - holds copies of messages, and hands them on in order of time.
 * Those of one time keep the order they were added in, except that urgent ones come last: they end
 * a handler.  A zeroed queue is empty. */
#ifndef BPFTAP_MESSAGE_QUEUE_H
#define BPFTAP_MESSAGE_QUEUE_H
#include "common/base/buffer.h"

#include <stdbool.h>

struct message_queue {
	struct queued_message *entries, *spare_entries;
	/* The entries before `first` are delivered, and the rest up to `sorted` are in order.
	 * `count` is 0 if none is left. */
	size_t first, sorted, count, capacity;
	struct buffer bytes, spare_bytes;
	uint64_t latest_time;
};

/* Ignores a message that is shorter than its header. */
void message_queue_add(struct message_queue *queue, const void *message, size_t size,
		       bool is_urgent);

/* Gets a message aligned to 8 bytes.  Returns whether it left a line of output unfinished. */
typedef bool message_receiver(void *data, const void *message, size_t size);

/* Where an interpreted handler comes among the messages: after those from before TIME, and those
 * of handlers that ran in the other generation than GENERATION, which is 0 or 1. */
struct message_cut {
	uint64_t time;
	unsigned generation;
};

/* Removes the messages that come before CUT. */
void message_queue_deliver_to_cut(struct message_queue *queue, struct message_cut cut,
				  message_receiver *receive, void *data);

/* Removes the messages whose time is at most HORIZON.  RECEIVE must not use the queue.
 * Stops early, and returns false, where a handler that began after COMPLETE_TIME has left a line
 * unfinished: the rest of it may not have been added yet. */
bool message_queue_deliver(struct message_queue *queue, uint64_t horizon, uint64_t complete_time,
			   message_receiver *receive, void *data);

void message_queue_release(struct message_queue *queue);
#endif
