#include "runtime/run/target.h"

#include "runtime/run/semaphores.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

enum {
	STATUS_NOT_RUN = 127
};

/* Returns the arguments, ending with NULL; or NULL after reporting an error. */
static char **split_command(const char *command, struct log *log)
{
	wordexp_t words;
	int result = wordexp(command, &words, WRDE_NOCMD);
	if (result == WRDE_BADCHAR || result == WRDE_CMDSUB) {
		const char *shell[] = { "sh", "-c", command, NULL };
		return arena_copy(log->arena, shell, sizeof(shell));
	}
	if (result) {
		log_error(log, "the command for -c has an unmatched quote or bracket: %s", command);
		return NULL;
	}
	char **arguments = arena_array(log->arena, words.we_wordc + 1, sizeof(*arguments));
	for (size_t index = 0; index < words.we_wordc; index++)
		arguments[index] = arena_string(log->arena, words.we_wordv[index]);
	wordfree(&words);
	if (arguments[0])
		return arguments;
	log_error(log, "the command for -c is empty");
	return NULL;
}

static bool is_executable(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return false;
	errno = EACCES;
	return S_ISREG(status.st_mode) && eaccess(path, X_OK) == 0;
}

/* Searches ahead of time, so that the script does not see the failed attempts. */
static const char *find_program(struct arena *arena, const char *name)
{
	if (strchr(name, '/'))
		return is_executable(name) ? name : NULL;
	const char *search = getenv("PATH");
	char *folders = arena_string(arena, search ? search : "/bin:/usr/bin");
	for (const char *folder; (folder = strsep(&folders, ":"));) {
		const char *path = arena_printf(arena, "%s/%s", *folder ? folder : ".", name);
		if (is_executable(path))
			return path;
	}
	errno = ENOENT;
	return NULL;
}

static _Noreturn void wait_and_run(int gate, const char *program, char **arguments,
				   struct control *control)
{
	char byte;
	if (read(gate, &byte, 1) != 1)
		_exit(STATUS_NOT_RUN);
	__atomic_store_n(&control->running, 1, __ATOMIC_SEQ_CST);
	execvp(program, arguments);
	int error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(STATUS_NOT_RUN);
}

bool target_hold(struct target *target, const char *command, struct control *control,
		 struct log *log)
{
	char **arguments = split_command(command, log);
	if (!arguments)
		return false;
	const char *program = find_program(log->arena, arguments[0]);
	int ends[2];
	if (!program || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return log_error(log, "cannot run '%s': %s", arguments[0], strerror(errno));

	int pid = fork();
	if (pid == 0) {
		close(ends[0]);
		wait_and_run(ends[1], program, arguments, control);
	}
	int error = errno;
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return log_error(log, "cannot run '%s': %s", arguments[0], strerror(error));
	}
	*target =
		(struct target){ .pid = pid, .program = program, .gate = ends[0], .is_held = true };
	return true;
}

bool target_release(struct target *target, const struct module *module, struct log *log)
{
	int error = 0;
	bool is_seized = semaphores_seize(module, target->pid);
	bool is_released = send(target->gate, "", 1, MSG_NOSIGNAL) == 1;
	if (is_seized)
		semaphores_raise(module, target->pid);
	if (is_released)
		while (read(target->gate, &error, sizeof(error)) < 0 && errno == EINTR)
			;
	close(target->gate);
	target->is_held = false;
	return !error || log_error(log, "cannot run '%s': %s", target->program, strerror(error));
}

bool target_has_ended(struct target *target)
{
	if (target->pid && !target->has_ended)
		target->has_ended = waitpid(target->pid, &target->status, WNOHANG) != 0;
	return target->has_ended;
}

void target_report(const struct target *target, struct log *log)
{
	if (!target->has_ended || !target->status)
		return;
	if (WIFSIGNALED(target->status))
		log_warning(log, "Child process exited with signal %d (%s)",
			    WTERMSIG(target->status), strsignal(WTERMSIG(target->status)));
	else
		log_warning(log, "Child process exited with status %d",
			    WEXITSTATUS(target->status));
	log->has_failed = true;
}

void target_leave(struct target *target, int signal)
{
	if (target->is_held) {
		close(target->gate);
		target->is_held = false;
		if (!target->has_ended && kill(target->pid, SIGKILL) == 0)
			waitpid(target->pid, NULL, 0);
	} else if (target->pid && signal && !target_has_ended(target)) {
		kill(target->pid, signal);
	}
}
