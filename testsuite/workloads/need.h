/* need.h - ends a workload whose call has failed. */
#include <stdio.h>
#include <stdlib.h>

#define NEED(condition)                     \
	do {                                \
		if (!(condition)) {         \
			perror(#condition); \
			exit(1);            \
		}                           \
	} while (0)
