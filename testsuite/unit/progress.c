#include "common/base/progress.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

struct capture {
	int reader, writer;
};

static struct capture open_terminal(void)
{
	int reader = posix_openpt(O_RDWR | O_NOCTTY);
	assert_true(reader >= 0 && unlockpt(reader) == 0);
	return (struct capture){ reader, open(ptsname(reader), O_WRONLY | O_NOCTTY) };
}

/* Checks what one update and the finish write; IS_LATE stands for the second having passed. */
static void check_written(struct capture capture, const char *subject, bool is_late,
			  const char *wanted)
{
	int saved = dup(STDERR_FILENO);
	setenv("TERM", "xterm", 1);
	dup2(capture.writer, STDERR_FILENO);
	struct progress progress = progress_start("Indexing", subject);
	progress.next_drawing = is_late ? 0 : UINT64_MAX;
	progress_update(&progress, 1, 4);
	progress_finish(&progress);
	dup2(saved, STDERR_FILENO);
	close(saved);
	close(capture.writer);

	char text[256] = "";
	size_t length = 0;
	for (ssize_t size;
	     (size = read(capture.reader, text + length, sizeof(text) - 1 - length)) > 0;)
		length += (size_t)size;
	close(capture.reader);
	assert_string_equal(text, wanted);
}

static void slow_work_is_shown_then_erased(void **state)
{
	(void)state;
	check_written(open_terminal(), "a\033b", true, "\rIndexing a?b: 25%\033[K\r\033[K");
}

static void quick_work_is_not_shown(void **state)
{
	(void)state;
	check_written(open_terminal(), NULL, false, "");
}

static void a_pipe_gets_nothing(void **state)
{
	(void)state;
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	check_written((struct capture){ ends[0], ends[1] }, NULL, true, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slow_work_is_shown_then_erased),
		cmocka_unit_test(quick_work_is_not_shown),
		cmocka_unit_test(a_pipe_gets_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
