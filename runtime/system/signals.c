#include "runtime/system/signals.h"

#include "runtime/system/machine.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

#define GRACE_TIME (500 * MILLISECOND)
/* timeout(1) and sudo(8) can each deliver one request twice. */
#define ECHO_TIME (250 * MILLISECOND)

static const int caught[CAUGHT_SIGNALS] = { SIGINT,  SIGTERM, SIGHUP,  SIGALRM, SIGVTALRM,
					    SIGCHLD, SIGUSR2, SIGPIPE, SIGXFSZ };

/* A signal handler has no other way to find its state. */
static struct signals *current;

static void set_timer(int which, uint64_t nanoseconds)
{
	struct timespec length = as_timespec(round_up(nanoseconds, 1000));
	struct itimerval timer = { .it_value = { length.tv_sec, length.tv_nsec / 1000 } };
	setitimer(which, &timer, NULL);
}

static void request_stop(struct signals *signals)
{
	signals->stop = true;
	__atomic_store_n(&signals->control->running, 0, __ATOMIC_SEQ_CST);
	if (signals->in_handler && !signals->in_grace) {
		signals->in_grace = true;
		set_timer(ITIMER_VIRTUAL, GRACE_TIME);
	}
}

static void note_user_request(struct signals *signals, const siginfo_t *information)
{
	if (!signals->by_user)
		signals->first_time = now();
	else if (now() - signals->first_time > ECHO_TIME)
		signals->insisted = signals->interrupted = true;
	signals->by_user = true;
	/* What comes from the terminal goes to the whole process group. */
	if (information->si_code != SI_KERNEL)
		signals->to_forward = information->si_signo;
}

static void on_signal(int number, siginfo_t *information, void *context)
{
	(void)context;
	int saved_errno = errno;
	switch (number) {
	case SIGINT:
	case SIGTERM:
	case SIGHUP:
		note_user_request(current, information);
		request_stop(current);
		break;
	case SIGALRM:
		request_stop(current);
		break;
	case SIGVTALRM:
		current->interrupted = true;
		break;
	case SIGUSR2:
		current->switch_file = true;
		break;
	default: /* Caught rather than ignored, which the commands we start would inherit. */
		break;
	}
	eventfd_write(current->wakeup, 1);
	errno = saved_errno;
}

bool signals_catch(struct signals *signals, struct control *control)
{
	signals->control = control;
	signals->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (signals->wakeup < 0)
		return false;
	current = signals;

	struct sigaction action = { .sa_sigaction = on_signal };
	sigemptyset(&action.sa_mask);
	for (size_t index = 0; index < CAUGHT_SIGNALS; index++)
		sigaddset(&action.sa_mask, caught[index]);
	for (size_t index = 0; index < CAUGHT_SIGNALS; index++) {
		int number = caught[index];
		sigaction(number, NULL, &signals->previous[index]);
		if (number == SIGHUP && signals->previous[index].sa_handler == SIG_IGN)
			continue; /* nohup(1) */
		/* Those of the user must get us out of a write that blocks. */
		bool is_users = number == SIGINT || number == SIGTERM || number == SIGHUP;
		action.sa_flags = SA_SIGINFO | SA_NOCLDSTOP | (is_users ? 0 : SA_RESTART);
		sigaction(number, &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
	return true;
}

void signals_restore(struct signals *signals)
{
	if (current != signals)
		return;
	set_timer(ITIMER_REAL, 0);
	for (size_t index = 0; index < CAUGHT_SIGNALS; index++) {
		/* The run is over, and a late request to end it must not change the status. */
		if (caught[index] == SIGINT || caught[index] == SIGTERM || caught[index] == SIGHUP)
			signal(caught[index], SIG_IGN);
		else
			sigaction(caught[index], &signals->previous[index], NULL);
	}
	close(signals->wakeup);
	current = NULL;
}

void signals_stop_after(uint64_t nanoseconds)
{
	set_timer(ITIMER_REAL, nanoseconds);
}

void signals_acknowledge(struct signals *signals)
{
	eventfd_t count;
	eventfd_read(signals->wakeup, &count);
}

void signals_enter_handler(struct signals *signals)
{
	signals->interrupted = false;
	signals->in_handler = true;
}

void signals_leave_handler(struct signals *signals)
{
	signals->in_handler = false;
	if (signals->in_grace)
		set_timer(ITIMER_VIRTUAL, 0);
	signals->in_grace = false;
}
