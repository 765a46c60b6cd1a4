#include "common/base/progress.h"

#include "common/base/buffer.h"
#include "common/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
	FIRST_DELAY = 1000,
	REDRAW_DELAY = 100,
	USUAL_WIDTH = 80,
	FIGURE_WIDTH = 24,
};

static uint64_t milliseconds(void)
{
	return read_clock(CLOCK_MONOTONIC_COARSE) / 1000000;
}

struct progress progress_start(const char *activity, const char *subject)
{
	return (struct progress){ activity, subject, milliseconds() + FIRST_DELAY, false };
}

/* Returns 0 where no line should be drawn. */
static size_t terminal_width(void)
{
	struct winsize size;
	const char *type = getenv("TERM");
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (type && strcmp(type, "dumb") == 0))
		return 0;
	return size.ws_col > FIGURE_WIDTH ? size.ws_col : USUAL_WIDTH;
}

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
	uint64_t now = milliseconds();
	if (now < progress->next_drawing)
		return;
	size_t width = terminal_width();
	progress->next_drawing = width ? now + REDRAW_DELAY : UINT64_MAX;
	if (!width)
		return;

	/* A line that wrapped could not be erased, and a file's name may hold anything. */
	struct buffer line = { 0 };
	buffer_append_text(&line, progress->activity);
	if (progress->subject)
		buffer_printf(&line, " %s", progress->subject);
	if (line.length > width - FIGURE_WIDTH)
		buffer_truncate(&line, width - FIGURE_WIDTH);
	for (size_t index = 0; index < line.length; index++)
		if (line.bytes[index] < ' ' || line.bytes[index] > '~')
			line.bytes[index] = '?';
	if (total)
		buffer_printf(&line, ": %.0f%%", 100.0 * (double)done / (double)total);
	else
		buffer_printf(&line, ": %" PRIu64, done);
	fprintf(stderr, "\r%s\033[K", line.bytes);
	buffer_release(&line);
	progress->is_visible = true;
}

void progress_finish(struct progress *progress)
{
	if (progress->is_visible)
		fputs("\r\033[K", stderr);
	progress->is_visible = false;
}
