#include "runtime/attach/descendants.h"

#include "runtime/kernel/elements.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/links.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#define KEY (-8)
#define CALL_ON_KEY(helper, map) \
	SET_MAP(BPF_REG_1, map), SET_STACK_ADDRESS(BPF_REG_2, KEY), CALL(helper)

/* For sched_wakeup_new(child), which the parent fires before the child can run.  It does so with
 * interrupts off, so unlike sched_process_fork it never finds the program held by a preempted run.
 */
static int load_fork_program(const struct maps *maps)
{
	int targets = maps->descriptors[MAP_TARGETS];
	const struct bpf_insn code[] = {
		MOVE(BPF_REG_6, BPF_REG_1),
		CALL(get_current_pid_tgid),
		COMPUTE(BPF_RSH, BPF_REG_0, 32),
		SKIP_IF(BPF_JEQ, BPF_REG_0, (int32_t)maps->control->values[RUN_VALUE_TARGET], 24),
		STORE(BPF_REG_10, KEY, BPF_REG_0),
		CALL_ON_KEY(map_lookup_elem, targets),
		SKIP_IF(BPF_JNE, BPF_REG_0, 0, 17),
		CALL(get_current_task),
		STORE(BPF_REG_10, KEY, BPF_REG_0),
		CALL_ON_KEY(map_lookup_elem, targets),
		SKIP_IF(BPF_JNE, BPF_REG_0, 0, 9),

		/* A stranger may be born at the address of a task whose end we were not told of. */
		LOAD(BPF_REG_0, BPF_REG_6, 0),
		STORE(BPF_REG_10, KEY, BPF_REG_0),
		CALL_ON_KEY(map_delete_elem, targets),
		RETURN_ZERO,

		/* The parent is one of ours. */
		LOAD(BPF_REG_0, BPF_REG_6, 0),
		STORE(BPF_REG_10, KEY, BPF_REG_0),
		SET(BPF_REG_7, 1),
		STORE(BPF_REG_10, KEY - 8, BPF_REG_7),
		SET_STACK_ADDRESS(BPF_REG_3, KEY - 8),
		SET(BPF_REG_4, BPF_ANY),
		CALL_ON_KEY(map_update_elem, targets),
		SKIP_IF(BPF_JEQ, BPF_REG_0, 0, 3),
		SET_MAP_VALUE(BPF_REG_1, maps->descriptors[MAP_CONTROL],
			      offsetof(struct control, counters[COUNTER_LOST_DESCENDANTS])),
		ATOMIC_ADD(BPF_REG_1, BPF_REG_7),
		RETURN_ZERO,
	};
	return load_own_program(BPF_PROG_TYPE_RAW_TRACEPOINT, "fork", (struct program_use){ 0 },
				code, ARRAY_LENGTH(code));
}

/* For sched_process_free(task), which comes after every probe on the task's end.  It fires in a
 * soft interrupt, where a kernel may leave programs out, so it only makes room. */
static int load_free_program(const struct maps *maps)
{
	const struct bpf_insn code[] = {
		LOAD(BPF_REG_0, BPF_REG_1, 0),
		STORE(BPF_REG_10, KEY, BPF_REG_0),
		CALL_ON_KEY(map_delete_elem, maps->descriptors[MAP_TARGETS]),
		RETURN_ZERO,
	};
	return load_own_program(BPF_PROG_TYPE_RAW_TRACEPOINT, "free", (struct program_use){ 0 },
				code, ARRAY_LENGTH(code));
}

static bool attach(struct attachments *attachments, const char *tracepoint, int program)
{
	int link = program < 0 ? program : link_tracepoint(program, tracepoint);
	if (program >= 0)
		close(program);
	if (link < 0)
		return log_kernel_error(attachments->programs->log, -link,
					"follow the target's children");
	/* It is not worth a process of its own, but can go with the links that need one. */
	hold_link(&attachments->links, link,
		  attachments->links.after_exit.count ? DETACH_AFTER_EXIT : DETACH_BEFORE_EXIT);
	return true;
}

static void enter_existing(const struct maps *maps, struct agent *agent, int target)
{
	struct number_list processes = descendants_of(maps->arena, target);
	VECTOR_EACH (pid, processes) {
		int64_t key = agent_global_pid(agent, *pid), value = 1;
		/* We are a descendant ourselves when the target is the shell that started us. */
		if (key > 0 && *pid != getpid() &&
		    map_update(maps->descriptors[MAP_TARGETS], &key, &value) < 0)
			__atomic_add_fetch(&maps->control->counters[COUNTER_LOST_DESCENDANTS], 1,
					   __ATOMIC_RELAXED);
	}
}

bool follow_descendants(struct attachments *attachments, struct agent *agent, bool is_new)
{
	const struct maps *maps = attachments->programs->maps;
	if (!attachments->target_pid || maps->descriptors[MAP_TARGETS] < 0)
		return true;
	if (!attach(attachments, "sched_process_free", load_free_program(maps)) ||
	    !attach(attachments, "sched_wakeup_new", load_fork_program(maps)))
		return false;
	if (!is_new)
		enter_existing(maps, agent, attachments->target_pid);
	return true;
}

bool may_have_descendants(const struct maps *maps)
{
	uint64_t key;
	int targets = maps->descriptors[MAP_TARGETS];
	if (targets >= 0)
		return bpf_map_get_next_key(targets, NULL, &key) != -ENOENT;
	/* Breakpoints do without the list only if there can be none; samples are inherited. */
	return VECTOR_ANY(site, maps->module->attachments,
			  attachment_is(site->kind, TRAIT_IN_KERNEL) &&
				  !attachment_is(site->kind, TRAIT_IN_USER_FILE));
}
