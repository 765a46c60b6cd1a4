/* Messages as the rings deliver them: each is a length byte and that many bytes.  The queue must
 * hand on every one in order of time, and the formatter must stay inside it. */
#include "bpfinterp/interpreter.h"
#include "runtime/messages/message_queue.h"

#include <stdlib.h>
#include <string.h>

struct check {
	const struct module *module;
	uint64_t last_time;
	size_t count;
};

static void add_format(struct arena *arena, struct module *module, const char *text,
		       const char *kinds)
{
	struct module_format format = { .text = text, .place = "" };
	uint32_t offset = sizeof(struct message_header);
	for (; *kinds; kinds++) {
		uint32_t kind = (uint32_t)(*kinds - '0');
		VECTOR_PUSH(arena, format.fields, (struct module_field){ kind, offset, 8 });
		offset += kind == FIELD_PACKED_TEXT ? 0 : 8;
	}
	format.tail_offset = offset;
	VECTOR_PUSH(arena, module->formats, format);
}

static bool receive(void *data, const void *message, size_t size)
{
	struct check *check = data;
	const struct message_header *header = message;
	if (header->time < check->last_time)
		abort();
	check->last_time = header->time;
	check->count++;

	/* An exact copy, so that reading past its end is caught. */
	void *copy = memcpy(malloc(size), message, size);
	struct buffer text = { 0 };
	format_message(check->module, NULL, copy, size, &text, NULL);
	buffer_release(&text);
	free(copy);
	return size & 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	struct module module = { .limits.string_size = 64 };
	/* The digits are of enum field_kind. */
	add_format(arena, &module, "%d %#x %o %c %#c %p\n", "000000");
	add_format(arena, &module, "%s|%-9s|%.3s|%0s", "1221");
	add_format(arena, &module, "%*d %.*s %*.*u %2b", "00020000");
	add_format(arena, &module, "%.*m %*.*M %s", "030032");

	struct message_queue queue = { 0 };
	struct check check = { .module = &module };
	size_t added = 0;
	for (size_t at = 0; at < size && data[at] < size - at; at += 1 + data[at]) {
		message_queue_add(&queue, data + at + 1, data[at], data[at] & 1);
		added += data[at] >= sizeof(struct message_header);
	}
	message_queue_deliver(&queue, UINT64_MAX / 2, UINT64_MAX / 4, receive, &check);
	message_queue_deliver(&queue, UINT64_MAX, UINT64_MAX, receive, &check);
	if (check.count != added)
		abort();
	message_queue_release(&queue);
	arena_destroy(arena);
	return 0;
}
