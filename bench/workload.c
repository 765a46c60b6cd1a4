/* workload MODE CALLS RESULT: the work that the benchmark traces.
 * It writes two figures to the file RESULT: the nanoseconds of a call in the fastest stretch of the
 * run, which noise disturbs least, and their mean over all of it.
 *
 *   getppid   the system call
 *   work      work(NUMBER, NAME), twelve frames deep; every other NAME is "alpha" */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	STRETCH = 5000,
	DEPTH = 8,
};

long work(long number, const char *name);

__attribute__((noinline)) long work(long number, const char *name)
{
	return number + name[0];
}

__attribute__((noinline)) static long descend(int depth, long number)
{
	return 1 +
	       (depth ? descend(depth - 1, number) : work(number, number & 1 ? "omega" : "alpha"));
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int count, char **arguments)
{
	if (count != 4)
		return 2;
	int calls_kernel = strcmp(arguments[1], "getppid") == 0;
	long calls = atol(arguments[2]);
	double start = now(), fastest = 1e18;
	for (long done = 0; done < calls;) {
		long first = done;
		double before = now();
		for (; done < calls && done < first + STRETCH; done++) {
			if (calls_kernel)
				syscall(SYS_getppid);
			else
				descend(DEPTH, done);
		}
		double each = (now() - before) / (double)(done - first);
		fastest = each < fastest ? each : fastest;
	}
	double mean = (now() - start) / (double)calls;
	FILE *result = fopen(arguments[3], "w");
	return !result || fprintf(result, "%f %f\n", fastest, mean) < 0 || fclose(result) != 0;
}
