/* The user stack of a task that is asleep.  BPF can read only the current process, so the kernel's
 * own walk is compiled here, over stand-ins for its helpers and for the routines that find mappings
 * and send frames. */
#include "common/kernel/process_maps.h"
#include "runtime/kernel/agent.h"
#include "runtime/kernel/elements.h"
#include "runtime/stacks/state.h"
#include "runtime/system/machine.h"
#include "runtime/unwind/kernel_layout.h"

#include <bpf/bpf.h>
#include <sys/uio.h>

/* There is one walk at a time, under the lock. */
static struct task_walk {
	struct references *references;
	struct arena *arena;
	uint64_t task, registers;
	int process;
	struct mapping_list mappings;
	struct frame_list frames;
	struct unwind_block block; /* the last that was looked up */
} walk;

static long read_process(void *into, size_t size, const void *address)
{
	struct iovec local = { into, size }, remote = { (void *)address, size };
	if (process_vm_readv(walk.process, &local, 1, &remote, 1, 0) == (ssize_t)size)
		return 0;
	memset(into, 0, size);
	return -1;
}

static long read_process_text(char *into, size_t size, const void *address)
{
	return read_process(into, size, address) ? -1 : (long)strnlen(into, size - 1) + 1;
}

static long read_kernel(void *into, size_t size, const void *address)
{
	memset(into, 0, size);
	return agent_read_kernel(walk.references->host.agent, into, (uintptr_t)address, size) ==
			       size
		       ? 0
		       : -1;
}

static void *find_block(const void *key)
{
	return map_lookup(walk.references->binaries.blocks_map, key, &walk.block) ? NULL
										  : &walk.block;
}

#define WALKS_ANOTHER_TASK
#define bpf_probe_read_user read_process
#define bpf_probe_read_user_str read_process_text
#define bpf_probe_read_kernel read_kernel
#define bpf_map_lookup_elem(map, key) find_block(key)
#define bpf_get_current_task() walk.task
#define bpf_task_pt_regs(task) walk.registers
#define bpf_get_ns_current_pid_tgid(device, inode, ids, size) ((ids)->tgid = walk.process, 0)
#define bpf_get_current_pid_tgid() UINT64_C(0)
#define bpf_ktime_get_ns now
#define value_control (*walk.references->host.control)
#define routine_user_stack walk_user_stack
int64_t walk_user_stack(ROUTINE_PARAMETERS);

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "common/routines/stacks/hotspot_code.c"
#include "common/routines/stacks/hotspot_frames.c"
#include "common/routines/stacks/language_go.c"
#include "common/routines/stacks/language_name.c"
#include "common/routines/stacks/language_python.c"
#include "common/routines/stacks/stack_return.c"
#include "common/routines/stacks/stack_rule.c"
#include "common/routines/stacks/stack_user.c"
/* NOLINTEND(bugprone-suspicious-include) */

struct stack_state value_stack_state;
struct memo_entry value_unwind_memo[UNWIND_MEMO_SIZE / sizeof(struct memo_entry)];

static struct file_entry entry_of(const struct mapping *mapping)
{
	struct binaries *binaries = &walk.references->binaries;
	struct mapped_file mapped = { walk.process, mapping->start, mapping->end, mapping->path,
				      .identity.inode = mapping->inode };
	struct binary *binary =
		strcmp(mapping->path, "[vdso]") == 0 ? binaries_numbered(binaries, FILE_VDSO)
		: mapping->is_code && mapping->inode ? binaries_open_mapped(binaries, &mapped)
						     : NULL;
	if (!binary || !binary->elf)
		return (struct file_entry){ FILE_ANONYMOUS, true, 0 };
	binaries_prepare(binaries, binary);
	return (struct file_entry){ binary->number, true, binary->levels };
}

ROUTINE(stack_find_mapping)
{
	struct stack_work *stack = STACK_WORK(work);
	stack->mapping = (struct mapped_range){ .start = stack->sought, .file.is_answered = true };
	VECTOR_EACH (mapping, walk.mappings) {
		if (mapping->end <= stack->sought)
			continue;
		if (mapping->start > stack->sought)
			stack->mapping.size = mapping->start - stack->sought - 1;
		else
			stack->mapping =
				(struct mapped_range){ mapping->start,
						       mapping->end - mapping->start,
						       mapping->start - mapping->offset,
						       mapping->is_code, entry_of(mapping) };
		break;
	}
	return 0;
}

ROUTINE(stack_send_piece)
{
	struct stack_piece *piece = &STACK_WORK(work)->piece;
	for (size_t index = 0; index < piece->count; index++) {
		VECTOR_PUSH(walk.arena, walk.frames, piece->frames[index]);
		if (piece->frames[index].file == FILE_ANONYMOUS)
			perf_maps_note(&walk.references->perf_maps, walk.process, 0);
	}
	piece->count = 0;
	piece->previous = 1;
	return piece->ending == ENDING_CONTINUED
		       ? 0
		       : (int64_t)stack_store_add(&walk.references->store, walk.frames.items,
						  walk.frames.count, piece->ending)
				 ->id;
}

ROUTINE(stack_send_name)
{
	stack_store_add_text(&walk.references->store, &STACK_WORK(work)->language.naming.record);
	return true;
}

/* Every file has its table by the time that it is met. */
ROUTINE(stack_add_snapshot)
{
	return 0;
}

/* They lie at the same distance from the start of each task's kernel stack. */
static uint64_t saved_registers_of(struct stack_work *stack, uint64_t task)
{
	uint64_t own_task, own_registers;
	struct agent *agent = walk.references->host.agent;
	if (!agent_call(agent, BPF_FUNC_get_current_task, &own_task) ||
	    !agent_call(agent, BPF_FUNC_task_pt_regs, &own_registers))
		return 0;
	uint64_t distance = own_registers - KERNEL_WORD(stack, own_task, TASK_STACK);
	return KERNEL_WORD(stack, task, TASK_STACK) + distance;
}

ROUTINE(user_stack_of_task)
{
	if (!work->references)
		return 0;
	int64_t *arguments = work->call.arguments;
	references_lock(work->references);
	walk = (struct task_walk){ work->references, arena_create(), arguments[1],
				   .process = (int)arguments[2] };
	walk.mappings = read_mappings(walk.arena, walk.process);
	if (!value_stack_state.has_offsets)
		kernel_layout_read(&value_stack_state);
	walk.registers = saved_registers_of(STACK_WORK(work), walk.task);
	memset(value_unwind_memo, 0, sizeof(value_unwind_memo));
	arguments[ARGUMENT_COUNT] = -1;
	arguments[ARGUMENT_PC] = arguments[ARGUMENT_SP] = arguments[ARGUMENT_FP] = 0;
	int64_t id = walk_user_stack(work, NULL, NULL, NULL, NULL);
	arena_destroy(walk.arena);
	references_unlock(work->references);
	return id;
}
