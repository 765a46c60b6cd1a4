/* host_calls.c - arrays, loops and messages, as common/module/host_calls.h offers them to bytecode.
 */
#include "common/module/host_calls.h"

#include "bpfinterp/machine.h"
#include "bpfinterp/statistic.h"
#include "bpfinterp/store_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HOST_CALL(name) \
	static uint64_t host_##name(struct interpreter *interpreter, const uint64_t *arguments)

/* The array named by the first argument, with the key or pattern in the second.  NULL after
 * machine_fail(). */
static struct store *open_array(struct interpreter *interpreter, const uint64_t *arguments,
				bool needs_key, const void **key)
{
	struct store *store = interpreter_array(interpreter, (uint32_t)arguments[0]);
	*key = NULL;
	if (!store) {
		machine_fail(interpreter, "global %" PRIu64 " is no array", arguments[0]);
		return NULL;
	}
	if (needs_key)
		*key = machine_readable(interpreter, arguments[1], store->global->key_size);
	return needs_key && !*key ? NULL : store;
}

/* The address at which bytecode finds VALUE, or 0 for NULL. */
static uint64_t show_value(struct interpreter *interpreter, uint32_t global, const void *value)
{
	const struct store *store = interpreter->arrays[global];
	size_t size = store->used * store->stride;
	interpreter->regions[REGION_ARRAYS + global] =
		(struct region){ store->elements, size, size };
	if (!value)
		return 0;
	return region_address(REGION_ARRAYS + global, (const uint8_t *)value - store->elements);
}

static struct store *open_element(struct interpreter *interpreter, const uint64_t *arguments,
				  const void **key)
{
	const struct interpreter_host *host = interpreter->host;
	struct store *store = open_array(interpreter, arguments, true, key);
	if (store && host->fetch && store->global->sharing == SHARING_RESIDENT) {
		/* The key may lie in a value that is about to move. */
		struct buffer *copy = &interpreter->text;
		buffer_truncate(copy, 0);
		buffer_append(copy, *key, store->global->key_size);
		*key = copy->bytes;
		host->fetch(host->data, (uint32_t)arguments[0], *key);
		show_value(interpreter, (uint32_t)arguments[0], NULL);
	}
	return store;
}

HOST_CALL(find)
{
	const void *key;
	struct store *store = open_element(interpreter, arguments, &key);
	return store ? show_value(interpreter, (uint32_t)arguments[0], store_find(store, key)) : 0;
}

HOST_CALL(obtain)
{
	machine_before_change(interpreter, (uint32_t)arguments[0]);
	const void *key;
	struct store *store = open_element(interpreter, arguments, &key);
	return store ? show_value(interpreter, (uint32_t)arguments[0], store_obtain(store, key))
		     : 0;
}

HOST_CALL(delete)
{
	machine_before_change(interpreter, (uint32_t)arguments[0]);
	const void *key;
	struct store *store = open_element(interpreter, arguments, &key);
	if (store)
		store_delete(store, key);
	return 0;
}

void interpreter_show_elements(struct interpreter *interpreter, uint32_t global)
{
	const struct store *store = interpreter_array(interpreter, global);
	if (!interpreter->host->wants_profile || !store || !is_keyed_by_stacks(store->global))
		return;
	struct buffer message = { 0 };
	const void *key;
	void *value;
	for (size_t cursor = 0; store_next(store, &cursor, &key, &value);
	     buffer_truncate(&message, 0)) {
		buffer_append(&message,
			      &(struct element_message){ { .format = FORMAT_OF_ELEMENTS }, global },
			      sizeof(struct element_message));
		buffer_append(&message, key, store->global->key_size);
		buffer_append(&message, value, store->global->value_size);
		interpreter->host->send(interpreter->host->data, message.bytes, message.length);
	}
	buffer_release(&message);
}

HOST_CALL(delete_matching)
{
	machine_before_change(interpreter, (uint32_t)arguments[0]);
	const void *pattern;
	struct store *store = open_array(interpreter, arguments, arguments[2] != 0, &pattern);
	if (store && !arguments[2])
		interpreter_show_elements(interpreter, (uint32_t)arguments[0]);
	if (store)
		store_delete_matching(store, pattern, arguments[2]);
	return 0;
}

HOST_CALL(contains_matching)
{
	const void *pattern;
	uint32_t element;
	struct store *store = open_array(interpreter, arguments, arguments[2] != 0, &pattern);
	return store ? store_select(store, pattern, arguments[2], &element, 1) : 0;
}

void end_loops(struct interpreter *interpreter, size_t remaining)
{
	while (interpreter->loop_count > remaining)
		free(interpreter->loops[--interpreter->loop_count].elements);
}

/* A loop is its place on the stack, from 1.  It lists its elements at the start, so an inner loop
 * may sort the same array another way. */
