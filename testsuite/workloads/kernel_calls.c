/* kernel_calls THREADS COUNT: each thread writes 1 to COUNT bytes to the file "written", in turn,
 * and calls getppid() as often.  Then the process calls futex(), stores to a fixed
 * address COUNT times, and touches as many fresh pages. */
// build kernel_calls: -O2 -g -static -pthread
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_THREADS = 16,
	PAGE = 4096
};

static long count;

static void *work(void *file)
{
	static const char text[PAGE];
	for (long size = 1; size <= count; size++) {
		syscall(SYS_write, *(int *)file, text, size);
		syscall(SYS_getppid);
	}
	return NULL;
}

int main(int argument_count, char **arguments)
{
	if (argument_count != 3)
		return 2;
	long thread_count = strtol(arguments[1], NULL, 10);
	count = strtol(arguments[2], NULL, 10);
	int file = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	pthread_t threads[MOST_THREADS];
	for (long index = 0; index < thread_count; index++)
		pthread_create(&threads[index], NULL, work, &file);
	for (long index = 0; index < thread_count; index++)
		pthread_join(threads[index], NULL);

	syscall(SYS_futex, &file, FUTEX_WAKE_BITSET, 1, NULL, NULL, 0x1234);

	volatile long *words = mmap((void *)0x50000000, count * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	for (long index = 0; index < count; index++) {
		words[1] = index;
		words[index * PAGE / sizeof(*words)] = index;
	}
	return 0;
}
