#include "runtime/output/summary.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	LONGEST_REPORT = 1024
};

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

static void report(struct summary *summary, const char *name, uint64_t count, const char *format,
		   ...) PRINTF_LIKE(4, 5);

static void report(struct summary *summary, const char *name, uint64_t count, const char *format,
		   ...)
{
	struct arena *arena = summary->maps->arena;
	const char *key = summary->place ? summary->place : name;
	uint64_t *reported = table_find_name(&summary->reported, key);
	if (count <= (reported ? *reported : 0))
		return;
	if (!reported)
		reported = *table_insert_name(arena, &summary->reported, key) =
			ARENA_NEW(arena, uint64_t);
	*reported = count;
	summary->has_news = true;

	char text[LONGEST_REPORT];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	sink_report_loss(summary->sink,
			 &(struct record){ RECORD_LOSS, .name = name, .place = summary->place,
					   .count = count, .text = text });
}

/* Says "COUNT NOUNs REST", where REST is a format. */
#define REPORT_COUNT(name, count, noun, rest, ...)                          \
	report(summary, name, count, "%" PRIu64 " " noun "%s " rest, count, \
	       (count) == 1 ? "" : "s", ##__VA_ARGS__)
#define REPORT_SKIP(name, count, cause) \
	report(summary, name, count, "Skipped due to " cause ": %" PRIu64, count)

static void report_cuts(struct summary *summary, uint64_t total)
{
	const uint64_t *count = summary->maps->control->cuts;
	VECTOR_EACH (cut, summary->maps->module->cut_places) {
		uint64_t here = __atomic_load_n(++count, __ATOMIC_RELAXED);
		total -= MIN(here, total);
		summary->place = cut->place;
		REPORT_COUNT("cut_strings", here, "string",
			     "cut to %" PRIu32
			     " bytes near %s.  Raise the limit with -DMAXSTRINGLEN.",
			     cut->longest, cut->place);
	}
	summary->place = NULL;
	REPORT_COUNT("cut_strings", total, "string", "cut.  Raise the limit with -DMAXSTRINGLEN.");
}

static void report_skips(struct summary *summary, const uint64_t *counters)
{
	uint64_t errors = counters[COUNTER_ERRORS];
	uint64_t skipped = count_skipped(summary->maps->control) + summary->missed +
			   counters[COUNTER_SKIPPED_INTERPRETER] + counters[COUNTER_SKIPPED_NESTED];
	report(summary, "failed_handlers", errors + skipped,
	       "Number of errors: %" PRIu64 ", skipped probes: %" PRIu64, errors, skipped);
	if (!summary->in_detail)
		return;
	REPORT_SKIP("skipped_for_lock", counters[COUNTER_SKIPPED_LOCK], "global lock timeout");
	REPORT_SKIP("skipped_for_scratch", counters[COUNTER_SKIPPED_SCRATCH],
		    "too many handlers in progress");
	REPORT_SKIP("skipped_for_backlog", counters[COUNTER_SKIPPED_SPLIT],
		    "a backlog of split handlers");
	REPORT_SKIP("skipped_in_interrupt", counters[COUNTER_SKIPPED_NESTED],
		    "interrupting the holder of a lock");
	REPORT_SKIP("skipped_for_interpreter", counters[COUNTER_SKIPPED_INTERPRETER],
		    "timers that were late or busy");
	REPORT_SKIP("skipped_by_kernel", summary->missed,
		    "reentrancy, or the kernel's limit on pending returns");
}

bool report_losses(struct summary *summary)
{
	const struct module_limits *limits = &summary->maps->module->limits;
	uint64_t counters[COUNTER_COUNT];
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		counters[counter] = read_counter(summary->maps->control, counter);
	summary->has_news = false;
	REPORT_COUNT("lost_messages", counters[COUNTER_LOST_MESSAGES], "message",
		     "lost: the output was not read fast enough.  Try larger buffers, with -s.");
	report_cuts(summary, counters[COUNTER_CUT_STRINGS]);
	REPORT_COUNT("cut_stacks", counters[COUNTER_CUT_STACKS], "stack",
		     "cut: deeper than -DMAXBACKTRACE=%" PRIu64 ", or not unwound to the end.",
		     limits->backtrace);
	REPORT_COUNT("lost_stacks", counters[COUNTER_LOST_STACKS], "stack",
		     "lost: the table of stacks, or of their files, was full.");
	REPORT_COUNT(
		"unknown_names", counters[COUNTER_UNKNOWN_NAMES], "decision",
		"made on a name or stack that was not known yet, in a file first met at that "
		"event or in JIT code, or on one that newer stacks had crowded out.  Its address "
		"stood in.");
	REPORT_COUNT("absent_strings", counters[COUNTER_ABSENT_STRINGS], "string",
		     "not resident when needed, and treated as unreadable.");
	REPORT_COUNT("lost_descendants", counters[COUNTER_LOST_DESCENDANTS], "descendant",
		     "of the target not followed: too many were alive at once.");
	REPORT_COUNT("lost_entries", counters[COUNTER_LOST_ENTRIES], "note",
		     "on unfinished calls dropped, so returns were missed.  Raise the limit with "
		     "-DMAXMAPENTRIES.");
	REPORT_COUNT("lost_returns", counters[COUNTER_LOST_RETURNS], "return",
		     "missed, after a tail call into code that was unknown before the run.");
	REPORT_COUNT("torn_reports", counters[COUNTER_TORN_REPORTS], "report",
		     "may have seen later events too: they changed too many elements meanwhile.");
	REPORT_COUNT("dropped_commands", summary->dropped_commands, "command",
		     "of system() not run: too many were waiting.");
	report_skips(summary, counters);
	return summary->has_news;
}
