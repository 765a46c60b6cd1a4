/* stations NUMBER...: calls station_NUMBER() for each argument in turn, with the argument's place
 * from 0.  The numbers run from 0 to 49. */
// build stations: -O2 -g -static
#include <stdlib.h>

/* clang-format off */
#define TEN(X, tens) X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) \
		     X(tens##5) X(tens##6) X(tens##7) X(tens##8) X(tens##9)
#define STATIONS(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4)
/* clang-format on */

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
