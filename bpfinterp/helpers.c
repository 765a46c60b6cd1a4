/* helpers.c - the kernel's helpers, as far as they make sense in user space. */
#include "bpfinterp/machine.h"
#include "common/base/clock.h"
#include "common/routines/routine.h"

#include <errno.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum space {
	SPACE_KERNEL,
	SPACE_USER
};

static size_t read_target(struct routine_work *work, enum space space, void *into, uint64_t address,
			  size_t size)
{
	const struct interpreter_host *host = work->host;
	if (space == SPACE_USER)
		return host->read_user
			       ? host->read_user(host->data, work->event, into, address, size)
			       : 0;
	return host->read_kernel ? host->read_kernel(host->data, into, address, size) : 0;
}

static bool fetch(struct routine_work *work, enum space space, void *into, uint64_t size,
		  uint64_t address)
{
	if (!size || read_target(work, space, into, address, size) == size)
		return true;
	memset(into, 0, size);
	return false;
}

/* Goes by pieces, since nothing past the NUL may reach INTO. */
static long fetch_text(struct routine_work *work, enum space space, char *into, uint64_t size,
		       uint64_t address)
{
	char piece[512];
	size_t length = 0;
	if (!size)
		return 0;
	while (length < size - 1) {
		size_t wanted =
			size - 1 - length < sizeof(piece) ? size - 1 - length : sizeof(piece);
		size_t got = read_target(work, space, piece, address + length, wanted);
		size_t used = strnlen(piece, got);
		memcpy(into + length, piece, used);
		length += used;
		if (used < got)
			break;
		if (got < wanted) {
			memset(into, 0, size);
			return -EFAULT;
		}
	}
	into[length] = '\0';
	return (long)length + 1;
}

bool fetch_kernel(struct routine_work *work, void *into, uint64_t size, uint64_t address)
{
	return fetch(work, SPACE_KERNEL, into, size, address);
}

bool fetch_user(struct routine_work *work, void *into, uint64_t size, uint64_t address)
{
	return fetch(work, SPACE_USER, into, size, address);
}

long fetch_kernel_text(struct routine_work *work, char *into, uint64_t size, uint64_t address)
{
	return fetch_text(work, SPACE_KERNEL, into, size, address);
}

long fetch_user_text(struct routine_work *work, char *into, uint64_t size, uint64_t address)
{
	return fetch_text(work, SPACE_USER, into, size, address);
}

/* Our own memory at ADDRESS and how much of it there is, padding included; or NULL.  In the kernel
 * too, a copy may run past the end of the map value where it starts. */
static const char *own_memory(const struct interpreter *interpreter, uint64_t address,
			      size_t *available)
{
	uint64_t index = address_region(address), offset = address_offset(address);
	if (index >= interpreter->region_count)
		return NULL;
	const struct region *region = &interpreter->regions[index];
	if (!region->bytes || offset > region->readable)
		return NULL;
	*available = region->readable - offset + (index == REGION_CONTROL ? 0 : REGION_PADDING);
	return (const char *)region->bytes + offset;
}

static uint64_t probe_read(struct interpreter *interpreter, enum space space,
			   const uint64_t *arguments)
{
	size_t size = (uint32_t)arguments[1], available = 0;
	void *into = machine_writable(interpreter, arguments[0], size);
	if (!into)
		return 0;
	const char *own =
		space == SPACE_KERNEL ? own_memory(interpreter, arguments[2], &available) : NULL;
	if (own && size <= available) {
		memmove(into, own, size);
		return 0;
	}
	return fetch(interpreter->work, space, into, size, arguments[2]) ? 0 : (uint64_t)-EFAULT;
}

static uint64_t probe_read_text(struct interpreter *interpreter, enum space space,
				const uint64_t *arguments)
{
	size_t size = (uint32_t)arguments[1], available = 0;
	char *into = machine_writable(interpreter, arguments[0], size);
	if (!into || !size)
		return 0;
	const char *own =
		space == SPACE_KERNEL ? own_memory(interpreter, arguments[2], &available) : NULL;
	if (own && address_region(arguments[2]) != REGION_CONTROL)
		return copy_text(into, own, size) + 1;
	return (uint64_t)fetch_text(interpreter->work, space, into, size, arguments[2]);
}

