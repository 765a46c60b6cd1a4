#include "runtime/kernel/agent.h"

#include "common/kernel/kernel_files.h"
#include "common/kernel/kernel_members.h"
#include "runtime/kernel/elements.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/programs.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* No read crosses a multiple of this, so that a fault costs only the bytes behind it. */
enum {
	READ_SIZE = 4096
};

struct agent_answer {
	uint64_t task, pid_tgid, jiffies, registers;
	int64_t outcome; /* of the helper that filled `bytes` */
	char bytes[READ_SIZE];
};

#define ANSWER(field) offsetof(struct agent_answer, field)

/* Its arguments are the address and size of what to read. */
static int load_program(int answer)
{
	const struct bpf_insn code[] = {
		MOVE(BPF_REG_6, BPF_REG_1),
		SET_MAP_VALUE(BPF_REG_7, answer, 0),
		CALL(get_current_task),
		STORE(BPF_REG_7, ANSWER(task), BPF_REG_0),
		CALL(get_current_task_btf),
		MOVE(BPF_REG_1, BPF_REG_0),
		CALL(task_pt_regs),
		STORE(BPF_REG_7, ANSWER(registers), BPF_REG_0),
		CALL(get_current_pid_tgid),
		STORE(BPF_REG_7, ANSWER(pid_tgid), BPF_REG_0),
		CALL(jiffies64),
		STORE(BPF_REG_7, ANSWER(jiffies), BPF_REG_0),
		SET_MAP_VALUE(BPF_REG_1, answer, ANSWER(bytes)),
		LOAD(BPF_REG_2, BPF_REG_6, 8),
		SKIP_IF(BPF_JLE, BPF_REG_2, READ_SIZE, 1),
		SET(BPF_REG_2, 0),
		LOAD(BPF_REG_3, BPF_REG_6, 0),
		CALL(probe_read_kernel),
		STORE(BPF_REG_7, ANSWER(outcome), BPF_REG_0),
		RETURN_ZERO,
	};
	return load_own_program(BPF_PROG_TYPE_RAW_TRACEPOINT, "agent", (struct program_use){ 0 },
				code, ARRAY_LENGTH(code));
}

static int load(struct agent *agent)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, "stap_agent", sizeof(uint32_t),
				 sizeof(struct agent_answer), 1, &options);
	if (close_with_arena(agent->arena, map) < 0)
		return -map;
	agent->answer = mmap(NULL, sizeof(struct agent_answer), PROT_READ, MAP_SHARED, map, 0);
	if (agent->answer == MAP_FAILED)
		return errno;
	unmap_with_arena(agent->arena, agent->answer, sizeof(struct agent_answer));
	agent->answer_map = map;
	agent->program = close_with_arena(agent->arena, load_program(map));
	return agent->program < 0 ? -agent->program : 0;
}

static bool is_ready(struct agent *agent)
{
	if (!agent->was_loaded)
		agent->error = load(agent);
	agent->was_loaded = true;
	return !agent->error;
}

static bool run_program(int program, uint64_t address, size_t size)
{
	uint64_t arguments[] = { address, size };
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = arguments,
		    .ctx_size_in = sizeof(arguments));
	return bpf_prog_test_run_opts(program, &options) == 0;
}

static bool ask(struct agent *agent, uint64_t address, size_t size)
{
	return is_ready(agent) && run_program(agent->program, address, size);
}

size_t agent_read_kernel(struct agent *agent, void *into, uint64_t address, size_t size)
{
	size_t done = 0;
	while (done < size) {
		size_t piece = READ_SIZE - (address + done) % READ_SIZE;
		if (piece > size - done)
			piece = size - done;
		if (!ask(agent, address + done, piece) || (int32_t)agent->answer->outcome)
			break;
		memcpy((char *)into + done, agent->answer->bytes, piece);
		done += piece;
	}
	return done;
}

bool agent_call(struct agent *agent, enum bpf_func_id helper, uint64_t *result)
{
	if (!ask(agent, 0, 0))
		return false;
	switch (helper) {
	case BPF_FUNC_get_current_task:
		*result = agent->answer->task;
		return true;
	case BPF_FUNC_get_current_pid_tgid:
		*result = agent->answer->pid_tgid;
		return true;
	case BPF_FUNC_task_pt_regs:
		*result = agent->answer->registers;
		return true;
	case BPF_FUNC_jiffies64:
		*result = agent->answer->jiffies;
		return true;
	default:
		return false;
	}
}

