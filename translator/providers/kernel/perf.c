/* perf.c - samples of the kernel's performance counters, and hardware watchpoints. */
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/process/uprobe.h"

#include <linux/hw_breakpoint.h>

enum {
	DEFAULT_PERIOD = 1000000
};

static bool knows_target(const struct resolution *resolution)
{
	const struct settings *settings = resolution->translation->settings;
	return settings->command || settings->target_pid;
}

static bool has_target(struct resolution *resolution)
{
	if (knows_target(resolution) || resolution->translation->settings->listing)
		return true;
	resolution_refuse(resolution, "a `process` without a path needs -c or -x");
	return false;
}

static void resolve_sample(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct probe_point *point = resolution->point;
	bool is_frequency = point_component_named(point, "hz");
	int64_t period = point_number(point, is_frequency ? "hz" : "sample", DEFAULT_PERIOD);
	int64_t type = point_number(point, "type", 0);
	const struct point_component *process = point_component_named(point, "process");
	if (period < 1) {
		resolution_refuse(resolution, "a perf probe's %s must be at least 1",
				  is_frequency ? "frequency" : "sample period");
		return;
	}
	if (type < 0 || type > UINT32_MAX) {
		resolution_refuse(resolution, "a perf event's type must fit in 32 bits");
		return;
	}
	struct elf_file *program = NULL;
	if (process && process->argument)
		program = user_file_find(resolution->translation, 0, process->argument->text,
					 &resolution->why);
	if (process && (process->argument ? !program : !has_target(resolution)))
		return;

	struct site *site = resolution_add_site(resolution, &perf_provider, &sample_context,
						point_spelling(arena, point));
	site->event = (struct module_attachment){
		.kind = ATTACH_PERF_EVENT,
		.event_type = (uint32_t)type,
		.event_config = (uint64_t)point_number(point, "config", 0),
		.period = (uint64_t)period,
		.is_frequency = is_frequency,
		.scope = process && knows_target(resolution) ? SCOPE_PROCESS : SCOPE_EVERY_CPU,
	};
	site->details = program;
	site_set_text(arena, site, "type", "perf");
}

static struct expression *guard_sample(struct site_query query)
{
	return query.site->details ? runs_program(query, query.site->details) : NULL;
}

#define EVENT "perf.type(number).config(number)"
#define RATES(before, after) EVENT before ".sample(number)" after, EVENT before ".hz(number)" after
#define IN_PROCESS(process) EVENT process, RATES(process, ""), RATES("", process)

const struct provider perf_provider = {
	.patterns = (const char *const[]){ EVENT, RATES("", ""), IN_PROCESS(".process"),
					   IN_PROCESS(".process(string)"), NULL },
	.resolve = resolve_sample,
	.guard = guard_sample,
};

/* The processor watches 1, 2, 4 or 8 bytes, aligned to their size.  Returns 0 after refusing. */
static uint32_t watched_size(struct resolution *resolution, uint64_t address)
{
	int64_t length = point_number(resolution->point, "length", 1);
	if (length < 1 || length > HW_BREAKPOINT_LEN_8) {
		resolution_refuse(resolution, "a watchpoint's length must be from 1 to 8");
		return 0;
	}
	uint32_t size = 1;
	while (size < length)
		size *= 2;
	if (address % size == 0)
		return size;
	resolution_refuse(resolution, "a watchpoint of %u bytes needs an address aligned to that",
			  size);
	return 0;
}

static bool symbol_can_be_watched(struct resolution *resolution, const char *name)
{
	const struct kernel_symbol_list *symbols =
		kernel_symbols(resolution->translation, "kernel", &resolution->why);
	size_t count = 0;
	if (symbols)
		kernel_symbol_named(symbols, name, &count);
	if (symbols && count != 1)
		resolution_explain(resolution, "the kernel has %s symbol '%s'",
				   count ? "more than one" : "no", name);
	return count == 1;
}

static void resolve_watchpoint(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct probe_point *point = resolution->point;
	bool in_process = point_component_named(point, "process");
	int64_t pid = point_number(point, "process", 0);
	const char *symbol = point_text(point, "data", NULL);
	uint64_t address = (uint64_t)point_number(point, "data", 0);
	uint32_t size = watched_size(resolution, address);
	if (!size || (symbol && !symbol_can_be_watched(resolution, symbol)) ||
	    (in_process && !pid && !has_target(resolution)))
		return;

	struct site *site = resolution_add_site(resolution, &watchpoint_provider, &sample_context,
						point_spelling(arena, point));
	site->event = (struct module_attachment){
		.kind = ATTACH_WATCHPOINT,
		.name = symbol,
		.offset = address,
		.size = size,
		.mode = point_component_named(point, "rw") ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
		.period = 1,
		.scope = in_process ? SCOPE_PROCESS : SCOPE_EVERY_CPU,
		.pid = (int32_t)pid,
	};
	site_set_text(arena, site, "type", "hwbkpt");
}

#define ACCESSES(start) start ".write", start ".rw"
#define AT_ADDRESS(start) \
	ACCESSES(start ".data(number)"), ACCESSES(start ".data(number).length(number)")

const struct provider watchpoint_provider = {
	.patterns =
		(const char *const[]){ ACCESSES("kernel.data(string)"), AT_ADDRESS("kernel"),
				       AT_ADDRESS("process"), AT_ADDRESS("process(number)"), NULL },
	.resolve = resolve_watchpoint,
};
