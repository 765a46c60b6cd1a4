/* hidden_handlers.h - handlers that a provider adds for its own ends once types are known. */
#ifndef BPFTAP_HIDDEN_HANDLERS_H
#define BPFTAP_HIDDEN_HANDLERS_H
#include "translator/providers/code/code_points.h"
#include "translator/providers/notes.h"

/* Returns a handler with an empty block, for the processes and the file of MODEL.  POINT is copied.
 * The handler runs once it is among the translation's, after those that are there already. */
struct handler *hidden_handler_at(struct builder builder, const struct site *model,
				  struct code_point point);

/* For expressions in HANDLER, which is at a code point. */
struct reading reading_in_handler(struct builder builder, const struct handler *handler);

/* Whether the jump that the handler of READING is on is about to be taken. */
struct expression *jump_is_taken(struct reading reading, struct jump_condition condition);
#endif
