/* Reaches observe() through frames of many shapes, and prints what backtrace(3) sees there.
 *
 *   walks [PLUGIN...] */
// build walks: -O2 -g -fomit-frame-pointer -pthread
// build walks-static: -O2 -fomit-frame-pointer -pthread -static -DSTATIC
// after walks-static: strip --strip-debug walks-static
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
/* After a call, keeps it from becoming a jump. */
#define KEEP(value) __asm__ volatile("" ::"r"(value) : "memory")

enum {
	DEEP_FRAMES = 45
};

static FRAME void observe(long scene)
{
	void *frames[256];
	int count = backtrace(frames, 256);
	printf("expected %ld:", scene);
	for (int index = 1; index < count; index++)
		printf(" %p", frames[index]);
	printf("\n");
	fflush(stdout);
}

static FRAME void descend(int levels)
{
	char *space = alloca(16 + 8 * levels);
	if (levels)
		descend(levels - 1);
	else
		observe(1);
	KEEP(space);
}

static FRAME int compare(const void *one, const void *other)
{
	void *frames[DEEP_FRAMES];
	descend(DEEP_FRAMES - backtrace(frames, DEEP_FRAMES) - 2);
	KEEP(frames);
	return *(const int *)one - *(const int *)other;
}

/* With both, GCC keeps the frame's end in memory. */
static FRAME void realigned(int size)
{
	_Alignas(256) char aligned[256];
	char *space = alloca(size);
	KEEP(aligned);
	observe(2);
	KEEP(space);
}

static FRAME void handle_signal(int number)
{
	observe(number == SIGUSR1 ? 3 : 4);
	KEEP(number);
}

static FRAME void interrupted(int size)
{
	static char other_stack[1 << 17];
	char *space = alloca(size);
	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	signal(SIGUSR1, handle_signal);
	sigaction(SIGUSR2,
		  &(struct sigaction){ .sa_handler = handle_signal, .sa_flags = SA_ONSTACK }, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
	KEEP(space);
}

static FRAME void *run_thread(void *unused)
{
	observe(5);
	return unused;
}

static FRAME _Noreturn void end_child(void)
{
	observe(6);
	_exit(0);
}

/* Its return address is past its own end. */
static FRAME _Noreturn void ends_in_call(void)
{
	end_child();
}

#ifndef STATIC
static FRAME void through_plugin(const char *path, long scene)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*call)(void (*)(long), long) = plugin ? dlsym(plugin, "plugin_call") : NULL;
	if (!call)
		exit(1);
	call(observe, scene);
	dlclose(plugin);
}
#endif

int main(int count, char **arguments)
{
	int numbers[] = { 2, 1 };
	qsort(numbers, 2, sizeof(*numbers), compare);
	realigned(count * 100);
	interrupted(count * 100);
	pthread_t thread;
	pthread_create(&thread, NULL, run_thread, arguments);
	pthread_join(thread, NULL);
	if (fork() == 0)
		ends_in_call();
	wait(NULL);
#ifndef STATIC
	for (int index = 1; index < count; index++)
		through_plugin(arguments[index], 6 + index);
#endif
	return 0;
}
