#include "runtime/output/commands.h"

#include "runtime/system/machine.h"

#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE (2 * SECOND)

enum {
	MOST_WAITING_BYTES = 1 << 20
};

void commands_add(struct commands *commands, const char *command)
{
	if (commands->waiting.length < MOST_WAITING_BYTES)
		buffer_append(&commands->waiting, command, strlen(command) + 1);
	else
		commands->dropped++;
}

static void start(struct commands *commands, char *command, struct log *log)
{
	char *arguments[] = { "sh", "-c", "--", command, NULL };
	int pid;
	int error = posix_spawn(&pid, "/bin/sh", NULL, NULL, arguments, environ);
	if (error) {
		log_warning(log, "system() cannot start a shell: %s", strerror(error));
		return;
	}
	commands->running[commands->running_count++] = pid;
	commands->last_start_time = now();
}

void commands_advance(struct commands *commands, struct log *log)
{
	for (size_t index = commands->running_count; index--;)
		if (waitpid(commands->running[index], NULL, WNOHANG) != 0)
			commands->running[index] = commands->running[--commands->running_count];

	struct buffer *waiting = &commands->waiting;
	size_t done = 0;
	while (done < waiting->length && commands->running_count < MOST_RUNNING_COMMANDS) {
		start(commands, waiting->bytes + done, log);
		done += strlen(waiting->bytes + done) + 1;
	}
	if (!done)
		return;
	memmove(waiting->bytes, waiting->bytes + done, waiting->length - done);
	buffer_truncate(waiting, waiting->length - done);
}

void commands_finish(struct commands *commands, struct log *log, int wakeup,
		     const volatile sig_atomic_t *gives_up)
{
	for (;;) {
		commands_advance(commands, log);
		uint64_t waited = now() - commands->last_start_time;
		if (!commands->running_count || waited >= PATIENCE || *gives_up)
			break;
		struct timespec timeout = as_timespec(PATIENCE - waited);
		eventfd_t count;
		if (ppoll(&(struct pollfd){ wakeup, POLLIN, 0 }, 1, &timeout, NULL) > 0)
			eventfd_read(wakeup, &count);
	}
	for (size_t index = 0; index < commands->waiting.length; index++)
		commands->dropped += !commands->waiting.bytes[index];
	buffer_release(&commands->waiting);
}
