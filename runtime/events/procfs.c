/* The folder is in /var/tmp, where anyone can plant a link.  So each step is taken from a
 * descriptor, follows no link, and must lead to a folder that only we can change. */
#include "common/base/descriptors.h"
#include "runtime/events/brief_open.h"
#include "runtime/events/text_probes.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASE_FOLDER "/var/tmp"
#define SPARE_NAME ".spare fifo"

/* Nothing tells us that a reader waits in open(), so we look. */
#define LOOK_INTERVAL (20 * MILLISECOND)

enum {
	LONGEST_WRITE = 65536,
	READ_SIZE = 4096
};

struct fifo {
	const char *path, *name; /* as in the probe point, and its last component */
	int folder;
	mode_t mode;
	bool is_readable, is_writable;
	int from_writer, to_reader; /* or -1 */
	/* Of from_writer, if the path is read too: */
	bool is_replaced; /* a new FIFO has its name */
	bool has_ended;   /* its writers are gone */
	struct buffer received, reply;
	size_t sent;
};

struct made_folder {
	int parent;
	const char *name;
};

struct procfs {
	struct arena *arena;
	const struct module *module;
	struct log *log;
	struct text_handler handler;
	const char *root_path;
	VECTOR(struct fifo) fifos;
	VECTOR(struct made_folder) folders;
	uint64_t look_time;
};

static void close_descriptor(int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

/* Closes from_writer.  A reader may have opened that FIFO just before it was replaced: returns a
 * descriptor to answer it by, or -1. */
static int leave_writers(struct fifo *fifo)
{
	int place = reopen(fifo->from_writer, O_PATH);
	close_descriptor(&fifo->from_writer);
	int to_reader = reopen(place, O_WRONLY | O_NONBLOCK);
	close_descriptor(&place);
	return to_reader;
}

static void remove_all(void *data)
{
	struct procfs *procfs = data;
	VECTOR_EACH (fifo, procfs->fifos) {
		/* Opening it lets go whoever waits for us. */
		int both_ends = openat(fifo->folder, fifo->name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
		unlinkat(fifo->folder, fifo->name, 0);
		close_descriptor(&both_ends);
		close_descriptor(&fifo->to_reader);
		if (fifo->from_writer >= 0)
			fifo->to_reader = leave_writers(fifo);
		close_descriptor(&fifo->to_reader);
		buffer_release(&fifo->received);
		buffer_release(&fifo->reply);
	}
	for (size_t index = procfs->folders.count; index--;)
		unlinkat(procfs->folders.items[index].parent, procfs->folders.items[index].name,
			 AT_REMOVEDIR);
}

/* Returns a descriptor, or -1 with errno set. */
static int enter_private_folder(struct procfs *procfs, int parent, const char *name)
{
	if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strchr(name, '/')) {
		errno = EINVAL;
		return -1;
	}
	if (mkdirat(parent, name, S_IRWXU) != 0 && errno != EEXIST)
		return -1;
	int folder = close_with_arena(
		procfs->arena,
		openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	struct stat status;
	if (folder < 0 || fstat(folder, &status) != 0)
		return -1;
	if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH))) {
		errno = EPERM;
		return -1;
	}
	return folder;
}

static const char *user_folder(struct arena *arena)
{
	const struct passwd *user = getpwuid(geteuid());
	return user ? arena_printf(arena, "systemtap-%s", user->pw_name)
		    : arena_printf(arena, "systemtap-%u", geteuid());
}

const char *procfs_folder(struct arena *arena, const char *module)
{
	return arena_printf(arena, BASE_FOLDER "/%s/%s", user_folder(arena), module);
}

static int enter_root(struct procfs *procfs)
{
	const char *name = user_folder(procfs->arena), *module = procfs->module->name;
	procfs->root_path = procfs_folder(procfs->arena, module);

	int base = close_with_arena(procfs->arena, open(BASE_FOLDER, O_PATH | O_CLOEXEC));
	int parent = base < 0 ? -1 : enter_private_folder(procfs, base, name);
	int root = parent < 0 ? -1 : enter_private_folder(procfs, parent, module);
	if (root < 0 && (errno == EPERM || errno == ENOTDIR || errno == ELOOP || errno == EACCES))
		log_error(procfs->log,
			  "cannot use %s for procfs probes: it and the folder above it must be "
			  "folders of this user that no other can write to",
			  procfs->root_path);
	else if (root < 0 || fchmod(root, S_IRWXU) != 0)
		log_error(procfs->log, "cannot create %s: %s", procfs->root_path, strerror(errno));
	else if (flock(root, LOCK_EX | LOCK_NB) != 0)
		log_error(procfs->log, "%s is in use by another run: choose another name with -m",
			  procfs->root_path);
	if (procfs->log->has_failed)
		return -1;
	VECTOR_PUSH(procfs->arena, procfs->folders, (struct made_folder){ parent, module });
	return root;
}

