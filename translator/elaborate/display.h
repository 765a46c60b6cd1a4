/* display.h - printing, at the end, the script's globals that it writes and never reads. */
#ifndef BPFTAP_ELABORATE_DISPLAY_H
#define BPFTAP_ELABORATE_DISPLAY_H
#include "translator/elaborate/elaborator.h"

/* Adds a handler that prints the globals that nothing reads.  Needs types. */
void display_unread_globals(struct elaborator *elaborator);
struct handler *add_end_handler(struct elaborator *elaborator, struct builder builder,
				int64_t order);
struct expression *build_extract(struct builder builder, enum extractor extractor,
				 const struct expression *statistic);
#endif
