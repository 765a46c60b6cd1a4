/* agent.h - asks the kernel what only a BPF program can see, on behalf of user space.
 * The program for that is loaded at the first question, so a script that asks none needs no
 * privilege. */
#ifndef BPFTAP_AGENT_H
#define BPFTAP_AGENT_H
#include "common/base/arena.h"

#include <linux/bpf.h>
#include <stdbool.h>

/* Starts zeroed but for the arena, which releases it. */
struct agent {
	struct arena *arena;
	bool was_loaded;
	int error; /* the errno value that loading failed with, or 0 */
	int program, answer_map;
	struct agent_answer *answer;
	int describer, pid_iterator; /* 0 until they are loaded */
};

/* Returns how many bytes it could read before a fault. */
size_t agent_read_kernel(struct agent *agent, void *into, uint64_t address, size_t size);

/* Calls get_current_task, get_current_pid_tgid, task_pt_regs or jiffies64 in the calling thread. */
bool agent_call(struct agent *agent, enum bpf_func_id helper, uint64_t *result);

/* Returns what the kernel calls ADDRESS just now: `name+0x10/0x80 [module]`, or a bare number.  The
 * text lasts until the next question.  NULL on failure. */
const char *agent_describe(struct agent *agent, uint64_t address);

/* Returns the id that the initial pid namespace has for our process PID, or a negative errno value.
 * Makes no BPF call if that is the namespace we are in. */
int agent_global_pid(struct agent *agent, int pid);
#endif
