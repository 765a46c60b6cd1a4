/* timer.c - interval timers, which run once for the machine, and profile timers, for each CPU. */
#include "translator/providers/run/providers.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <time.h>

#define SECOND INT64_C(1000000000)
#define SHORTEST_INTERVAL INT64_C(100000)
#define LONGEST_INTERVAL (24 * 3600 * SECOND)
#define MOST_JIFFIES 1000000

/* In nanoseconds.  The coarse clock advances once a tick. */
static int64_t tick_length(void)
{
	struct timespec resolution;
	if (clock_getres(CLOCK_MONOTONIC_COARSE, &resolution) != 0 || resolution.tv_nsec <= 0)
		return SECOND / 250;
	return resolution.tv_nsec;
}

static int64_t unit_length(const char *unit)
{
	switch (unit[0]) {
	case 's':
		return SECOND;
	case 'm':
		return 1000000;
	case 'u':
		return 1000;
	case 'n':
		return 1;
	default:
		return tick_length();
	}
}

static struct module_attachment clock_event(int64_t period, enum event_scope scope)
{
	return (struct module_attachment){
		.kind = ATTACH_PERF_EVENT,
		.event_type = PERF_TYPE_SOFTWARE,
		.event_config = PERF_COUNT_SW_CPU_CLOCK,
		.period = (uint64_t)period,
		.scope = scope,
	};
}

/* Returns the nanoseconds between hits, or 0 after refusing the point. */
static int64_t find_period(struct resolution *resolution, const struct point_component *unit)
{
	int64_t count = unit->argument->number;
	if (strcmp(unit->name, "hz") == 0) {
		if (count >= 1 && count <= SECOND / SHORTEST_INTERVAL)
			return (SECOND + count - 1) / count;
		resolution_refuse(resolution,
				  "a timer's frequency must be from 1 to %" PRId64 " Hz",
				  SECOND / SHORTEST_INTERVAL);
		return 0;
	}

	int64_t length = unit_length(unit->name);
	if (strcmp(unit->name, "jiffies") == 0) {
		if (count >= 1 && count <= MOST_JIFFIES)
			return count * length;
		resolution_refuse(resolution, "a timer's interval must be from 1 to %d jiffies",
				  MOST_JIFFIES);
		return 0;
	}
	if (count >= 1 && count <= LONGEST_INTERVAL / length && count * length >= SHORTEST_INTERVAL)
		return count * length;
	resolution_refuse(resolution,
			  "a timer's interval must be from 100 microseconds to 24 hours");
	return 0;
}

static void resolve_interval(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct point_component *unit = &resolution->point->components.items[1];
	int64_t period = find_period(resolution, unit);
	if (!period)
		return;
	int64_t spread = point_number(resolution->point, "randomize", 0);
	if (spread < 0 || spread > unit->argument->number) {
		resolution_refuse(resolution, "a timer's randomize must be from 0 to its interval");
		return;
	}

	struct site *site =
		resolution_add_site(resolution, &interval_timer_provider, &interpreted_context,
				    point_spelling(arena, resolution->point));
	site->event.kind = ATTACH_TIMER;
	site->event.period = (uint64_t)period;
	site->event.spread = (uint64_t)(spread * (period / unit->argument->number));
	site_set_text(arena, site, "type", unit->name[0] == 'j' ? "timer" : "hrtimer");

	struct site *in_kernel = site_copy(arena, site);
	in_kernel->context = &sample_context;
	in_kernel->event = clock_event(period, SCOPE_ONE_CPU);
	site->in_kernel = in_kernel;
}

#define RANDOMIZABLE(unit) "timer." unit "(number)", "timer." unit "(number).randomize(number)"

const struct provider interval_timer_provider = {
	.patterns = (const char *const[]){ RANDOMIZABLE("s"), RANDOMIZABLE("sec"),
					   RANDOMIZABLE("ms"), RANDOMIZABLE("msec"),
					   RANDOMIZABLE("us"), RANDOMIZABLE("usec"),
					   RANDOMIZABLE("ns"), RANDOMIZABLE("nsec"),
					   RANDOMIZABLE("jiffies"), "timer.hz(number)", NULL },
	.resolve = resolve_interval,
};

static void resolve_profile(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct point_component *frequency = point_component_named(resolution->point, "hz");
	int64_t period = frequency ? find_period(resolution, frequency) : tick_length();
	if (!period)
		return;

	struct site *site =
		resolution_add_site(resolution, &profile_timer_provider, &sample_context,
				    point_spelling(arena, resolution->point));
	site->event = clock_event(period, SCOPE_EVERY_CPU);
	site_set_text(arena, site, "type", frequency ? "perf" : "profile_timer");
}

const struct provider profile_timer_provider = {
	.patterns = (const char *const[]){ "timer.profile", "timer.profile.tick",
					   "timer.profile.freq.hz(number)", NULL },
	.resolve = resolve_profile,
};
