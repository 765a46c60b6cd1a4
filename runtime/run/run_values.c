#include "runtime/run/run_values.h"

#include "common/architectures/cpu.h"
#include "common/kernel/kernel_members.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
	REFERENCE_PREFIX_SIZE = 7
};

/* A smaller difference is noise in our reading, and following it could make time run backwards. */
#define SMALLEST_CLOCK_STEP ((int64_t)(50 * MILLISECOND))

static void refresh_loads(struct control *control)
{
	struct sysinfo machine;
	if (sysinfo(&machine) != 0)
		return;
	for (size_t index = 0; index < ARRAY_LENGTH(machine.loads); index++)
		if (control->values[RUN_VALUE_LOAD_1 + index] != (int64_t)machine.loads[index])
			control->values[RUN_VALUE_LOAD_1 + index] = (int64_t)machine.loads[index];
}

void refresh_clock_values(struct control *control)
{
	refresh_loads(control);
	uint64_t before = read_clock(CLOCK_BOOTTIME);
	uint64_t wall = read_clock(CLOCK_REALTIME);
	uint64_t after = read_clock(CLOCK_BOOTTIME);
	int64_t offset = (int64_t)(wall - before - (after - before) / 2);
	int64_t *current = &control->values[RUN_VALUE_EPOCH_OFFSET];
	if (after - before < MILLISECOND / 10 && llabs(offset - *current) > SMALLEST_CLOCK_STEP)
		__atomic_store_n(current, offset, __ATOMIC_RELAXED);
}

static void set_clocks(struct control *control)
{
	int64_t *values = control->values;
	for (int attempt = 0; attempt < 1000 && !values[RUN_VALUE_EPOCH_OFFSET]; attempt++)
		refresh_clock_values(control);

	time_t seconds = time(NULL);
	struct tm local;
	if (localtime_r(&seconds, &local)) {
		values[RUN_VALUE_ZONE_OFFSET] = local.tm_gmtoff;
		memcpy(&values[RUN_VALUE_ZONE_NAME], local.tm_zone,
		       strnlen(local.tm_zone, sizeof(*values) - 1));
	}
	/* The coarse clock advances once a tick. */
	struct timespec tick;
	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 && tick.tv_nsec)
		values[RUN_VALUE_TICK_RATE] = ((int64_t)SECOND + tick.tv_nsec / 2) / tick.tv_nsec;
	values[RUN_VALUE_START_TIME] = (int64_t)now();
}

static bool draw_reference_prefix(struct control *control, struct log *log)
{
	uint8_t prefix[REFERENCE_PREFIX_SIZE];
	if (getrandom(prefix, sizeof(prefix), GRND_INSECURE) != sizeof(prefix))
		return log_error(log, "cannot get random bytes: %s", strerror(errno));
	for (size_t index = 0; index < sizeof(prefix); index++)
		prefix[index] |= index ? 0x80 : 0xff;
	memcpy(&control->reference_prefix, prefix, sizeof(prefix));
	return true;
}

static bool keeps_notes_on_programs(const struct maps *maps)
{
	VECTOR_EACH (site, maps->module->attachments)
		if (attachment_is(site->kind, TRAIT_IN_USER_FILE))
			return maps_descriptor_named(maps, "notes") >= 0;
	return false;
}

static void set_task_offsets(int64_t *values)
{
	const struct member_path members[] = { { "task_struct", "pid" },
					       { "task_struct", "tgid" },
					       { "task_struct", thread_pointer_member } };
	uint32_t offsets[ARRAY_LENGTH(members)];
	find_kernel_members(members, ARRAY_LENGTH(members), offsets);
	for (size_t index = 0; index < ARRAY_LENGTH(members); index++)
		values[RUN_VALUE_THREAD_ID_OFFSET + index] =
			offsets[index] == NO_MEMBER ? 0 : offsets[index];
}

/* A handler that waits looks whether the task that it waits for is running. */
static void prepare_waits(const struct module *module, struct agent *agent, int64_t *values)
{
	static const struct member_path on_cpu = { "task_struct", "on_cpu" };
	uint32_t offset = NO_MEMBER;
	uint64_t task = 0;
	if (module->takes_locks || module->counts_handlers)
		find_kernel_members(&on_cpu, 1, &offset);
	if (module->counts_handlers || (module_runs_in_kernel(module) && own_pid_namespace()))
		agent_call(agent, BPF_FUNC_get_current_task, &task);
	values[RUN_VALUE_ON_CPU_OFFSET] = offset == NO_MEMBER ? 0 : offset;
	values[RUN_VALUE_OWN_TASK] = (int64_t)task;
	values[RUN_VALUE_MOST_SKIPPED] = (int64_t)module->limits.skipped;
}

/* Only kernel handlers see the ids of the initial namespace, and only they justify a BPF call. */
static bool set_pid(struct maps *maps, struct agent *agent, enum run_value value, int pid,
		    struct log *log)
{
	int global = module_runs_in_kernel(maps->module) ? agent_global_pid(agent, pid) : pid;
	if (global == -ESRCH)
		global = pid;
	maps->control->values[value] = global;
	return global >= 0 ||
	       log_kernel_error(log, -global, "find process %d outside this pid namespace", pid);
}

bool set_run_values(struct maps *maps, struct agent *agent, int target_pid, struct log *log)
{
	int64_t *values = maps->control->values;
	set_clocks(maps->control);
	values[RUN_VALUE_LOCAL_TARGET] = target_pid;
	values[RUN_VALUE_LOCAL_OWN_PID] = getpid();
	values[RUN_VALUE_PAGE_SIZE] = getpagesize();
	values[RUN_VALUE_ONLINE_CPUS] = (int64_t)online_cpus(maps->arena).count;
	values[RUN_VALUE_POSSIBLE_CPUS] = maps->cpu_count;
	values[RUN_VALUE_SCRATCH_SLOTS] = maps->items[MAP_SCRATCH].entries;
	values[RUN_VALUE_BACKTRACE_DEPTH] = (int64_t)maps->module->limits.backtrace;
	if (keeps_notes_on_programs(maps))
		set_task_offsets(values);
	prepare_waits(maps->module, agent, values);
	return draw_reference_prefix(maps->control, log) &&
	       set_pid(maps, agent, RUN_VALUE_OWN_PID, getpid(), log) &&
	       set_pid(maps, agent, RUN_VALUE_TARGET, target_pid, log);
}
