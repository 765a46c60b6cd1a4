#include "runtime/attach/detaching.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LONGEST_DETACHING (3 * SECOND)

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

/* Holds the descriptors in KEPT, which is sorted, until the parent closes its end of GATE. */
static _Noreturn void outlive_parent(const struct number_list *kept, int gate)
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
	char byte;
	while (read(gate, &byte, 1) < 0 && errno == EINTR)
		;
	_exit(chdir("/") != 0);
}

static void leave_to_child(struct arena *arena, struct number_list *descriptors)
{
	int gate[2];
	bool has_gate = pipe2(gate, O_CLOEXEC) == 0;
	if (has_gate) {
		VECTOR_PUSH(arena, *descriptors, gate[0]);
		qsort(descriptors->items, descriptors->count, sizeof(int), compare_numbers);
		if (_Fork() == 0)
			outlive_parent(descriptors, gate[0]);
	}
	VECTOR_EACH (descriptor, *descriptors)
		close(*descriptor);
	if (has_gate)
		close(gate[1]);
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
	if (links->after_exit.count)
		leave_to_child(links->arena, &links->after_exit);
	links->before_exit.count = links->after_exit.count = 0;
}
