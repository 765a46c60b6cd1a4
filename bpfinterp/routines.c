/* routines.c - calls the library's routines natively, and sees them past references. */
#include "bpfinterp/machine.h"
#include "common/routines/routine.h"

struct native_routine {
	__typeof__(routine_append) *function;
	const char *signature;
	unsigned flags;
};

#define AS_NATIVE(name, signature, longest, flags) { routine_##name, signature, flags },
#define AS_NATIVE_TABLE(tag, list) \
	static const struct native_routine tag##_natives[] = { list(AS_NATIVE) };
ROUTINE_FAMILIES(AS_NATIVE_TABLE)

static const struct native_routine *routine_numbered(uint32_t number)
{
#define AS_LOOKUP(tag, list)                                                     \
	uint32_t tag##_index = number - ROUTINE_NUMBER(ROUTINE_FAMILY_##tag, 0); \
	if (tag##_index < ARRAY_LENGTH(tag##_natives))                           \
		return &tag##_natives[tag##_index];
	ROUTINE_FAMILIES(AS_LOOKUP)
	return NULL;
}

bool expand_if_referring(const struct reference_service *references, const char *text,
			 size_t length, struct buffer *out)
{
	if (!references || length < REFERENCE_SIZE ||
	    !memchr(text, 0xff, length - REFERENCE_SIZE + 1))
		return false;
	size_t start = out->length;
	references->expand(references->references, text, length, out);
	/* That byte may also stand for itself. */
	if (out->length - start != length || memcmp(out->bytes + start, text, length))
		return true;
	buffer_truncate(out, start);
	return false;
}

size_t deliver_text(struct interpreter *interpreter, const char *text, bool from_references,
		    char *into, size_t capacity, uint32_t cut_place)
{
	size_t length = strlen(text);
	char reference[REFERENCE_SIZE];
	if (from_references && capacity > REFERENCE_SIZE &&
	    (length >= capacity || length >= interpreter->module->limits.string_size)) {
		const struct reference_service *service = interpreter->host->references;
		service->intern(service->references, text, length, reference);
		text = reference;
		length = REFERENCE_SIZE;
	}
	if (length >= capacity) {
		length = capacity - 1;
		count_cut(interpreter->work, cut_place);
	}
	memcpy(into, text, length);
	into[length] = '\0';
	return length;
}

/* Replaces *WINDOW by one onto its expansion, if it holds a reference. */
static bool expand_argument(struct interpreter *interpreter, size_t index, const char **window)
{
	struct buffer *expansion = &interpreter->expanded[index];
	buffer_truncate(expansion, 0);
	if (!expand_if_referring(interpreter->host->references, *window, strlen(*window),
				 expansion))
		return false;
	if (expansion->length >= TEXT_LIMIT) {
		buffer_truncate(expansion, TEXT_LIMIT - 1);
		count_event(interpreter->work, COUNTER_CUT_STRINGS);
	}
	buffer_repeat(expansion, '\0', REGION_PADDING);
	*window = expansion->bytes;
	return true;
}

/* Finds the strings and tables among ADDRESSES.  Returns whether it expanded any. */
static bool open_windows(struct interpreter *interpreter, const struct native_routine *routine,
			 const uint64_t *addresses, const char *windows[3])
{
	/* Padding a reference to a width needs its text too. */
	bool inspects = interpreter->host->references &&
			((routine->flags & (ROUTINE_INSPECTS | ROUTINE_OUTPUT)) ||
			 routine->function == routine_format_text);
	bool expanded = false;
	size_t count = 0;
	for (const char *kind = routine->signature + 2; *kind && count < 3; kind++) {
		if (*kind == 'l')
			continue;
		windows[count] = machine_window(interpreter, addresses[count]);
		if (windows[count] && *kind == 's' && inspects)
			expanded |= expand_argument(interpreter, count, &windows[count]);
		count++;
	}
	return expanded;
}

static int64_t invoke(struct interpreter *interpreter, const struct native_routine *routine,
		      char *out, const char *const windows[3])
{
	return routine->function(interpreter->work, (struct routine_text *)out,
				 (const struct routine_text *)windows[0],
				 (const struct routine_text *)windows[1],
				 (const struct routine_text *)windows[2]);
}

/* What is made from a stack's text is no more to be cut than the stack. */
static int64_t invoke_uncut(struct interpreter *interpreter, const struct native_routine *routine,
			    char *out, const char *const windows[3])
{
	struct routine_call *call = &interpreter->work->call;
	uint64_t length = call->length;
	uint32_t capacity = call->capacity;
	if (!interpreter->long_result)
		interpreter->long_result = memory_array(TEXT_LIMIT + REGION_PADDING, 1);
	interpreter->long_result[0] = '\0';
	call->length = 0;
	call->capacity = TEXT_LIMIT;
	int64_t result = invoke(interpreter, routine, interpreter->long_result, windows);
	call->capacity = capacity;
	call->length = length + deliver_text(interpreter, interpreter->long_result, true,
					     out + length, capacity - length, call->cut_place);
	return result < 0 ? result : (int64_t)call->length;
}

uint64_t call_routine(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments)
{
	const struct native_routine *routine = routine_numbered(number);
	if (!routine)
		return machine_fail(interpreter, "an unknown routine %#x", number);
	struct routine_call *call = &interpreter->work->call;
	void *given = machine_writable(interpreter, arguments[0], sizeof(*call));
	if (!given)
		return 0;
	memcpy(call, given, sizeof(*call));

	char *out = NULL;
	if (routine->signature[0] == 's') {
		if (call->length >= call->capacity || call->capacity > TEXT_LIMIT)
			return machine_fail(interpreter, "a string longer than its storage");
		if (machine_window(interpreter, arguments[1]))
			out = machine_writable(interpreter, arguments[1], call->capacity);
	}
	const char *windows[3] = { NULL };
	bool expanded = open_windows(interpreter, routine, arguments + 2, windows);
	if (interpreter->failed)
		return 0;
	if (routine->flags & ROUTINE_KEEPS_STATE)
		expanded = interpreter->kept_expanded |= expanded;
	if (expanded && routine->function == routine_compare)
		call->arguments[0] = TEXT_LIMIT;

	int64_t result = out && expanded ? invoke_uncut(interpreter, routine, out, windows)
					 : invoke(interpreter, routine, out, windows);
	memcpy((char *)given + offsetof(struct routine_call, length), &call->length,
	       sizeof(*call) - offsetof(struct routine_call, length));
	return (uint64_t)result;
}

bool interpreter_call_output(struct interpreter *interpreter, uint32_t number, const char *text,
			     int64_t argument, int64_t *result)
{
	const struct native_routine *routine = routine_numbered(number);
	if (!routine || !(routine->flags & ROUTINE_OUTPUT))
		return false;
	interpreter_work(interpreter)->call.arguments[0] = argument;
	*result = invoke(interpreter, routine, NULL, (const char *const[3]){ text });
	return true;
}
