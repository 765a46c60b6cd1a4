/* replay FILE: makes the events that FILE lists, a thread for each line.  A line is a row of steps:
 *
 *   eN:WORD   calls event_N(WORD, CODE), for N up to 19; above that, pread(-N, CODE, 0, WORD)
 *   b0:0      waits for the other threads
 *   s0:TIME   sleeps for so many microseconds
 *
 * Bits 16 and 17 of WORD choose one of three callers.  CODE points into one of three functions, by
 * bits 18 and 19, and bit 20 is added to it. */
// build replay: -O2 -g -static -pthread -fno-optimize-sibling-calls
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define TEN(X, tens) X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) \
		     X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define EVENTS(X) TEN(X, ) TEN(X, 1)
/* clang-format on */

#define AS_FUNCTION(number)                                                     \
	__attribute__((noipa)) static void event_##number(long word, long code) \
	{                                                                       \
		__asm__ volatile("nop" : : "r"(word), "r"(code));               \
	}
EVENTS(AS_FUNCTION)

static __thread long descriptor;

static void call_kernel(long word, long code)
{
	syscall(SYS_pread64, descriptor, code, 0, word);
}

#define CALLER(name)                                                                             \
	__attribute__((noipa)) static void name(void (*event)(long, long), long word, long code) \
	{                                                                                        \
		event(word, code);                                                               \
	}
CALLER(via_0)
CALLER(via_1)
CALLER(via_2)
CALLER(alpha)
CALLER(beta_has_a_name_of_more_than_sixteen_bytes)
CALLER(beta)

enum {
	MOST_THREADS = 16
};

static pthread_barrier_t barrier;

static void make_event(unsigned long number, long word)
{
#define AS_POINTER(number) event_##number,
	static void (*const events[])(long, long) = { EVENTS(AS_POINTER) call_kernel };
	static __typeof__(&via_0) const callers[] = { via_0, via_1, via_2 };
	static __typeof__(&via_0)
		const named[] = { alpha, beta_has_a_name_of_more_than_sixteen_bytes, beta };
	const size_t last = sizeof(events) / sizeof(*events) - 1;
	descriptor = -(long)number;
	callers[(word >> 16 & 3) % 3](events[number < last ? number : last], word,
				      (long)named[(word >> 18 & 3) % 3] + (word >> 20 & 1));
}

static void *follow(void *line)
{
	for (char *next = line; *next > ' '; next += *next == ' ') {
		char kind = *next;
		unsigned long number = strtoul(next + 1, &next, 10);
		long word = strtol(next + 1, &next, 10);
		if (kind == 'e')
			make_event(number, word);
		else if (kind == 'b')
			pthread_barrier_wait(&barrier);
		else
			usleep((useconds_t)word);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
	if (!file)
		return 2;
	char *lines[MOST_THREADS] = { 0 };
	pthread_t threads[MOST_THREADS];
	unsigned thread_count = 0;
	while (thread_count < MOST_THREADS &&
	       getline(&lines[thread_count], &(size_t){ 0 }, file) > 0)
		thread_count++;
	pthread_barrier_init(&barrier, NULL, thread_count);
	for (unsigned index = 0; index < thread_count; index++)
		if (pthread_create(&threads[index], NULL, follow, lines[index]) != 0)
			return 1;
	for (unsigned index = 0; index < thread_count; index++)
		pthread_join(threads[index], NULL);
	return 0;
}
