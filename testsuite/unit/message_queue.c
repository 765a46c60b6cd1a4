/* The queue against a plain sort, with seeded batches from several CPUs. */
#include "runtime/messages/message_queue.h"
#include "common/module/protocol.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
	MESSAGES = 5000
};

struct numbered {
	struct message_header header; /* `format` is the serial number */
	uint64_t is_urgent;
};

struct received {
	struct numbered items[MESSAGES];
	size_t count;
};

static bool receive(void *data, const void *message, size_t size)
{
	struct received *received = data;
	assert_int_equal(size, sizeof(struct numbered) + 4);
	assert_int_equal((uintptr_t)message % 8, 0);
	memcpy(&received->items[received->count++], message, sizeof(struct numbered));
	return true;
}

static int compare(const void *left, const void *right)
{
	const struct numbered *first = left, *second = right;
	if (first->header.time != second->header.time)
		return first->header.time < second->header.time ? -1 : 1;
	if (first->header.origin != second->header.origin)
		return first->header.origin < second->header.origin ? -1 : 1;
	if (first->is_urgent != second->is_urgent)
		return first->is_urgent ? 1 : -1;
	return first->header.format < second->header.format ? -1 : 1;
}

static void delivers_in_stable_order_of_time(void **state)
{
	(void)state;
	struct received *sent = MEMORY_NEW(struct received), *got = MEMORY_NEW(struct received);
	struct message_queue queue = { 0 };
	unsigned seed = 1;
	for (uint64_t serial = 0; serial < MESSAGES; serial++) {
		struct numbered message[2] = { { { serial / 4 + (unsigned)rand_r(&seed) % 50 + 1,
						   serial, 2 * 64 * (rand_r(&seed) % 4) },
						 rand_r(&seed) % 8 == 0 } };
		sent->items[serial] = message[0];
		message_queue_add(&queue, message, sizeof(*message) + 4, message->is_urgent);
		if (rand_r(&seed) % 100 == 0) {
			message_queue_deliver(&queue, serial / 4, UINT64_MAX, receive, got);
			assert_true(!got->count ||
				    got->items[got->count - 1].header.time <= serial / 4);
		}
	}
	message_queue_deliver(&queue, UINT64_MAX, UINT64_MAX, receive, got);

	qsort(sent->items, MESSAGES, sizeof(struct numbered), compare);
	assert_int_equal(got->count, MESSAGES);
	assert_memory_equal(got->items, sent->items, sizeof(sent->items));
	message_queue_release(&queue);
	free(got);
	free(sent);
}

static void add_from(struct message_queue *queue, uint32_t origin, uint64_t time, uint32_t serial)
{
	struct numbered message[2] = { { { time, serial, origin }, false } };
	message_queue_add(queue, message, sizeof(*message) + 4, false);
}

static void add(struct message_queue *queue, uint64_t time, uint32_t serial)
{
	add_from(queue, 0, time, serial);
}

static void a_cut_goes_by_generation(void **state)
{
	(void)state;
	struct received *got = MEMORY_NEW(struct received);
	struct message_queue queue = { 0 };
	add_from(&queue, 1, 21, 3);
	add_from(&queue, 2, 25, 2); /* it began before the cut, and read the clock late */
	add_from(&queue, 0, 15, 1);
	add_from(&queue, 3, 5, 0); /* from two cuts ago */
	message_queue_deliver_to_cut(&queue, (struct message_cut){ 20, 1 }, receive, got);
	assert_int_equal(got->count, 3);
	message_queue_deliver(&queue, UINT64_MAX, UINT64_MAX, receive, got);
	assert_int_equal(got->count, 4);
	for (size_t index = 0; index < got->count; index++)
		assert_int_equal(got->items[index].header.format, index);
	message_queue_release(&queue);
	free(got);
}

static void waits_for_the_rest_of_a_line(void **state)
{
	(void)state;
	struct received *got = MEMORY_NEW(struct received);
	struct message_queue queue = { 0 };
	add(&queue, 10, 0);
	add(&queue, 10, 1);
	add(&queue, 20, 3);
	assert_false(message_queue_deliver(&queue, 30, 5, receive, got));
	assert_int_equal(got->count, 2);
	add(&queue, 10, 2);
	assert_true(message_queue_deliver(&queue, 30, 30, receive, got));
	assert_int_equal(got->count, 4);
	for (size_t index = 0; index < got->count; index++)
		assert_int_equal(got->items[index].header.format, index);
	message_queue_release(&queue);
	free(got);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(delivers_in_stable_order_of_time),
					    cmocka_unit_test(a_cut_goes_by_generation),
					    cmocka_unit_test(waits_for_the_rest_of_a_line) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
