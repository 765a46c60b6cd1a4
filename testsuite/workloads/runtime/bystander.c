/* bystander: a thread on each CPU makes a system call every 10 ms, until SIGTERM.  Then it prints
 * the longest time, in milliseconds, that any of them has had to wait between two. */
// build bystander: -O2 -static -pthread -D_GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static long latest[CPU_SETSIZE], longest[CPU_SETSIZE];

static long milliseconds(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void note_wait(long cpu)
{
	long waited = milliseconds() - __atomic_load_n(&latest[cpu], __ATOMIC_RELAXED);
	if (waited > longest[cpu])
		longest[cpu] = waited;
}

static void *beat(void *place)
{
	long cpu = (long *)place - latest;
	cpu_set_t only;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
	for (;;) {
		usleep(10000);
		note_wait(cpu);
		__atomic_store_n(&latest[cpu], milliseconds(), __ATOMIC_RELAXED);
	}
	return NULL;
}

int main(void)
{
	sigset_t end;
	sigemptyset(&end);
	sigaddset(&end, SIGTERM);
	sigprocmask(SIG_BLOCK, &end, NULL);
	long count = sysconf(_SC_NPROCESSORS_ONLN), result = 0;
	for (long cpu = 0; cpu < count; cpu++) {
		pthread_t thread;
		latest[cpu] = milliseconds();
		if (pthread_create(&thread, NULL, beat, &latest[cpu]) != 0)
			return 1;
	}
	sigwaitinfo(&end, NULL);
	for (long cpu = 0; cpu < count; cpu++) {
		note_wait(cpu);
		result = longest[cpu] > result ? longest[cpu] : result;
	}
	printf("%ld\n", result);
	return 0;
}
