/* Starts and ends threads and processes in every way, one at a time. */
// build family: -O2 -g -pthread
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *finish(void *argument)
{
	return argument;
}

static void handle(int number)
{
	(void)number;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, finish, NULL);
	pthread_join(thread, NULL);
	if (!fork())
		_exit(0);
	wait(NULL);
	if (!fork()) {
		signal(SIGUSR1, handle);
		raise(SIGUSR1);
		raise(SIGTERM);
	}
	wait(NULL);
	syscall(SYS_dup3, -11, 22, 33);
	return 0;
}
