/* crowd calls|forks COUNT ROUNDS: COUNT threads, or processes, that keep preempting each other.
 * With `calls`, each thread calls work() ROUNDS times, which calls getppid(), kill() with
 * the signal 0, and mincore(), which takes the lock of the address space.  With `forks`, each
 * process starts ROUNDS children, and each child calls work(). */
// build crowd: -O2 -g -static -pthread -D_GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long rounds;

void work(long round);

__attribute__((noipa)) void work(long round)
{
	syscall(SYS_getppid, round);
	syscall(SYS_kill, getpid(), 0);
	syscall(SYS_mincore, (long)&rounds & -4096, 1, &(char){ 0 });
}

static void *call(void *unused)
{
	for (long round = 0; round < rounds; round++)
		work(round);
	return unused;
}

static void run_threads(long count)
{
	pthread_t *threads = calloc((size_t)count, sizeof(*threads));
	for (long index = 0; index < count; index++)
		if (pthread_create(&threads[index], NULL, call, NULL) != 0)
			exit(1);
	for (long index = 0; index < count; index++)
		pthread_join(threads[index], NULL);
	free(threads);
}

static _Noreturn void start_children(void)
{
	for (long round = 0; round < rounds; round++) {
		if (vfork() == 0) {
			work(round);
			_exit(0);
		}
		wait(NULL);
	}
	_exit(0);
}

static void run_processes(long count)
{
	for (long index = 0; index < count; index++)
		if (fork() == 0)
			start_children();
	while (wait(NULL) > 0)
		;
}

int main(int count, char **arguments)
{
	if (count != 4)
		return 2;
	rounds = atol(arguments[3]);
	(strcmp(arguments[1], "forks") == 0 ? run_processes : run_threads)(atol(arguments[2]));
	return 0;
}
