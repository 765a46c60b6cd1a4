/* abilities.c - says what this kernel lets this user do, having tried each thing. */
#include "common/kernel/btf.h"
#include "common/kernel/kernel_files.h"
#include "common/module/run.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/links.h"
#include "runtime/kernel/programs.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A function that every kernel has, and that nothing calls often. */
#define TRIAL_FUNCTION "bpf_fentry_test1"

/* RESULT is a descriptor, which is closed, or a negative errno value. */
static int close_result(int result)
{
	if (result >= 0)
		close(result);
	return MIN(result, 0);
}

static int load_empty(enum bpf_prog_type type, struct program_use use)
{
	const struct bpf_insn code[] = { RETURN_ZERO };
	return load_own_program(type, "trial", use, code, ARRAY_LENGTH(code));
}

static int try_tracepoint(void)
{
	int program = load_empty(BPF_PROG_TYPE_RAW_TRACEPOINT, (struct program_use){ 0 });
	if (program < 0)
		return program;
	int link = link_tracepoint(program, "sched_process_exec");
	close(program);
	return close_result(link);
}

static int try_single_probe(const char *mechanism, const struct module_attachment *site)
{
	int type = probe_event_type(mechanism);
	int program = type < 0 ? -EOPNOTSUPP
			       : load_empty(BPF_PROG_TYPE_KPROBE, (struct program_use){ 0 });
	if (program < 0)
		return program;
	int link = link_single_probe(program, type, site);
	close(program);
	return close_result(link);
}

/* A folder cannot be probed, but the kernel looks at the privilege first. */
static int try_uprobe(void)
{
	if (probe_uprobe_multi() != UPROBE_MULTI_MISSING)
		return 0;
	struct module_attachment site = { .kind = ATTACH_UPROBE, .name = "", .path = "/" };
	int result = try_single_probe("uprobe", &site);
	return result == -EINVAL ? 0 : result;
}

static int try_kprobe(void)
{
	struct module_attachment site = { .kind = ATTACH_KPROBE,
					  .name = TRIAL_FUNCTION,
					  .path = "" };
	return try_single_probe("kprobe", &site);
}

static int try_trampoline(void)
{
	struct arena *arena = arena_create();
	struct btf_file *types = running_kernel_types(arena);
	uint32_t function = types ? btf_file_find(types, BTF_KIND_FUNC, TRIAL_FUNCTION) : 0;
	arena_destroy(arena);
	struct program_use use = { .attach_type = BPF_TRACE_FENTRY, .target_type = function };
	int program = function ? load_empty(BPF_PROG_TYPE_TRACING, use) : -EOPNOTSUPP;
	if (program < 0)
		return program;
	int link = link_trampoline(program, &(struct module_attachment){ 0 });
	close(program);
	return close_result(link);
}

static int try_event(struct perf_event_attr event)
{
	event.sample_period = SECOND;
	event.disabled = true;
	int result = close_result(load_empty(BPF_PROG_TYPE_PERF_EVENT, (struct program_use){ 0 }));
	return result ? result : close_result(open_perf_event(&event, 0, -1));
}

static void report(const char *subject, const char *answer)
{
	printf("%-44s %s\n", subject, answer);
}

static void report_trial(const char *subject, int result, const char *without)
{
	bool is_refused = result == -EPERM || result == -EACCES;
	if (!result)
		report(subject, "yes");
	else if (is_refused && !has_capability(CAP_SYS_ADMIN))
		report(subject, has_capability(CAP_BPF) && has_capability(CAP_PERFMON)
					? "no: this kernel wants sudo or CAP_SYS_ADMIN for it"
					: "no: use sudo, or CAP_BPF with CAP_PERFMON");
	else if (is_refused)
		report(subject, "no: lockdown, a container or a security policy forbids it");
	else
		report(subject, without);
}

static void report_setting(void)
{
	struct utsname system;
	char text[256];
	uname(&system);
	snprintf(text, sizeof(text), "%s on %s", system.release, system.machine);
	report("Kernel", text);
	report("Kernel types (BTF)", access("/sys/kernel/btf/vmlinux", R_OK) == 0
					     ? "yes"
					     : "no: needs a kernel with CONFIG_DEBUG_INFO_BTF");
	char *mode = read_short_file("/sys/kernel/security/lockdown", text, sizeof(text))
			     ? strchr(text, '[')
			     : NULL;
	if (mode)
		*strchrnul(++mode, ']') = '\0';
	report("Lockdown", kernel_hides_its_memory() ? "confidentiality: it forbids tracing; boot "
						       "with lockdown=integrity"
			   : mode                    ? mode
						     : "none found");
	snprintf(text, sizeof(text), "%s%s%s%s", has_capability(CAP_BPF) ? " CAP_BPF" : "",
		 has_capability(CAP_PERFMON) ? " CAP_PERFMON" : "",
		 has_capability(CAP_SYS_ADMIN) ? " CAP_SYS_ADMIN" : "",
		 has_capability(CAP_SYSLOG) ? " CAP_SYSLOG" : "");
	report("Capabilities", *text ? text + 1 : "none that tracing needs");
	uint64_t address;
	find_kernel_symbols((const char *const[]){ "_stext" }, 1, &address);
	report("Kernel addresses, for stacks and @var",
	       address ? "yes" : "no: needs sudo or CAP_SYSLOG, and kernel.kptr_restrict below 2");
}

void report_abilities(void)
{
	libbpf_set_print(NULL);
	report_setting();
	report("begin, end, timers, procfs, input", "yes");
	int loading = close_result(load_empty(BPF_PROG_TYPE_KPROBE, (struct program_use){ 0 }));
	report_trial("kernel.trace, syscall", try_tracepoint(),
		     "no: needs a kernel with CONFIG_BPF_EVENTS");
	report_trial("process functions and markers (uprobes)", try_uprobe(),
		     "no: needs a kernel with CONFIG_UPROBE_EVENTS");
	report_trial("  many at once",
		     loading                                        ? loading
		     : probe_uprobe_multi() == UPROBE_MULTI_MISSING ? -EOPNOTSUPP
								    : 0,
		     "no: detaching is slow before Linux 6.6");
	report_trial("kernel functions (kprobes)", try_kprobe(),
		     "no: needs a kernel with CONFIG_KPROBE_EVENTS");
	report_trial("  many at once",
		     loading                ? loading
		     : probe_kprobe_multi() ? 0
					    : -EOPNOTSUPP,
		     "no: needs a kernel with CONFIG_FPROBE");
	report_trial("kernel functions (fentry and fexit)", try_trampoline(),
		     "no: needs a kernel with CONFIG_FUNCTION_TRACER and BTF");
	report_trial("timer.profile, perf.sw",
		     try_event((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE }),
		     "no: needs a kernel with CONFIG_PERF_EVENTS");
	report_trial("perf.hw", try_event((struct perf_event_attr){ .type = PERF_TYPE_HARDWARE }),
		     "no: the processor, or its hypervisor, offers no counters");
	report_trial("watchpoints",
		     try_event((struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
							 .bp_type = HW_BREAKPOINT_W,
							 .bp_addr = (uintptr_t)&loading,
							 .bp_len = sizeof(loading) }),
		     "no: no debug register is free");
}