/* Puts a new FIFO in the place of whatever has the name. */
static bool renew(const struct fifo *fifo)
{
	unlinkat(fifo->folder, SPARE_NAME, 0);
	if (mkfifoat(fifo->folder, SPARE_NAME, 0) == 0 &&
	    fchmodat(fifo->folder, SPARE_NAME, fifo->mode, 0) == 0 &&
	    renameat(fifo->folder, SPARE_NAME, fifo->folder, fifo->name) == 0)
		return true;
	int error = errno;
	unlinkat(fifo->folder, SPARE_NAME, 0);
	errno = error;
	return false;
}

static int open_end(const struct fifo *fifo, int direction)
{
	return openat(fifo->folder, fifo->name, direction | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

static bool make_fifo(struct procfs *procfs, int root, const struct module_attachment *attachment)
{
	struct fifo fifo = {
		.path = attachment->name,
		.folder = root,
		.mode = S_IRUSR | S_IWUSR,
		.from_writer = -1,
		.to_reader = -1,
	};
	char *rest = arena_string(procfs->arena, fifo.path);
	for (fifo.name = strsep(&rest, "/"); rest && fifo.folder >= 0;
	     fifo.name = strsep(&rest, "/")) {
		VECTOR_PUSH(procfs->arena, procfs->folders,
			    (struct made_folder){ fifo.folder, fifo.name });
		fifo.folder = enter_private_folder(procfs, fifo.folder, fifo.name);
	}
	if (fifo.folder < 0 || !renew(&fifo))
		return log_error(procfs->log, "cannot create %s/%s: %s", procfs->root_path,
				 fifo.path, strerror(errno));
	VECTOR_PUSH(procfs->arena, procfs->fifos, fifo);
	log_note(procfs->log, 2, "Created %s/%s.", procfs->root_path, fifo.path);
	return true;
}

static struct fifo *find_fifo(const struct procfs *procfs, const char *path)
{
	return VECTOR_FIND(fifo, procfs->fifos, strcmp(fifo->path, path) == 0);
}

/* The default masks leave nothing to other users.  With another, they may pass through the folders.
 */
static bool apply_umask(const struct procfs *procfs, struct fifo *fifo,
			const struct module_attachment *attachment)
{
	mode_t wanted =
		attachment->kind == ATTACH_PROCFS_READ ? S_IRGRP | S_IROTH : S_IWGRP | S_IWOTH;
	mode_t passable = S_IRWXU | S_IXGRP | S_IXOTH;
	if (!(wanted & ~attachment->mode))
		return true;
	fifo->mode |= wanted & ~attachment->mode;
	bool succeeded = renew(fifo) && fchmod(fifo->folder, passable) == 0;
	VECTOR_EACH (folder, procfs->folders)
		succeeded = succeeded && fchmod(folder->parent, passable) == 0;
	return succeeded || log_error(procfs->log, "cannot open %s/%s to other users: %s",
				      procfs->root_path, fifo->path, strerror(errno));
}

static bool make_fifos(struct procfs *procfs)
{
	int root = -1;
	VECTOR_EACH (attachment, procfs->module->attachments) {
		if (attachment->kind != ATTACH_PROCFS_READ &&
		    attachment->kind != ATTACH_PROCFS_WRITE)
			continue;
		if (root < 0)
			root = enter_root(procfs);
		if (root < 0 ||
		    (!find_fifo(procfs, attachment->name) && !make_fifo(procfs, root, attachment)))
			return false;
		struct fifo *fifo = find_fifo(procfs, attachment->name);
		fifo->is_readable |= attachment->kind == ATTACH_PROCFS_READ;
		fifo->is_writable |= attachment->kind == ATTACH_PROCFS_WRITE;
		if (!apply_umask(procfs, fifo, attachment))
			return false;
	}
	VECTOR_EACH (fifo, procfs->fifos)
		if (!fifo->is_readable)
			fifo->from_writer = open_end(fifo, O_RDONLY);
	return true;
}

struct procfs *procfs_open(struct arena *arena, const struct module *module, struct log *log,
			   struct text_handler handler)
{
	struct procfs *procfs = ARENA_NEW(arena, struct procfs);
	*procfs =
		(struct procfs){ .arena = arena, .module = module, .log = log, .handler = handler };
	bool succeeded = make_fifos(procfs);
	/* Deferred last, so that it runs while the folders are open. */
	arena_defer(arena, remove_all, procfs);
	return succeeded ? procfs : NULL;
}

size_t procfs_watch_count(const struct procfs *procfs)
{
	return 2 * procfs->fifos.count;
}

void procfs_watch(const struct procfs *procfs, struct pollfd *watches)
{
	VECTOR_EACH (fifo, procfs->fifos) {
		*watches++ = (struct pollfd){ fifo->has_ended ? -1 : fifo->from_writer, POLLIN, 0 };
		*watches++ = (struct pollfd){ fifo->to_reader, POLLOUT, 0 };
	}
}

uint64_t procfs_deadline(const struct procfs *procfs)
{
	if (VECTOR_ANY(fifo, procfs->fifos, fifo->is_readable))
		return procfs->look_time + LOOK_INTERVAL;
	return NO_DEADLINE;
}

static void run_probes(struct procfs *procfs, const struct fifo *fifo, enum attachment_kind kind,
		       struct exchange *exchange)
{
	VECTOR_EACH (attachment, procfs->module->attachments) {
		if (attachment->kind != kind || strcmp(attachment->name, fifo->path) != 0)
			continue;
		procfs->handler.run(procfs->handler.data, attachment, exchange);
		if (attachment->size)
			buffer_truncate(&exchange->reply, attachment->size - 1);
	}
}

static void end_write(struct procfs *procfs, struct fifo *fifo)
{
	struct exchange exchange = { .text = fifo->received.bytes };
	if (fifo->received.length)
		run_probes(procfs, fifo, ATTACH_PROCFS_WRITE, &exchange);
	buffer_release(&exchange.reply);
	buffer_truncate(&fifo->received, 0);
}

/* A FIFO does not keep writes apart, so each line counts as one. */
static void receive(struct procfs *procfs, struct fifo *fifo)
{
	char bytes[READ_SIZE];
	ssize_t count = read(fifo->from_writer, bytes, sizeof(bytes));
	for (ssize_t index = 0; index < count; index++) {
		buffer_append(&fifo->received, &bytes[index], 1);
		if (bytes[index] == '\n' || fifo->received.length == LONGEST_WRITE)
			end_write(procfs, fifo);
	}
	fifo->has_ended = count == 0 && fifo->is_readable;
	if (count != 0)
		return;
	if (!fifo->is_readable) {
		/* The next is opened first, so that a writer never finds nobody there. */
		int next = open_end(fifo, O_RDONLY);
		close(fifo->from_writer);
		fifo->from_writer = next;
	}
	end_write(procfs, fifo);
}

/* Takes in what has been written so far, with the end of it, however much more is on its way. */
static void receive_pending(struct procfs *procfs, struct fifo *fifo)
{
	int unread;
	if (fifo->from_writer < 0 || ioctl(fifo->from_writer, FIONREAD, &unread) != 0)
		return;
	for (; unread > 0; unread -= READ_SIZE)
		receive(procfs, fifo);
	receive(procfs, fifo);
}

static void send_reply(struct fifo *fifo)
{
	ssize_t count = write(fifo->to_reader, buffer_text(&fifo->reply) + fifo->sent,
			      fifo->reply.length - fifo->sent);
	fifo->sent += count > 0 ? (size_t)count : 0;
	if (fifo->sent < fifo->reply.length && (count >= 0 || errno == EAGAIN || errno == EINTR))
		return;
	close_descriptor(&fifo->to_reader);
	buffer_release(&fifo->reply);
}

static void answer_reader(struct procfs *procfs, struct fifo *fifo)
{
	VECTOR_EACH (other, procfs->fifos)
		receive_pending(procfs, other);
	struct exchange exchange = { .text = "" };
	run_probes(procfs, fifo, ATTACH_PROCFS_READ, &exchange);
	fifo->reply = exchange.reply;
	fifo->sent = 0;
	send_reply(fifo);
}

/* We cannot keep a path that is read open for writers, or we would take ourselves for a reader.
 * So a client keeps the FIFO that it opened, and a new one takes the name.  A slow reader is then
 * not answered twice, and no writer can get in as we close, which is a whole look later. */
static void look_for_clients(struct procfs *procfs, struct fifo *fifo)
{
	if (fifo->to_reader >= 0)
		return;
	receive_pending(procfs, fifo);
	if (fifo->from_writer >= 0 && fifo->has_ended)
		fifo->to_reader = leave_writers(fifo);
	if (fifo->to_reader < 0 && (fifo->from_writer < 0 || fifo->is_replaced)) {
		fifo->to_reader = open_end(fifo, O_WRONLY);
		if (fifo->to_reader >= 0)
			renew(fifo);
	}

	if (fifo->to_reader >= 0) {
		answer_reader(procfs, fifo);
	} else if (fifo->is_writable && fifo->from_writer < 0) {
		fifo->from_writer = open_if_writer_waits(fifo->folder, fifo->name);
		fifo->is_replaced = fifo->from_writer >= 0 && renew(fifo);
		fifo->has_ended = false;
	}
}

void procfs_serve(struct procfs *procfs, const struct pollfd *watches)
{
	bool looks = procfs->fifos.count && now() >= procfs_deadline(procfs);
	VECTOR_EACH (fifo, procfs->fifos) {
		if (watches++->revents)
			receive(procfs, fifo);
		if (watches++->revents)
			send_reply(fifo);
		if (looks && fifo->is_readable)
			look_for_clients(procfs, fifo);
	}
	if (looks)
		procfs->look_time = now();
}
