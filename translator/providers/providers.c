#include "translator/providers/kernel/providers.h"
#include "translator/providers/process/providers.h"

const struct provider *const providers[] = {
	&life_cycle_provider,
	&interval_timer_provider,
	&profile_timer_provider,
	&process_function_provider,
	NULL,
};
