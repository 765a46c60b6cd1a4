/* limit_kernel.c - each handler of the benchmark as an expert would write it, with no more care
 * than that one piece of work needs. */
#include "bench/limit.h"

#include <asm/ptrace.h>
#include <asm/unistd_64.h>
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define MAP(name, kind, key_type, value_type, entries) \
	struct {                                       \
		__uint(type, BPF_MAP_TYPE_##kind);     \
		__type(key, key_type);                 \
		__type(value, value_type);             \
		__uint(max_entries, entries);          \
	} name SEC(".maps")

typedef __u64 frames[127];

MAP(total, PERCPU_ARRAY, __u32, __u64, 1);
MAP(histograms, PERCPU_HASH, struct thread_key, struct histogram, 2048);
MAP(lines, PERF_EVENT_ARRAY, __u32, __u32, 0);
MAP(entered, HASH, __u32, __u64, 2048);
MAP(stacks, STACK_TRACE, __u32, frames, 2048);
MAP(by_stack, PERCPU_HASH, __u64, __u64, 2048);

const volatile __u32 target;
static const struct histogram empty;
char licence[] SEC("license") = "GPL";

static __always_inline void count_event(void)
{
	__u32 key = 0;
	__u64 *count = bpf_map_lookup_elem(&total, &key);
	if (count)
		++*count;
}

static __always_inline void *obtain(void *map, const void *key)
{
	void *value = bpf_map_lookup_elem(map, key);
	if (value)
		return value;
	bpf_map_update_elem(map, key, &empty, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, key);
}

static __always_inline void record(struct thread_key *key, __u64 value)
{
	struct histogram *histogram = obtain(&histograms, key);
	if (!histogram)
		return;
	__u64 bucket = 0;
	for (int shift = 32; shift; shift /= 2) {
		if (value >> shift) {
			value >>= shift;
			bucket += shift;
		}
	}
	histogram->count++;
	histogram->buckets[bucket & 63]++;
}

SEC("raw_tp/sys_enter")
int count(struct bpf_raw_tracepoint_args *event)
{
	if (event->args[1] == __NR_getppid && bpf_get_current_pid_tgid() >> 32 == target)
		count_event();
	return 0;
}

SEC("raw_tp/sys_enter")
int exits(struct bpf_raw_tracepoint_args *event)
{
	if (event->args[1] == __NR_exit_group && bpf_get_current_pid_tgid() >> 32 == target)
		count_event();
	return 0;
}

SEC("raw_tp/sys_enter")
int histogram(struct bpf_raw_tracepoint_args *event)
{
	if (event->args[1] != __NR_getppid)
		return 0;
	__u64 ids = bpf_get_current_pid_tgid();
	if (ids >> 32 != target)
		return 0;
	struct thread_key key = { .tid = (__u32)ids };
	bpf_get_current_comm(key.name, sizeof(key.name));
	record(&key, key.tid);
	return 0;
}

SEC("raw_tp/sys_enter")
int print(struct bpf_raw_tracepoint_args *event)
{
	if (event->args[1] != __NR_getppid)
		return 0;
	__u64 ids = bpf_get_current_pid_tgid();
	struct line line = { (__u32)ids, bpf_get_smp_processor_id() };
	if (ids >> 32 == target)
		bpf_perf_event_output(event, &lines, BPF_F_CURRENT_CPU, &line, sizeof(line));
	return 0;
}

SEC("uprobe")
int once(struct pt_regs *registers)
{
	struct line line = { registers->rdi, 0 };
	bpf_perf_event_output(registers, &lines, BPF_F_CURRENT_CPU, &line, sizeof(line));
	return 0;
}

SEC("uprobe")
int latency(void)
{
	__u32 tid = (__u32)bpf_get_current_pid_tgid();
	__u64 time = bpf_ktime_get_ns();
	bpf_map_update_elem(&entered, &tid, &time, BPF_ANY);
	return 0;
}

SEC("uretprobe")
int latency_return(void)
{
	__u32 tid = (__u32)bpf_get_current_pid_tgid();
	__u64 *time = bpf_map_lookup_elem(&entered, &tid);
	if (!time)
		return 0;
	struct thread_key key = { 0 };
	record(&key, bpf_ktime_get_ns() - *time);
	bpf_map_delete_elem(&entered, &tid);
	return 0;
}

SEC("uprobe")
int compare(struct pt_regs *registers)
{
	__u64 text = 0;
	bpf_probe_read_user_str(&text, sizeof(text), (const void *)registers->rsi);
	if (text == *(const __u64 *)"alpha\0\0")
		count_event();
	return 0;
}

SEC("uprobe")
int stack(struct pt_regs *registers)
{
	__u64 id = (__u64)bpf_get_stackid(registers, &stacks, BPF_F_USER_STACK);
	__u64 *count = obtain(&by_stack, &id);
	if (count)
		++*count;
	return 0;
}
