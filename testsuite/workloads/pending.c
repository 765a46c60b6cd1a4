/* pending deep|wide COUNT: has COUNT calls unfinished at once: of descend() in one thread, or of
 * sigtimedwait() in as many threads. */
// build pending: -O1 -g -pthread
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_THREADS = 64
};

static pthread_barrier_t start;

__attribute__((noinline)) static long descend(long left)
{
	long depth = left > 1 ? descend(left - 1) : 0;
	__asm__ volatile("" : "+r"(depth));
	return depth + 1;
}

static void *wait_a_while(void *unused)
{
	sigset_t none;
	sigemptyset(&none);
	pthread_barrier_wait(&start);
	sigtimedwait(&none, NULL, &(struct timespec){ .tv_sec = 2 });
	return unused;
}

int main(int argument_count, char **arguments)
{
	long count = argument_count == 3 ? strtol(arguments[2], NULL, 10) : 0;
	if (count && strcmp(arguments[1], "deep") == 0)
		return descend(count) != count;
	if (count < 1 || count > MOST_THREADS)
		return 2;
	pthread_t threads[MOST_THREADS];
	pthread_barrier_init(&start, NULL, count);
	for (long index = 0; index < count; index++)
		pthread_create(&threads[index], NULL, wait_a_while, NULL);
	for (long index = 0; index < count; index++)
		pthread_join(threads[index], NULL);
	return 0;
}