HOST_CALL(loop_begin)
{
	if (arguments[3] != SORT_NONE)
		machine_before_sort(interpreter, (uint32_t)arguments[0]);
	const void *pattern;
	struct store *store = open_array(interpreter, arguments, arguments[2] != 0, &pattern);
	if (!store)
		return 0;
	if (!store_sort(store, (unsigned)arguments[3]))
		return machine_fail(interpreter, "array '%s' cannot be sorted in order %#" PRIx64,
				    store->global->name, arguments[3]);

	if (interpreter->loop_count == interpreter->loop_capacity) {
		interpreter->loop_capacity = 2 * interpreter->loop_capacity + 8;
		interpreter->loops = memory_resize(interpreter->loops, interpreter->loop_capacity,
						   sizeof(*interpreter->loops));
	}
	size_t most = (int64_t)arguments[4] < 0 ? 0 : arguments[4];
	most = MIN(most, store->count);
	uint32_t *elements = memory_resize(NULL, most + 1, sizeof(*elements));
	interpreter->loops[interpreter->loop_count++] = (struct loop){
		.global = (uint32_t)arguments[0],
		.elements = elements,
		.count = store_select(store, pattern, arguments[2], elements, most),
	};
	return interpreter->loop_count;
}

HOST_CALL(loop_next)
{
	if (arguments[0] - 1 >= interpreter->loop_count)
		return machine_fail(interpreter, "loop %" PRIu64 " is not running", arguments[0]);
	struct loop *loop = &interpreter->loops[arguments[0] - 1];
	struct store *store = interpreter->arrays[loop->global];
	void *key = machine_writable(interpreter, arguments[1], store->global->key_size);
	while (key && loop->next < loop->count) {
		uint32_t element = loop->elements[loop->next++];
		if (!element_is_live(store, element))
			continue;
		memmove(key, element_key(store, element), store->global->key_size);
		return show_value(interpreter, loop->global, element_value(store, element));
	}
	return 0;
}

HOST_CALL(loop_end)
{
	end_loops(interpreter, arguments[0] - 1);
	return 0;
}

HOST_CALL(send)
{
	const void *message = machine_readable(interpreter, arguments[0], arguments[1]);
	if (!message || arguments[1] < sizeof(struct message_header))
		return machine_fail(interpreter, "a message without a header");
	interpreter->host->send(interpreter->host->data, message, arguments[1]);
	return 0;
}

/* Hands interpreter->text to the bytecode. */
/* ROOM is the capacity, with the place to blame for a cut in its high half. */
static uint64_t give_text(struct interpreter *interpreter, bool from_references, uint64_t address,
			  uint64_t room)
{
	uint32_t capacity = (uint32_t)room;
	char *into = machine_writable(interpreter, address, capacity);
	if (!into || !capacity)
		return 0;
	return deliver_text(interpreter, buffer_text(&interpreter->text), from_references, into,
			    capacity, (uint32_t)(room >> 32));
}

HOST_CALL(format)
{
	const void *message = machine_readable(interpreter, arguments[0], arguments[1]);
	bool expanded = false;
	buffer_truncate(&interpreter->text, 0);
	if (!message || !format_fields(interpreter->module, interpreter->host->references, message,
				       arguments[1], &interpreter->text, NULL, &expanded))
		return machine_fail(interpreter, "a message that does not fit its format");
	return give_text(interpreter, expanded, arguments[2], arguments[3]);
}

HOST_CALL(histogram)
{
	const struct module *module = interpreter->module;
	const struct module_global *global =
		arguments[0] < module->globals.count ? &module->globals.items[arguments[0]] : NULL;
	if (!global || !has_histogram(global))
		return machine_fail(interpreter, "global %" PRIu64 " has no histogram",
				    arguments[0]);
	const struct statistic_layout *layout = &global->statistic;
	const void *buckets = machine_readable(interpreter, arguments[1] + layout->buckets,
					       layout->histogram.buckets * sizeof(uint64_t));
	if (!buckets)
		return 0;

	struct buffer *text = &interpreter->text;
	buffer_truncate(text, 0);
	if (arguments[3]) {
		draw_histogram(&layout->histogram, buckets, text);
		buffer_repeat(text, '\n', arguments[2] != 0);
		return give_text(interpreter, false, arguments[3], arguments[4]);
	}
	struct histogram_message message = { .header.format = FORMAT_OF_HISTOGRAMS,
					     .global = (uint32_t)arguments[0],
					     .has_newline = arguments[2] != 0 };
	buffer_append(text, &message, sizeof(message));
	buffer_append(text, buckets, layout->histogram.buckets * sizeof(uint64_t));
	interpreter->host->send(interpreter->host->data, text->bytes, text->length);
	return 0;
}

uint64_t call_host(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments)
{
#define AS_HANDLER(tag, name) [HOST_CALL_##tag] = host_##name,
	static uint64_t (*const handlers[])(struct interpreter *,
					    const uint64_t *) = { HOST_CALLS(AS_HANDLER) };
	if (number >= HOST_CALL_COUNT)
		return machine_fail(interpreter, "an unknown host call %u", number);
	return handlers[number](interpreter, arguments);
}
