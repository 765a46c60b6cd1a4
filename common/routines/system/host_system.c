/* host_system.c - the routines about the machine that exist only in the interpreter.
 * Those about stap's own process let a script with no kernel probe do without privilege. */
#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "common/kernel/processes.h"
#include "common/routines/routine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Leaves "" if the file cannot be read. */
static void read_small_file(const char *path, char *text, size_t size)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
	text[length > 0 ? length : 0] = 0;
	if (descriptor >= 0)
		close(descriptor);
}

/* Returns 0 or a negative errno. */
static int write_record(const char *path, const char *text)
{
	int descriptor = open(path, O_WRONLY | O_CLOEXEC);
	if (descriptor < 0)
		return -errno;
	int error = write(descriptor, text, strlen(text)) < 0 ? -errno : 0;
	close(descriptor);
	return error;
}

ROUTINE(own_status)
{
	int64_t wanted = work->call.arguments[0];
	if (wanted == 1)
		return getpid();
	char status[2048];
	read_small_file("/proc/self/stat", status, sizeof status);
	/* The second field is the command's name, which may hold anything. */
	const char *position = strrchr(status, ')');
	for (int64_t field = 2; position && field < wanted; field++)
		position = strchr(position + 1, ' ');
	return position ? (int64_t)strtoull(position, NULL, 10) : 0;
}

ROUTINE(own_effective_ids)
{
	return (int64_t)((uint64_t)getegid() << 32 | geteuid());
}

ROUTINE(own_parent_name)
{
	char path[32];
	char name[80];
	snprintf(path, sizeof path, "/proc/%d/comm", (int)getppid());
	read_small_file(path, name, sizeof name);
	if (*name)
		append_bytes(work, out, name, at_most(strlen(name) - 1, 15));
	return finish_text(work, out);
}

static void list_children(struct buffer *pairs, struct arena *arena, int parent)
{
	struct number_list children = children_of(arena, parent);
	VECTOR_EACH (child, children)
		if (*child != getpid())
			buffer_append(pairs, &(int64_t){ (int64_t)parent << 32 | *child },
				      sizeof(int64_t));
}

ROUTINE(descendant)
{
	static struct buffer pairs;
	uint64_t index = work->call.arguments[1];
	struct arena *arena = arena_create();
	int64_t pair = 0;
	if (!index)
		list_children(&pairs, arena, (int)work->call.arguments[0]);
	if (index < pairs.length / sizeof(pair))
		memcpy(&pair, pairs.bytes + index * sizeof(pair), sizeof(pair));
	if (pair)
		list_children(&pairs, arena, (int)pair);
	else
		buffer_release(&pairs);
	arena_destroy(arena);
	return pair;
}

ROUTINE(kernel_log)
{
	/* The kernel refuses a longer record. */
	char record[960];
	snprintf(record, sizeof record, "<%d>%.900s\n", (int)work->call.arguments[0] & 7,
		 first->bytes);
	return write_record("/dev/kmsg", record);
}

ROUTINE(trace_marker)
{
	if (write_record("/sys/kernel/tracing/trace_marker", first->bytes))
		write_record("/sys/kernel/debug/tracing/trace_marker", first->bytes);
	return 0;
}
