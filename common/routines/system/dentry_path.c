/* dentry_path.c - the path of a file, from the kernel's directory cache.
 * The walk goes up from the file and notes where each name is; the names are then copied top down,
 * so that a path that must be cut keeps its start. */
#include "common/routines/routine.h"

enum {
	MOST_NAMES = 1024,
	MOST_STEPS = 2 * MOST_NAMES, /* crossing a mount takes one too */
	NAME_SIZE = 256,
};

enum {
	DENTRY,
	MOUNT,
	ROOT_DENTRY,
	ROOT_MOUNT,
	DENTRY_LAYOUT,
	MOUNT_LAYOUT
};

struct walk {
	uint64_t dentry, mount, count;
	uint64_t pointer, faulted, finished;
	char name[NAME_SIZE];
	uint64_t names[MOST_NAMES];
};

/* The pointer that OBJECT has in the MEMBER of the given layout argument. */
INLINE uint64_t follow(struct routine_work *work, uint64_t object, int layout, int member)
{
	struct walk *walk = TEMPORARY(work, struct walk);
	uint64_t offset = (uint64_t)work->call.arguments[layout] >> 16 * member & 0xffff;
	walk->faulted |= !fetch_kernel(work, &walk->pointer, sizeof walk->pointer, object + offset);
	return walk->pointer;
}

/* Moves to PARENT, and returns whether the walk is over. */
INLINE long arrive(struct walk *walk, uint64_t *position, uint64_t parent)
{
	walk->finished = parent == *position;
	*position = parent;
	return walk->finished || walk->faulted ? LOOP_DONE : LOOP_AGAIN;
}

LOOP_STEP(climb)
{
	struct routine_work *work = frame->work;
	struct walk *walk = TEMPORARY(work, struct walk);
	if (walk->dentry == (uint64_t)work->call.arguments[ROOT_DENTRY] &&
	    walk->mount == (uint64_t)work->call.arguments[ROOT_MOUNT])
		return arrive(walk, &walk->dentry, walk->dentry);

	if (walk->mount && walk->dentry == follow(work, walk->mount, MOUNT_LAYOUT, MOUNT_ROOT)) {
		walk->dentry = follow(work, walk->mount, MOUNT_LAYOUT, MOUNT_POINT);
		return arrive(walk, &walk->mount,
			      follow(work, walk->mount, MOUNT_LAYOUT, MOUNT_PARENT));
	}

	uint64_t parent = follow(work, walk->dentry, DENTRY_LAYOUT, DENTRY_PARENT);
	if (parent != walk->dentry) {
		if (walk->count >= MOST_NAMES)
			return LOOP_DONE;
		uint64_t name = follow(work, walk->dentry, DENTRY_LAYOUT, DENTRY_NAME);
		walk->names[masked(walk->count++, MOST_NAMES)] = name;
	}
	return arrive(walk, &walk->dentry, parent);
}

LOOP_STEP(append_name)
{
	struct routine_work *work = frame->work;
	struct walk *walk = TEMPORARY(work, struct walk);
	uint64_t name = walk->names[masked(--walk->count, MOST_NAMES)];
	if (fetch_kernel_text(work, walk->name, NAME_SIZE, name) < 0)
		walk->name[0] = 0;
	append_byte(work, frame->out, '/');
	append_text(work, frame->out, walk->name);
	return work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

ROUTINE(dentry_path)
{
	if (!work || !out)
		return 0;
	struct routine_frame frame = { .work = work, .out = out };
	struct walk *walk = TEMPORARY(work, struct walk);
	walk->dentry = work->call.arguments[DENTRY];
	walk->mount = work->call.arguments[MOUNT];
	walk->count = walk->faulted = walk->finished = 0;
	routine_loop(MOST_STEPS, climb, &frame);
	if (walk->faulted || !work->call.arguments[DENTRY])
		return finish_text(work, out);

	if (!walk->finished)
		APPEND_LITERAL(work, out, "...");
	if (walk->count)
		routine_loop(walk->count, append_name, &frame);
	else
		append_byte(work, out, '/');
	if (!walk->finished)
		mark_cut(work);
	return finish_text(work, out);
}
