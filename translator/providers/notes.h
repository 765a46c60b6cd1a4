/* notes.h - what one handler leaves for a later one, outside the script's globals: @entry values,
 * and whatever hidden handlers keep about a call.  common/routines/note_list.h has the rules. */
#ifndef BPFTAP_NOTES_H
#define BPFTAP_NOTES_H
#include "translator/tree/site.h"

struct note {
	bool is_shared;          /* by the threads of the process; or else the thread's own */
	struct expression *call; /* tells unfinished calls apart; it is copied for each use */
	int64_t slot;
};

int64_t new_note_slot(struct translation *translation);

/* Calls ROUTINE on NOTE.  Its further arguments may be NULL. */
struct expression *build_note_call(struct builder builder, const char *routine, struct note note,
				   struct expression *first, struct expression *second);

/* Adds the handlers that make notes follow their owners, if any handler leaves one. */
void add_note_keepers(struct translation *translation);
#endif