/* bpf_snprintf() takes its format only from a frozen map. */
static int load_describer(const struct agent *agent)
{
	static const char format[] = "%pS";
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_RDONLY_PROG);
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, "stap_format", sizeof(uint32_t),
				 sizeof(format), 1, &options);
	if (close_with_arena(agent->arena, map) < 0)
		return map;
	int error = map_update(map, &(uint32_t){ 0 }, format) ?: bpf_map_freeze(map);
	if (error)
		return error;
	const struct bpf_insn code[] = {
		LOAD(BPF_REG_0, BPF_REG_1, 0),
		STORE(BPF_REG_10, -8, BPF_REG_0),
		SET_MAP_VALUE(BPF_REG_1, agent->answer_map, ANSWER(bytes)),
		SET(BPF_REG_2, READ_SIZE),
		SET_MAP_VALUE(BPF_REG_3, map, 0),
		SET_STACK_ADDRESS(BPF_REG_4, -8),
		SET(BPF_REG_5, 8),
		CALL(snprintf),
		SET_MAP_VALUE(BPF_REG_1, agent->answer_map, 0),
		STORE(BPF_REG_1, ANSWER(outcome), BPF_REG_0),
		RETURN_ZERO,
	};
	return load_own_program(BPF_PROG_TYPE_RAW_TRACEPOINT, "describe", (struct program_use){ 0 },
				code, ARRAY_LENGTH(code));
}

const char *agent_describe(struct agent *agent, uint64_t address)
{
	if (!agent->describer && is_ready(agent))
		agent->describer = close_with_arena(agent->arena, load_describer(agent));
	if (agent->describer <= 0 || !run_program(agent->describer, address, 0))
		return NULL;
	return (int32_t)agent->answer->outcome > 0 ? agent->answer->bytes : NULL;
}

/* An iterator that writes the tgid of each task.  Its context is { meta, task }, and the sequence
 * is the first member of meta. */
static int load_pid_iterator(void)
{
	struct arena *arena = arena_create();
	struct btf_file *types = running_kernel_types(arena);
	uint32_t function = types ? btf_file_find(types, BTF_KIND_FUNC, "bpf_iter_task") : 0;
	uint32_t offset =
		kernel_member_offset(types, (struct member_path){ "task_struct", "tgid" });
	arena_destroy(arena);
	if (!function || offset == NO_MEMBER)
		return -EOPNOTSUPP;

	const struct bpf_insn code[] = {
		LOAD(BPF_REG_2, BPF_REG_1, 8),
		SKIP_IF(BPF_JEQ, BPF_REG_2, 0, 8),
		INSTRUCTION(BPF_LDX | BPF_MEM | BPF_W, BPF_REG_2, BPF_REG_2, offset, 0),
		STORE(BPF_REG_10, -8, BPF_REG_2),
		LOAD(BPF_REG_1, BPF_REG_1, 0),
		LOAD(BPF_REG_1, BPF_REG_1, 0),
		SET_STACK_ADDRESS(BPF_REG_2, -8),
		SET(BPF_REG_3, 8),
		CALL(seq_write),
		RETURN_ZERO,
	};
	struct program_use use = { .attach_type = BPF_TRACE_ITER, .target_type = function };
	return load_own_program(BPF_PROG_TYPE_TRACING, "pid", use, code, ARRAY_LENGTH(code));
}

int agent_global_pid(struct agent *agent, int pid)
{
	if (!pid || !own_pid_namespace())
		return pid;
	if (!agent->pid_iterator)
		agent->pid_iterator = close_with_arena(agent->arena, load_pid_iterator());
	if (agent->pid_iterator < 0)
		return agent->pid_iterator;

	union bpf_iter_link_info selection = { .task.pid = (uint32_t)pid };
	LIBBPF_OPTS(bpf_link_create_opts, options, .iter_info = &selection,
		    .iter_info_len = sizeof(selection));
	int link = bpf_link_create(agent->pid_iterator, 0, BPF_TRACE_ITER, &options);
	if (link < 0)
		return link;
	int iterator = bpf_iter_create(link);
	close(link);
	if (iterator < 0)
		return iterator;
	int64_t tgid;
	if (read(iterator, &tgid, sizeof(tgid)) != sizeof(tgid))
		tgid = -ESRCH;
	close(iterator);
	return (int)tgid;
}
