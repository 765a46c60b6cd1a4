/* stopwatch RESULT COMMAND...: writes the command's milliseconds from start to exit, and its peak
 * memory in MiB, to the file RESULT.  A child inherits its parent's peak, so the parent is small.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int count, char **arguments)
{
	if (count < 3)
		return 2;
	double start = now();
	pid_t child = fork();
	if (child == 0) {
		execvp(arguments[2], arguments + 2);
		perror(arguments[2]);
		_exit(127);
	}
	int status;
	struct rusage usage;
	if (child < 0 || wait4(child, &status, 0, &usage) != child)
		return 2;
	double elapsed = now() - start;
	FILE *result = fopen(arguments[1], "w");
	return !result || fprintf(result, "%f %f\n", elapsed, (double)usage.ru_maxrss / 1024) < 0 ||
	       fclose(result) != 0 || status != 0;
}
