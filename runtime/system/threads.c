#include "runtime/system/threads.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
	HIGHEST_USUAL_DESCRIPTOR = 1023
};

/* Once threads share the table of descriptors, each doubling of it waits for a grace period. */
static void enlarge_descriptor_table(void)
{
	int high = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, HIGHEST_USUAL_DESCRIPTOR);
	if (high >= 0)
		close(high);
}

bool start_thread(pthread_t *thread, void *(*work)(void *data), void *data)
{
	enlarge_descriptor_table();
	sigset_t blocked, earlier;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
	bool is_started = pthread_create(thread, NULL, work, data) == 0;
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	return is_started;
}
