/* records - passes structures of every layout to functions, for tests of target expressions.
 * `records threads` runs recursion in several threads instead, and `records abandon [THREADS]`
 * makes calls that never return. */
// build records: -O2 -g -pthread
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PROBED __attribute__((noinline, noipa))

struct point {
	int x, y;
};

struct pair {
	long first;
	short second, third;
};

struct __attribute__((packed)) packed {
	unsigned low : 7;
	int straddling : 30;
	uint64_t word;
};

struct record {
	signed char tiny;
	unsigned short small;
	int negative;
	unsigned flag : 1;
	int signed_bits : 5;
	union {
		uint32_t whole;
		uint8_t bytes[4];
	};
	struct point corner;
	int grid[2][3];
	char name[8];
	const char *label;
	struct record *next;
	struct packed packed;
};

/* Writable, so that the text is on the same resident page as the records. */
static char labels[][5] = { "head", "last" };

static struct record last = { .negative = -9, .label = labels[1] };
static struct record first = {
	.tiny = -3,
	.small = 65000,
	.negative = -70000,
	.flag = 1,
	.signed_bits = -11,
	.whole = 0x04030201,
	.corner = { 5, -6 },
	.grid = { { 1, 2, 3 }, { 4, 5, 6 } },
	.name = "first",
	.label = labels[0],
	.next = &last,
	.packed = { 100, -123456789, 0x1122334455667788 },
};

long visit(struct record *record, int depth);
long by_value(struct point point, struct pair pair);
long descend(long depth, const char *name);
long leave_thread(int for_good);

PROBED long visit(struct record *record, int depth)
{
	record->corner.x++;
	return depth;
}

PROBED long by_value(struct point point, struct pair pair)
{
	return point.x + point.y + pair.first + pair.second + pair.third;
}

/* Returns DEPTH. */
PROBED long descend(long depth, const char *name) /* NOLINT(misc-no-recursion) */
{
	if (!depth)
		return 0;
	volatile long below = descend(depth - 1, name + 1);
	return below + 1;
}

static void *recurse(void *name)
{
	for (int round = 0; round < 20; round++)
		descend(4, name);
	return NULL;
}

PROBED long leave_thread(int for_good)
{
	return for_good ? syscall(SYS_exit, 0) : 7;
}

static void *abandon_call(void *unused)
{
	leave_thread(0);
	leave_thread(1);
	return unused;
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		visit(&first, -2);
		by_value((struct point){ 7, -8 }, (struct pair){ 9, -10, 11 });
		return 0;
	}
	pthread_t threads[4];
	if (strcmp(argv[1], "abandon") == 0) {
		for (int round = 0; round < (argc > 2 ? atoi(argv[2]) : 17000); round++) {
			pthread_create(threads, NULL, abandon_call, NULL);
			pthread_join(threads[0], NULL);
		}
		return 0;
	}
	static char name[] = "abcdef";
	for (int index = 0; index < 4; index++)
		pthread_create(&threads[index], NULL, recurse, name);
	for (int index = 0; index < 4; index++)
		pthread_join(threads[index], NULL);
	return 0;
}
