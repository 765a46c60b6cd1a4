/* late_text.h - strings that are read after their event.
 *
 * A handler cannot fault a page in, but the kernel is about to.  So the handler goes on with a
 * reference, and leaves a request with its thread.  A hidden handler reads the string when a fault
 * of that thread ends, or else when its system call does.  The runtime gets a struct text_record
 * for the request, with the text that a failed read would have given, and another for the answer.
 */
#ifndef BPFTAP_LATE_TEXT_H
#define BPFTAP_LATE_TEXT_H
#include "common/routines/stacks/stack_data.h"

/* A payload is the record's id, and above it how the bytes read. */
enum {
	LATE_LIMIT_SHIFT = LATE_ID_BITS,
	LATE_LARGEST_LIMIT = 0xffff,
	LATE_STYLE_SHIFT = LATE_LIMIT_SHIFT + 16,
};

INLINE uint64_t late_payload(uint64_t id, enum late_style style, int64_t limit)
{
	return id | at_most(limit < 0 ? 0 : limit, LATE_LARGEST_LIMIT) << LATE_LIMIT_SHIFT |
	       (uint64_t)style << LATE_STYLE_SHIFT;
}

/* How many bytes a request reads at most. */
INLINE uint64_t late_size(const struct text_record *record)
{
	return at_most(record->count, RECORD_TEXT_SIZE - 1);
}

/* Appends RECORD, which is followed by a window, as PAYLOAD reads. */
INLINE void append_late_text(struct routine_work *work, struct routine_text *out, uint64_t payload,
			     const struct text_record *record)
{
	const struct routine_text *bytes = (const struct routine_text *)record->bytes;
	uint64_t style = payload >> LATE_STYLE_SHIFT;
	int64_t limit = (int64_t)(payload >> LATE_LIMIT_SHIFT & LATE_LARGEST_LIMIT);
	if (record->state != TEXT_READ || style == LATE_PLAIN) {
		routine_append(work, out, bytes, NULL, NULL);
	} else if (style == LATE_BUFFER) {
		work->call.arguments[0] = record->count;
		work->call.arguments[1] = limit;
		routine_quote_bytes(work, out, bytes, NULL, NULL);
	} else {
		work->call.arguments[0] = limit;
		work->call.arguments[1] = style == LATE_QUOTED;
		routine_escape(work, out, bytes, NULL, NULL);
	}
}
#endif
