/* unwound exceptions|coroutines|fork: leaves calls unfinished, or finishes them out of order. */
// build unwound: -O2 -g -pthread
#include <cstdio>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>

#define APART extern "C" __attribute__((noipa))

APART long risky(long number)
{
	if (number % 2)
		throw number;
	return 10 * number;
}

APART long passing(long number)
{
	return risky(number);
}

APART long catching(long number)
{
	try {
		return passing(number) + 1;
	} catch (long thrown) {
		return -thrown;
	}
}

static ucontext_t scheduler, tasks[2];

APART long suspend(long task)
{
	swapcontext(&tasks[task], &scheduler);
	return 100 + task;
}

static void run_task(int task)
{
	for (;;)
		suspend(task);
}

/* Each turn is taken by another thread, which then ends. */
static void take_turns()
{
	static char stacks[2][1 << 16];
	for (int task = 0; task < 2; task++) {
		getcontext(&tasks[task]);
		tasks[task].uc_stack = { stacks[task], 0, sizeof(stacks[task]) };
		makecontext(&tasks[task], (void (*)())run_task, 1, task);
	}
	for (int turn = 0; turn < 6; turn++)
		std::thread([=] { swapcontext(&scheduler, &tasks[turn % 2]); }).join();
}

APART long split(long number)
{
	if (fork() == 0)
		return number + 1;
	wait(nullptr);
	return number + 2;
}

int main(int count, char **arguments)
{
	const char *mode = count > 1 ? arguments[1] : "";
	if (strcmp(mode, "coroutines") == 0)
		take_turns();
	else if (strcmp(mode, "fork") == 0)
		split(40);
	else
		for (long number = 0; number < 4; number++)
			catching(number);
}
