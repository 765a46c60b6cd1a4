#include "runtime/attach/detaching.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LONGEST_DETACHING (500 * MILLISECOND)

void hold_link(struct held_links *links, int descriptor, enum detach_time time)
{
	struct number_list *list =
		time == DETACH_BEFORE_EXIT ? &links->before_exit : &links->after_exit;
	VECTOR_PUSH(links->arena, *list, descriptor);
}

static int compare_numbers(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

/* Closes all but KEPT, which is sorted, and waits until the parent closes its end of GATE. */
static void outlive_parent(const struct number_list *kept, int gate)
{
	/* Whoever reads our output or shares a lock with us must not wait for this process. */
	unsigned next = 0;
	VECTOR_EACH (descriptor, *kept) {
		if (next < (unsigned)*descriptor)
			close_range(next, (unsigned)*descriptor - 1, 0);
		next = (unsigned)*descriptor + 1;
	}
	close_range(next, ~0U, 0);
	prctl(PR_SET_NAME, "stap-detach");
	setsid();
	char byte;
	while (read(gate, &byte, 1) < 0 && errno == EINTR)
		;
}

int leave_to_child(struct arena *arena, struct number_list kept, void (*finish)(void *), void *data)
{
	int gate[2];
	if (pipe2(gate, O_CLOEXEC) != 0)
		return -1;
	struct number_list sorted = { 0 };
	VECTOR_PUSH(arena, sorted, gate[0]);
	VECTOR_EACH (descriptor, kept)
		VECTOR_PUSH(arena, sorted, *descriptor);
	VECTOR_SORT(sorted, compare_numbers);
	pid_t child = _Fork();
	if (child == 0) {
		outlive_parent(&sorted, gate[0]);
		if (finish)
			finish(data);
		_exit(chdir("/") != 0);
	}
	close(gate[0]);
	if (child > 0)
		return gate[1];
	close(gate[1]);
	return -1;
}

void detach_links(struct held_links *links)
{
	uint64_t deadline = now() + LONGEST_DETACHING;
	VECTOR_EACH (descriptor, links->before_exit) {
		if (now() > deadline)
			hold_link(links, *descriptor, DETACH_AFTER_EXIT);
		else
			close(*descriptor);
	}
	int gate = links->after_exit.count
			   ? leave_to_child(links->arena, links->after_exit, NULL, NULL)
			   : -1;
	VECTOR_EACH (descriptor, links->after_exit)
		close(*descriptor);
	if (gate >= 0)
		close(gate);
	links->before_exit.count = links->after_exit.count = 0;
}
