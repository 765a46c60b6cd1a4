#include "runtime/output/summary.h"

#include <inttypes.h>

static uint64_t read_counter(const struct control *control, enum counter counter)
{
	return __atomic_load_n(&control->counters[counter], __ATOMIC_RELAXED);
}

uint64_t count_skipped(const struct control *control)
{
	return read_counter(control, COUNTER_SKIPPED_LOCK) +
	       read_counter(control, COUNTER_SKIPPED_SCRATCH) +
	       read_counter(control, COUNTER_SKIPPED_SPLIT);
}

static void report_skip(struct log *log, const char *cause, uint64_t count)
{
	if (count)
		log_warning(log, "Skipped due to %s: %" PRIu64, cause, count);
}

/* Warns "COUNT NOUNs REST". */
static void report_count(struct log *log, uint64_t count, const char *noun, const char *rest)
{
	if (count)
		log_warning(log, "%" PRIu64 " %s%s %s", count, noun, count == 1 ? "" : "s", rest);
}

static void report_cuts(const struct maps *maps, struct log *log)
{
	static const char advice[] = "Raise the limit with -DMAXSTRINGLEN.";
	uint64_t elsewhere = read_counter(maps->control, COUNTER_CUT_STRINGS);
	const uint64_t *count = maps->control->cuts;
	VECTOR_EACH (cut, maps->module->cut_places) {
		if (!*++count)
			continue;
		elsewhere -= *count < elsewhere ? *count : elsewhere;
		report_count(log, *count, "string",
			     arena_printf(maps->arena, "cut to %" PRIu32 " bytes near %s.  %s",
					  cut->longest, cut->place, advice));
	}
	report_count(log, elsewhere, "string", arena_printf(maps->arena, "cut.  %s", advice));
}

void report_losses(const struct maps *maps, uint64_t missed, uint64_t dropped_commands,
		   bool in_detail, struct log *log)
{
	const uint64_t *counters = maps->control->counters;
	const struct module_limits *limits = &maps->module->limits;
	report_count(log, counters[COUNTER_LOST_MESSAGES], "message",
		     "lost: the output was not read fast enough.  Try larger buffers, with -s.");
	report_cuts(maps, log);
	report_count(log, counters[COUNTER_CUT_STACKS], "stack",
		     arena_printf(maps->arena,
				  "cut: deeper than -DMAXBACKTRACE=%" PRIu64 ", or not unwound to "
				  "the end.",
				  limits->backtrace));
	report_count(log, counters[COUNTER_LOST_STACKS], "stack",
		     "lost: the table of stacks was full.");
	report_count(log, counters[COUNTER_LOST_DESCENDANTS], "descendant",
		     "of the target not followed: too many were alive at once.");
	report_count(
		log, counters[COUNTER_LOST_ENTRIES], "@entry value",
		"dropped, so returns may have been missed.  Raise the limit with -DMAXMAPENTRIES.");
	report_count(
		log, counters[COUNTER_LOST_RETURNS], "return",
		arena_printf(maps->arena,
			     "missed: the kernel follows at most %d unfinished calls of a thread.",
			     MOST_PENDING_RETURNS));
	report_count(log, dropped_commands, "command",
		     "of system() not run: too many were waiting.");

	uint64_t skipped = count_skipped(maps->control) + missed;
	if (counters[COUNTER_ERRORS] || skipped)
		log_warning(log, "Number of errors: %" PRIu64 ", skipped probes: %" PRIu64,
			    counters[COUNTER_ERRORS], skipped);
	if (!in_detail)
		return;
	report_skip(log, "global lock timeout", counters[COUNTER_SKIPPED_LOCK]);
	report_skip(log, "too many handlers in progress", counters[COUNTER_SKIPPED_SCRATCH]);
	report_skip(log, "a backlog of split handlers", counters[COUNTER_SKIPPED_SPLIT]);
	report_skip(log, "reentrancy, or the kernel's limit on pending returns", missed);
}
