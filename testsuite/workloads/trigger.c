/* trigger [COUNT [PAUSE]]: calls trigger(0) to trigger(COUNT - 1), once by default, and prints
 * nothing.  Halfway it sleeps for PAUSE milliseconds.  It is static so that it starts quickly under
 * emulation. */
// build trigger: -O2 -g -static
#include <stdlib.h>
#include <unistd.h>

void trigger(long number);

__attribute__((noipa)) void trigger(long number)
{
	__asm__ volatile("nop" : : "r"(number));
}

int main(int count, char **arguments)
{
	long calls = count > 1 ? strtol(arguments[1], NULL, 0) : 1;
	for (long number = 0; number < calls; number++) {
		if (count > 2 && number == calls / 2)
			usleep(1000 * strtol(arguments[2], NULL, 0));
		trigger(number);
	}
	return 0;
}
