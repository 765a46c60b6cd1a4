/* never_returns COUNT: COUNT threads, one after another, end inside leave().  Then leave(COUNT)
 * returns. */
// build never_returns: -O2 -g -pthread
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void leave(long number);

__attribute__((noipa)) void leave(long number)
{
	if (!number)
		syscall(SYS_exit, 0);
}

static void *run(void *unused)
{
	leave(0);
	return unused;
}

int main(int count, char **arguments)
{
	long threads = count > 1 ? strtol(arguments[1], NULL, 0) : 1;
	for (long index = 0; index < threads; index++) {
		pthread_t thread;
		if (pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL))
			return 1;
	}
	leave(threads);
	return 0;
}
