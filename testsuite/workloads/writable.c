/* Prints variables that a script in guru mode may have changed meanwhile. */
// build writable: -O2 -g
// build writable-plain: -O0 -g
#include <stdio.h>
#include <string.h>

struct options {
	int level;
	unsigned low : 3;
	int middle : 9;
	unsigned high : 20;
	char name[8];
	short table[3];
};

long total;

__attribute__((noipa)) int scale(int factor, struct options *options)
{
	return factor * options->level;
}

int main(void)
{
	struct options options = { 10, 1, 2, 3, "before", { 4, 5, 6 } };
	total = 100;
	int result = scale(2, &options);
	printf("%d %ld %u %d %u %s %d %d %d\n", result, total, options.low, options.middle,
	       options.high, options.name, options.table[0], options.table[1], options.table[2]);
	return 0;
}