/* The oldest helpers tell the two spaces apart by the address. */
static enum space space_of(const struct interpreter *interpreter, uint64_t address)
{
	bool ours = address_region(address) < interpreter->region_count;
	return ours || (int64_t)address < 0 ? SPACE_KERNEL : SPACE_USER;
}

/* SplitMix64.  Like the kernel's, these numbers are not for secrets. */
static uint32_t next_random(uint64_t *state)
{
	if (!*state && getrandom(state, sizeof(*state), GRND_NONBLOCK) != sizeof(*state))
		*state = read_clock(CLOCK_REALTIME) ^ (uint64_t)getpid();
	uint64_t value = *state += 0x9e3779b97f4a7c15;
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return (uint32_t)(value >> 32);
}

static uint64_t command_name(struct interpreter *interpreter, const uint64_t *arguments)
{
	const struct event *event = machine_event(interpreter);
	size_t size = (uint32_t)arguments[1];
	char *into = machine_writable(interpreter, arguments[0], size);
	if (!into || !size)
		return 0;
	size_t most = size < sizeof(event->command_name) ? size : sizeof(event->command_name);
	size_t length = copy_text(into, event->command_name, most);
	memset(into + length, 0, size - length);
	return 0;
}

static uint64_t ask_kernel(struct interpreter *interpreter, enum bpf_func_id helper,
			   const char *subject)
{
	const struct interpreter_host *host = interpreter->host;
	uint64_t result;
	if (host->ask_kernel && host->ask_kernel(host->data, helper, &result))
		return result;
	return machine_fail(interpreter, "reading %s needs CAP_BPF and CAP_PERFMON (try sudo)",
			    subject);
}

uint64_t call_helper(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments)
{
	const struct event *event = machine_event(interpreter);
	switch (number) {
	case BPF_FUNC_probe_read_kernel:
		return probe_read(interpreter, SPACE_KERNEL, arguments);
	case BPF_FUNC_probe_read_user:
		return probe_read(interpreter, SPACE_USER, arguments);
	case BPF_FUNC_probe_read:
		return probe_read(interpreter, space_of(interpreter, arguments[2]), arguments);
	case BPF_FUNC_probe_read_kernel_str:
		return probe_read_text(interpreter, SPACE_KERNEL, arguments);
	case BPF_FUNC_probe_read_user_str:
		return probe_read_text(interpreter, SPACE_USER, arguments);
	case BPF_FUNC_probe_read_str:
		return probe_read_text(interpreter, space_of(interpreter, arguments[2]), arguments);
	case BPF_FUNC_ktime_get_ns:
		return read_clock(CLOCK_MONOTONIC);
	case BPF_FUNC_ktime_get_boot_ns:
		return read_clock(CLOCK_BOOTTIME);
	case BPF_FUNC_ktime_get_coarse_ns:
		return read_clock(CLOCK_MONOTONIC_COARSE);
	case BPF_FUNC_jiffies64:
		return ask_kernel(interpreter, BPF_FUNC_jiffies64, "jiffies");
	case BPF_FUNC_get_prandom_u32:
		return next_random(&interpreter->random_state);
	case BPF_FUNC_get_smp_processor_id:
		return event->cpu;
	case BPF_FUNC_get_current_pid_tgid:
		return event->pid_tgid;
	case BPF_FUNC_get_current_uid_gid:
		return event->uid_gid;
	case BPF_FUNC_get_current_comm:
		return command_name(interpreter, arguments);
	case BPF_FUNC_get_current_task:
	case BPF_FUNC_get_current_task_btf:
		return event->task ? event->task
				   : ask_kernel(interpreter, BPF_FUNC_get_current_task,
						"the current task");
	case BPF_FUNC_task_pt_regs:
		return region_address(REGION_EVENT, offsetof(struct event, registers));
	default:
		return machine_fail(interpreter, "BPF helper %u works only in kernel handlers",
				    number);
	}
}
