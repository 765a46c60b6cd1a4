/* lives MODE: unusual turns in a process's life.  Modes that wait go on once the file `go` exists,
 * and make the file `ready` first.
 *   thread   waits, and has a second thread exec this program to make one step
 *   at       does that by execveat
 *   signals  returns from three signal handlers
 *   family   has a child and a grandchild wait; each makes a step, some calls, and uses the CPU
 *   wait     waits, and makes three steps */
// build lives: -O2 -g -pthread
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void step(void);

static char *again[] = { "/proc/self/exe", "step", NULL };

__attribute__((noipa)) void step(void)
{
}

static void await(void)
{
	close(creat("ready", 0600));
	while (access("go", F_OK) != 0)
		usleep(10000);
}

static void *start_again(void *unused)
{
	await();
	execv(again[0], again);
	return unused;
}

static void ignore(int number)
{
	(void)number;
}

/* The system call keeps fork() out of the imports, as in a program that only replaces itself. */
static void raise_family(void)
{
	for (int generation = 0; generation < 2; generation++)
		if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) != 0) {
			wait(NULL);
			if (!generation)
				return;
			break;
		} else if (generation) {
			await();
		}
	step();
	getppid();
	for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
		;
}

int main(int count, char **arguments)
{
	const char *mode = count > 1 ? arguments[1] : "";
	pthread_t thread;
	if (strcmp(mode, "thread") == 0 && pthread_create(&thread, NULL, start_again, NULL) == 0)
		pause();
	if (strcmp(mode, "at") == 0)
		syscall(SYS_execveat, AT_FDCWD, again[0], again, NULL, 0);
	if (strcmp(mode, "family") == 0)
		raise_family();
	if (strcmp(mode, "step") == 0)
		step();
	if (strcmp(mode, "wait") == 0)
		await();
	signal(SIGUSR1, ignore);
	for (int round = 0; round < 3; round++)
		if (strcmp(mode, "signals") == 0)
			raise(SIGUSR1);
		else if (strcmp(mode, "wait") == 0)
			step();
	return 0;
}
