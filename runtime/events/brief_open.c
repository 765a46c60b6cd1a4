#include "runtime/events/brief_open.h"

#include "runtime/system/machine.h"

#include <fcntl.h>
#include <signal.h>
#include <time.h>

#define PATIENCE (MILLISECOND / 10)
/* The first signal may come before the call.  The rest are far enough apart for a slow machine. */
#define REPEAT_INTERVAL (2 * MILLISECOND)

static void interrupt(int number)
{
	(void)number;
}

int open_if_writer_waits(int folder, const char *name)
{
	timer_t timer;
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG };
	if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
		return -1;
	struct sigaction earlier_action;
	sigaction(SIGURG, &(struct sigaction){ .sa_handler = interrupt }, &earlier_action);
	sigset_t wanted, earlier_mask;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGURG);
	pthread_sigmask(SIG_UNBLOCK, &wanted, &earlier_mask);

	struct itimerspec times = { .it_value = as_timespec(PATIENCE),
				    .it_interval = as_timespec(REPEAT_INTERVAL) };
	timer_settime(timer, 0, &times, NULL);
	int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	timer_delete(timer);

	pthread_sigmask(SIG_SETMASK, &earlier_mask, NULL);
	sigaction(SIGURG, &earlier_action, NULL);
	if (descriptor >= 0)
		fcntl(descriptor, F_SETFL, O_NONBLOCK);
	return descriptor;
}
