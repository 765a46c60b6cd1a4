#include "runtime/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
	FLUSH_SIZE = 64 << 10,
	MOST_MEGABYTES = 1 << 30,
};

const char *set_rotation(struct arena *arena, struct run_options *options, const char *text)
{
	char *end;
	long size = strtol(text, &end, 10), count = 0;
	if ((*end && *end != ',') || size < 1 || size > MOST_MEGABYTES)
		return arena_printf(arena,
				    "invalid -S size '%.*s': it must be a number from 1 to %d",
				    (int)strcspn(text, ","), text, MOST_MEGABYTES);
	const char *rest = end + (*end == ',');
	if (*end)
		count = strtol(rest, &end, 10);
	if (*end || end[-1] == ',' || count < 0 || count > INT_MAX)
		return arena_printf(arena,
				    "invalid -S file count '%s': it must be a number from 0 to %d",
				    rest, INT_MAX);
	options->rotate_size = (uint64_t)size << 20;
	options->rotate_count = (unsigned)count;
	return NULL;
}

const char *check_output_options(const struct run_options *options)
{
	if (options->detach && !options->output_path)
		return "-F without -o is not supported: nothing stays in the kernel once stap has "
		       "gone; add -o FILE to run in the background";
	return options->rotate_size && !options->output_path ? "-S needs -o FILE" : NULL;
}

/* Returns the name of the current file, to be freed; or NULL if it is too long. */
static char *name_file(const struct output *output)
{
	char name[PATH_MAX];
	time_t seconds = time(NULL);
	struct tm fields;
	if (!strftime(name, sizeof(name), output->options->output_path,
		      localtime_r(&seconds, &fields)))
		return NULL;
	struct buffer numbered = { 0 };
	buffer_append_text(&numbered, name);
	if (output->options->rotate_size || output->file_number)
		buffer_printf(&numbered, ".%u", output->file_number);
	return numbered.bytes;
}

/* Takes over NAME, and removes the file that it displaces from those kept. */
static void remember_file(struct output *output, char *name)
{
	unsigned kept = output->options->rotate_count;
	if (!kept) {
		free(name);
		return;
	}
	if (output->file_number < kept) {
		output->file_names =
			memory_resize(output->file_names, output->file_number + 1, sizeof(char *));
		output->file_names[output->file_number] = name;
		return;
	}
	char **oldest = &output->file_names[output->file_number % kept];
	unlink(*oldest);
	free(*oldest);
	*oldest = name;
}

static bool open_file(struct output *output)
{
	char *name = name_file(output);
	errno = ENAMETOOLONG;
	/* Appending goes on from the new end after logrotate has truncated the file. */
	int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOCTTY;
	output->descriptor = name ? open(name, flags, 0666) : -1;
	if (output->descriptor < 0) {
		log_error(output->log, "cannot open the output file '%s': %s",
			  name ? name : output->options->output_path, strerror(errno));
		free(name);
		output->is_closed = true;
		return false;
	}
	remember_file(output, name);
	output->file_number++;
	output->file_size = 0;
	return true;
}

bool output_open(struct output *output, const struct run_options *options, struct log *log,
		 const volatile sig_atomic_t *gives_up)
{
	*output = (struct output){
		.descriptor = STDOUT_FILENO,
		.options = options,
		.log = log,
		.gives_up = gives_up,
	};
	if (options->output_path && !open_file(output))
		return false;
	struct stat status;
	output->is_pipe = fstat(output->descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
	return true;
}

static void fail(struct output *output, int error)
{
	const char *path = output->options->output_path;
	output->is_closed = true;
	/* A reader that has seen enough, as head(1), is no error. */
	if (error != EPIPE)
		log_error(output->log, "cannot write to %s: %s",
			  path ? path : "the standard output",
			  error == EINTR ? "interrupted while waiting for the reader"
					 : strerror(error));
}

static void write_all(struct output *output, const char *bytes, size_t size)
{
	output->file_size += size;
	while (size && !output->is_closed) {
		bool had_given_up = *output->gives_up;
		ssize_t written = write(output->descriptor, bytes, size);
		if (written < 0 && errno == EAGAIN)
			written =
				poll(&(struct pollfd){ output->descriptor, POLLOUT, 0 }, 1, -1) < 0
					? -1
					: 0;
		if (written >= 0) {
			bytes += written;
			size -= (size_t)written;
		}
		if (written < 0 && errno != EINTR)
			fail(output, errno);
		else if (size && *output->gives_up && (written < 0 || !had_given_up))
			fail(output, EINTR);
	}
}

static void close_file(struct output *output)
{
	if (output->descriptor >= 0 && close(output->descriptor) != 0 && !output->is_closed)
		fail(output, errno);
	output->descriptor = -1;
}

static void next_file(struct output *output)
{
	close_file(output);
	if (!output->is_closed)
		open_file(output);
}

/* How much of SIZE bytes goes into the current file.  Lines are kept whole. */
static size_t share_of_file(const struct output *output, const char *bytes, size_t size)
{
	uint64_t limit = output->options->output_path ? output->options->rotate_size : 0;
	if (!limit || output->file_size + size <= limit)
		return size;
	size_t room = output->file_size < limit ? limit - output->file_size : 0;
	const char *newline = memrchr(bytes, '\n', room);
	if (newline)
		return (size_t)(newline + 1 - bytes);
	return output->file_size ? 0 : room;
}

static void write_pending(struct output *output, size_t size)
{
	struct buffer *pending = &output->pending;
	struct stat status;
	if (output->options->rotate_size && fstat(output->descriptor, &status) == 0 &&
	    S_ISREG(status.st_mode))
		output->file_size = (uint64_t)status.st_size;
	for (size_t done = 0; done < size && !output->is_closed;) {
		size_t share = share_of_file(output, pending->bytes + done, size - done);
		write_all(output, pending->bytes + done, share);
		done += share;
		if (done < size)
			next_file(output);
	}
	memmove(pending->bytes, pending->bytes + size, pending->length - size);
	buffer_truncate(pending, pending->length - size);
}

void output_appended(struct output *output)
{
	const struct buffer *pending = &output->pending;
	if (pending->length < FLUSH_SIZE)
		return;
	const char *newline = memrchr(pending->bytes, '\n', pending->length);
	write_pending(output, newline ? (size_t)(newline + 1 - pending->bytes) : pending->length);
}

void output_flush(struct output *output)
{
	if (output->pending.length)
		write_pending(output, output->pending.length);
}

void output_switch(struct output *output)
{
	output_flush(output);
	if (output->options->output_path && !output->is_closed)
		next_file(output);
}

void output_close(struct output *output)
{
	if (!output->options)
		return;
	output_flush(output);
	if (output->options->output_path)
		close_file(output);
	for (unsigned index = 0;
	     index < output->options->rotate_count && index < output->file_number; index++)
		free(output->file_names[index]);
	free(output->file_names);
	buffer_release(&output->pending);
}
