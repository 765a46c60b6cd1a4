#include "runtime/run/background.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int background_fork(struct log *log)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
		log_error(log, "cannot go into the background: %s", strerror(errno));
		return -1;
	}
	int pid = fork();
	if (pid == 0) {
		close(ends[0]);
		setsid();
		return ends[1];
	}
	if (pid < 0)
		log_error(log, "cannot go into the background: %s", strerror(errno));
	close(ends[1]);

	/* A run that ends before it has started has said why, if there was a reason. */
	char byte;
	int status = 0;
	if (pid > 0 && read(ends[0], &byte, 1) != 1)
		waitpid(pid, &status, 0);
	close(ends[0]);
	log->has_failed |= status != 0;
	if (!log->has_failed)
		printf("%d\n", pid);
	return -1;
}

void background_announce(int descriptor, struct log *log)
{
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		dup2(nothing, stream);
	close(nothing);
	log->to_syslog = true;
	send(descriptor, "", 1, MSG_NOSIGNAL);
	close(descriptor);
}
