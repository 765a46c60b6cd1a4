/* swarm THREADS CALLS [hop]: each thread calls hit(THREAD, 0) to hit(THREAD, CALLS - 1), all
 * starting together.  With `hop`, a thread moves to the next CPU before each call. */
// build swarm: -O2 -g -static -pthread -D_GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

struct work {
	pthread_t thread;
	long index, calls;
	bool hops;
	pthread_barrier_t *start;
};

void hit(long thread, long number);

__attribute__((noipa)) void hit(long thread, long number)
{
	__asm__ volatile("nop" : : "r"(thread), "r"(number));
}

static void hop(const cpu_set_t *allowed)
{
	int cpu = sched_getcpu();
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, allowed));
	cpu_set_t only;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
}

static void *call(void *data)
{
	const struct work *work = data;
	cpu_set_t allowed;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	pthread_barrier_wait(work->start);
	for (long number = 0; number < work->calls; number++) {
		if (work->hops)
			hop(&allowed);
		hit(work->index, number);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	if (count < 3)
		return 2;
	long threads = atol(arguments[1]);
	struct work *works = calloc((size_t)threads, sizeof(*works));
	pthread_barrier_t start;
	pthread_barrier_init(&start, NULL, (unsigned)threads);
	for (long index = 0; index < threads; index++) {
		works[index] = (struct work){ 0, index, atol(arguments[2]), count > 3, &start };
		if (pthread_create(&works[index].thread, NULL, call, &works[index]) != 0)
			return 1;
	}
	for (long index = 0; index < threads; index++)
		pthread_join(works[index].thread, NULL);
	return 0;
}
