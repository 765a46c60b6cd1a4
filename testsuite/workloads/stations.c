/* stations NUMBER...: calls station_NUMBER() for each argument in turn, with the argument's place
 * from 0.  The numbers run from 0 to 19. */
// build stations: -O2 -g -static
#include <stdlib.h>

#define STATIONS(X)                                                                            \
	X(0)                                                                                   \
	X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) \
		X(17) X(18) X(19)

#define AS_FUNCTION(number)                                           \
	__attribute__((noipa)) static void station_##number(long hit) \
	{                                                             \
		__asm__ volatile("nop" : : "r"(hit));                 \
	}
STATIONS(AS_FUNCTION)

int main(int count, char **arguments)
{
#define AS_POINTER(number) station_##number,
	static void (*const stations[])(long) = { STATIONS(AS_POINTER) };
	for (int index = 1; index < count; index++) {
		unsigned long number = strtoul(arguments[index], NULL, 10);
		if (number >= sizeof(stations) / sizeof(*stations))
			return 2;
		stations[number](index - 1);
	}
	return 0;
}
