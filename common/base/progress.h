/* progress.h - a line on the terminal for work that turns out to take more than a second.
 * Nothing is written unless standard error is a terminal.  Finish before printing anything else. */
#ifndef BPFTAP_PROGRESS_H
#define BPFTAP_PROGRESS_H
#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *activity, *subject;
	uint64_t next_drawing; /* on the monotonic clock, in milliseconds */
	bool is_visible;
};

/* The line reads "ACTIVITY SUBJECT: 42%".  SUBJECT may be NULL.  Neither is copied. */
struct progress progress_start(const char *activity, const char *subject);

/* Cheap enough for every item of a loop.  With a TOTAL of 0, the line shows DONE instead. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);

/* Erases the line.  A later update may draw it again. */
void progress_finish(struct progress *progress);
#endif
