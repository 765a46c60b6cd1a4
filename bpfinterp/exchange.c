/* exchange.c - the routines by which procfs and input handlers get their text, and answer. */
#include "bpfinterp/interpreter.h"
#include "common/routines/routine.h"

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
