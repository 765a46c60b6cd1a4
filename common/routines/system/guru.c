/* guru.c - the routines that affect the traced task, and so need -g. */
#include "common/routines/routine.h"

#ifdef __bpf__
INLINE uint64_t monotonic_time(void)
{
	return bpf_ktime_get_ns();
}

INLINE int signal_thread(MAYBE_UNUSED const struct routine_work *work, int number)
{
	return (int)bpf_send_signal_thread(number);
}
#else
#include "common/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

INLINE uint64_t monotonic_time(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

INLINE int signal_thread(const struct routine_work *work, int number)
{
	pid_t process = (pid_t)(work->event->pid_tgid >> 32);
	int64_t own = work->control->values[RUN_VALUE_OWN_PID];
	if (process == own)
		return kill(getpid(), number) ? -errno : 0;
	/* In a pid namespace, the event's numbers would name some other process. */
	if (own != getpid())
		return -ESRCH;
	return tgkill(process, (pid_t)work->event->pid_tgid, number) ? -errno : 0;
}
#endif

ROUTINE(raise)
{
	if (!work)
		return 0;
	return signal_thread(work, (int)work->call.arguments[0]);
}

LOOP_STEP(watch_clock)
{
	return monotonic_time() < (uint64_t)frame->work->call.arguments[0] ? LOOP_AGAIN : LOOP_DONE;
}

ROUTINE(spin)
{
	if (!work)
		return 0;
	struct routine_frame frame = { .work = work };
	routine_loop(LOOP_LONGEST / 2, watch_clock, &frame);
	return 0;
}
