/* exchange.c - the routines by which procfs and input handlers get their text, and answer. */
#include "bpfinterp/interpreter.h"
#include "common/routines/routine.h"

#include <unistr.h>

ROUTINE(event_text)
{
	if (work->exchange && work->exchange->text)
		append_text(work, out, work->exchange->text);
	return finish_text(work, out);
}

ROUTINE(reply)
{
	if (!work->exchange)
		return 0;
	if (!work->call.arguments[0])
		buffer_truncate(&work->exchange->reply, 0);
	buffer_append_text(&work->exchange->reply, first->bytes);
	return 0;
}

/* A byte that is not UTF-8 is spelled out, so that keys which differ in one stay apart. */
ROUTINE(reply_label)
{
	if (!work->exchange)
		return 0;
	struct buffer *reply = &work->exchange->reply;
	buffer_append_text(reply, "\"");
	for (const char *next = first->bytes; *next;) {
		int length = u8_strmblen((const uint8_t *)next);
		if (length < 0)
			buffer_printf(reply, "\\\\x%02x", (uint8_t)*next);
		else if (strchr("\"\\\n", *next))
			buffer_printf(reply, "\\%c", *next == '\n' ? 'n' : *next);
		else
			buffer_append(reply, next, (size_t)length);
		next += length < 0 ? 1 : length;
	}
	buffer_append_text(reply, "\"");
	return 0;
}
