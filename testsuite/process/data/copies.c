/* Lines that an optimizer copies.  Each `counted` one counts itself, and the program prints that.
 */
#include <stdio.h>

static volatile int runs[1000], sink, limit = 13;
#define TWICE(value)               \
	do {                       \
		sink += (value);   \
		if (sink & 1)      \
			sink ^= 3; \
	} while (0)

__attribute__((noipa)) static void work(int count, int is_odd)
{
	for (int index = 0; index < 3; index++) {
		runs[__LINE__]++; /* counted */
		sink += index;
	}
	for (int index = 0; index < count; index++) {
		runs[__LINE__]++; /* counted */
		if (is_odd)
			runs[__LINE__]++; /* counted */
		else
			sink--;
		runs[__LINE__]++; /* counted */
	}
	if (count > 5)
		sink = 1;
	runs[__LINE__]++; /* counted */
	if (count > 5)
		sink = 2;
	TWICE(++runs[__LINE__]); /* counted */
}

int main(void)
{
	for (int count = 0; count < limit; count++)
		work(count, count & 1);
	for (int line = 0; line < 1000; line++)
		if (runs[line])
			printf("%d %d\n", line, runs[line]);
	return 0;
}
