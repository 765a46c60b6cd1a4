/* hidden_handlers.h - handlers that a provider adds for its own ends once types are known, and the
 * arrays in which they leave notes about the calls of a thread. */
#ifndef BPFTAP_HIDDEN_HANDLERS_H
#define BPFTAP_HIDDEN_HANDLERS_H
#include "translator/providers/code/code_points.h"

/* Notes are numbers, keyed by the thread, the frame and a slot.  The array is made on first use.
 * It wraps, so calls that never finish cannot fill it. */
struct call_notes {
	struct translation *translation;
	const char *name;
	struct variable *array;
};

/* KIND is EXPRESSION_ELEMENT or EXPRESSION_IN.  FRAME is copied. */
struct expression *build_call_note(struct call_notes *notes, struct builder builder,
				   enum expression_kind kind, const struct expression *frame,
				   int64_t slot);

/* Returns a handler with an empty block, for the processes and the file of MODEL.  POINT is copied.
 * The handler runs once it is among the translation's, after those that are there already. */
struct handler *hidden_handler_at(struct builder builder, const struct site *model,
				  struct code_point point);

/* For expressions in HANDLER, which is at a code point. */
struct reading reading_in_handler(struct builder builder, const struct handler *handler);

/* Whether the jump that the handler of READING is on is about to be taken. */
struct expression *jump_is_taken(struct reading reading, struct jump_condition condition);
#endif
