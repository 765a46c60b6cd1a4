#include "runtime/messages/message_queue.h"

#include "common/base/order.h"
#include "common/module/protocol.h"

#include <stdlib.h>
#include <string.h>

struct queued_message {
	uint64_t time;
	size_t offset;
	uint32_t size, origin;
	bool is_urgent;
};

static size_t keep_bytes(struct buffer *bytes, const void *message, size_t size)
{
	size_t offset = bytes->length;
	memcpy(buffer_extend(bytes, round_up(size, 8)), message, size);
	return offset;
}

void message_queue_add(struct message_queue *queue, const void *message, size_t size,
		       bool is_urgent)
{
	struct message_header header;
	if (size < sizeof(header))
		return;
	memcpy(&header, message, sizeof(header));
	if (queue->count == queue->capacity) {
		queue->capacity = queue->capacity ? 2 * queue->capacity : 256;
		queue->entries =
			memory_resize(queue->entries, queue->capacity, sizeof(*queue->entries));
		queue->spare_entries = memory_resize(queue->spare_entries, queue->capacity,
						     sizeof(*queue->entries));
	}
	queue->entries[queue->count++] =
		(struct queued_message){ header.time, keep_bytes(&queue->bytes, message, size),
					 (uint32_t)size, header.origin, is_urgent };
	queue->latest_time = MAX(queue->latest_time, header.time);
}

static bool precedes(const struct queued_message *first, const struct queued_message *second)
{
	if (first->time != second->time)
		return first->time < second->time;
	return first->origin != second->origin ? first->origin < second->origin
					       : first->is_urgent < second->is_urgent;
}

static size_t end_of_run(const struct message_queue *queue, size_t start)
{
	size_t end = start < queue->count ? start + 1 : start;
	while (end < queue->count && !precedes(&queue->entries[end], &queue->entries[end - 1]))
		end++;
	return end;
}

static void merge_runs(struct message_queue *queue, size_t start, size_t middle, size_t end)
{
	const struct queued_message *from = queue->entries;
	size_t left = start, right = middle;
	for (size_t index = start; index < end; index++) {
		bool takes_right =
			left == middle || (right < end && precedes(&from[right], &from[left]));
		queue->spare_entries[index] = from[takes_right ? right++ : left++];
	}
}

/* Where the earliest of the new entries belongs among the sorted ones. */
static size_t first_displaced(const struct message_queue *queue)
{
	const struct queued_message *earliest = &queue->entries[queue->sorted];
	for (size_t index = queue->sorted + 1; index < queue->count; index++)
		if (precedes(&queue->entries[index], earliest))
			earliest = &queue->entries[index];
	size_t place = queue->sorted;
	while (place > queue->first && precedes(earliest, &queue->entries[place - 1]))
		place--;
	return place;
}

/* A stable merge sort of the runs that are there: usually one for each busy CPU.  A message is held
 * through many deliveries, so what new ones do not displace is left alone. */
static void sort(struct message_queue *queue)
{
	size_t from = queue->sorted < queue->count ? first_displaced(queue) : queue->count;
	while (end_of_run(queue, from) < queue->count) {
		for (size_t start = from, end; start < queue->count; start = end) {
			size_t middle = end_of_run(queue, start);
			end = end_of_run(queue, middle);
			merge_runs(queue, start, middle, end);
		}
		memcpy(queue->entries + from, queue->spare_entries + from,
		       (queue->count - from) * sizeof(*queue->entries));
	}
	queue->sorted = queue->count;
}

/* Frees the room of what is delivered.  The rest must be in order. */
static void compact(struct message_queue *queue)
{
	struct buffer kept = queue->spare_bytes;
	buffer_truncate(&kept, 0);
	queue->sorted = queue->count -= queue->first;
	for (size_t index = 0; index < queue->count; index++) {
		struct queued_message entry = queue->entries[queue->first + index];
		entry.offset = keep_bytes(&kept, queue->bytes.bytes + entry.offset, entry.size);
		queue->entries[index] = entry;
	}
	queue->first = 0;
	queue->spare_bytes = queue->bytes;
	queue->bytes = kept;
}

bool message_queue_deliver(struct message_queue *queue, uint64_t horizon, uint64_t complete_time,
			   message_receiver *receive, void *data)
{
	sort(queue);
	size_t done = queue->first;
	bool awaits_rest = false;
	while (!awaits_rest && done < queue->count && queue->entries[done].time <= horizon) {
		const struct queued_message *entry = &queue->entries[done++];
		awaits_rest = receive(data, queue->bytes.bytes + entry->offset, entry->size) &&
			      entry->time > complete_time &&
			      (done == queue->count || entry[1].time != entry->time ||
			       entry[1].origin != entry->origin);
	}
	queue->first = done;
	if (done && done >= queue->count - done)
		compact(queue);
	return !awaits_rest;
}

void message_queue_deliver_to_cut(struct message_queue *queue, struct message_cut cut,
				  message_receiver *receive, void *data)
{
	sort(queue);
	size_t kept = queue->first;
	for (size_t index = queue->first; index < queue->count; index++) {
		struct queued_message entry = queue->entries[index];
		if (entry.time >= cut.time && (entry.origin & 1) == cut.generation)
			queue->entries[kept++] = entry;
		else
			receive(data, queue->bytes.bytes + entry.offset, entry.size);
	}
	queue->count = kept;
	compact(queue);
}

void message_queue_release(struct message_queue *queue)
{
	free(queue->entries);
	free(queue->spare_entries);
	buffer_release(&queue->bytes);
	buffer_release(&queue->spare_bytes);
	*queue = (struct message_queue){ 0 };
}
