/* load_average.c - the load averages, which the runtime keeps up to date for both sides. */
#include "common/routines/routine.h"

ROUTINE(load_average)
{
	if (!work || (uint64_t)work->call.arguments[0] > RUN_VALUE_LOAD_15 - RUN_VALUE_LOAD_1)
		return 0;
	return routine_control(work)->values[RUN_VALUE_LOAD_1 + masked(work->call.arguments[0], 4)];
}
