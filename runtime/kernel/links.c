#include "runtime/kernel/links.h"

#include "common/kernel/kernel_files.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/programs.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	PROBE_CONFIG_RETURN = 1,
	PROBE_CONFIG_SEMAPHORE_SHIFT = 32,
};

/* The part of union bpf_attr that creates a uprobe_multi link. */
struct uprobe_multi_request {
	uint32_t program, target, attach_type, link_flags;
	uint64_t path, offsets, semaphores, cookies;
	uint32_t count, flags;
	int32_t pid;
	uint32_t padding;
};

static int request_uprobe_multi(struct uprobe_multi_request request)
{
	request.attach_type = ATTACH_TYPE_UPROBE_MULTI;
	int link = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
	return link < 0 ? -errno : link;
}

static int load_empty_probe(uint32_t attach_type)
{
	const struct bpf_insn code[] = { RETURN_ZERO };
	return load_own_program(BPF_PROG_TYPE_KPROBE, "feature",
				(struct program_use){ .attach_type = attach_type }, code,
				ARRAY_LENGTH(code));
}

enum uprobe_multi_support probe_uprobe_multi(void)
{
	int program = load_empty_probe(ATTACH_TYPE_UPROBE_MULTI);
	if (program < 0)
		return UPROBE_MULTI_MISSING;
	uint64_t offset = 0;
	struct uprobe_multi_request request = {
		.program = (uint32_t)program,
		.path = (uintptr_t) "/",
		.offsets = (uintptr_t)&offset,
		.count = 1,
	};
	/* A kernel that knows the request objects to the folder.  The change that mended the pid
	 * filter also made it object to a negative pid first. */
	enum uprobe_multi_support support = UPROBE_MULTI_MISSING;
	if (request_uprobe_multi(request) == -EBADF) {
		request.pid = -1;
		support = request_uprobe_multi(request) == -EINVAL ? UPROBE_MULTI_COMPLETE
								   : UPROBE_MULTI_FOR_ALL_PROCESSES;
	}
	close(program);
	return support;
}

bool probe_kprobe_multi(void)
{
	int program = load_empty_probe(BPF_TRACE_KPROBE_MULTI);
	if (program < 0)
		return false;
	/* A kernel that has them gets as far as reading the list. */
	LIBBPF_OPTS(bpf_link_create_opts, options, .kprobe_multi.cnt = 1,
		    .kprobe_multi.addrs = (const unsigned long *)sizeof(long));
	int result = bpf_link_create(program, 0, BPF_TRACE_KPROBE_MULTI, &options);
	close(program);
	return result == -EFAULT;
}

int probe_event_type(const char *name)
{
	char path[PATH_MAX], text[32];
	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	return read_short_file(path, text, sizeof(text)) ? (int)strtol(text, NULL, 10) : -1;
}

int open_perf_event(struct perf_event_attr *event, int pid, int cpu)
{
	event->size = sizeof(*event);
	int descriptor =
		(int)syscall(SYS_perf_event_open, event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	return descriptor < 0 ? -errno : descriptor;
}

int link_perf_event(int program, int event, uint64_t cookie)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = cookie);
	return bpf_link_create(program, event, BPF_PERF_EVENT, &options);
}

/* The program runs on every CPU, whichever the event is opened on. */
static int link_new_event(int program, struct perf_event_attr event, int pid, uint64_t cookie)
{
	int descriptor = open_perf_event(&event, pid, pid < 0 ? sched_getcpu() : -1);
	if (descriptor < 0)
		return descriptor;
	int link = link_perf_event(program, descriptor, cookie);
	close(descriptor);
	return link;
}

int link_trace_event(int program, int folder, const char *path, uint64_t cookie)
{
	struct arena *arena = arena_create();
	const char *id =
		read_whole_file(arena, folder, arena_printf(arena, "events/%s/id", path), NULL);
	/* Left disabled, it keeps no records, though the program sees them all. */
	struct perf_event_attr event = { .type = PERF_TYPE_TRACEPOINT,
					 .config = id ? strtoull(id, NULL, 10) : 0,
					 .disabled = true };
	arena_destroy(arena);
	return event.config ? link_new_event(program, event, -1, cookie) : -ENOENT;
}

int link_single_probe(int program, int type, const struct module_attachment *site)
{
	struct perf_event_attr event = {
		.type = (uint32_t)type,
		.config = site->is_return ? PROBE_CONFIG_RETURN : 0,
		.probe_offset = site->offset,
	};
	char symbol[1024];
	int pid = -1;
	if (attachment_is(site->kind, TRAIT_IN_USER_FILE)) {
		event.uprobe_path = (uintptr_t)site->path;
		event.config |= site->semaphore << PROBE_CONFIG_SEMAPHORE_SHIFT;
		pid = site->pid ? site->pid : -1;
	} else if (*site->name) {
		snprintf(symbol, sizeof(symbol), "%s%s%s", site->path, *site->path ? ":" : "",
			 site->name);
		event.kprobe_func = (uintptr_t)symbol;
	}
	return link_new_event(program, event, pid, site->cookie);
}

int link_uprobes(int program, const struct module_attachment *const *sites, size_t count)
{
	uint64_t *offsets = memory_array(count, 3 * sizeof(uint64_t));
	uint64_t *semaphores = offsets + count, *cookies = semaphores + count;
	for (size_t index = 0; index < count; index++) {
		offsets[index] = sites[index]->offset;
		semaphores[index] = sites[index]->semaphore;
		cookies[index] = sites[index]->cookie;
	}
	int link = request_uprobe_multi((struct uprobe_multi_request){
		.program = (uint32_t)program,
		.path = (uintptr_t)sites[0]->path,
		.offsets = (uintptr_t)offsets,
		.semaphores = (uintptr_t)semaphores,
		.cookies = (uintptr_t)cookies,
		.count = (uint32_t)count,
		.pid = sites[0]->pid,
	});
	free(offsets);
	return link;
}

int link_kprobes(int program, const struct module_attachment *const *sites, size_t count)
{
	const char **names = memory_array(count, sizeof(*names));
	__u64 *cookies = memory_array(count, sizeof(*cookies));
	for (size_t index = 0; index < count; index++) {
		names[index] = sites[index]->name;
		cookies[index] = sites[index]->cookie;
	}
	LIBBPF_OPTS(bpf_link_create_opts, options, .kprobe_multi.cnt = (uint32_t)count,
		    .kprobe_multi.syms = names, .kprobe_multi.cookies = cookies,
		    .kprobe_multi.flags = sites[0]->is_return ? BPF_F_KPROBE_MULTI_RETURN : 0);
	int link = bpf_link_create(program, 0, BPF_TRACE_KPROBE_MULTI, &options);
	free(cookies);
	free(names);
	return link;
}

int link_trampoline(int program, const struct module_attachment *site)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .tracing.cookie = site->cookie);
	return bpf_link_create(program, 0, site->is_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
			       &options);
}

int link_tracepoint(int program, const char *name)
{
	return bpf_raw_tracepoint_open(name, program);
}
