#include "common/kernel/features.h"

#include "common/base/text.h"
#include "common/kernel/kernel_files.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static int mount_privately(const char *type, bool is_for_writing)
{
	int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);
	if (context < 0)
		return -1;
	int folder = -1;
	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		folder = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
				      is_for_writing ? 0 : MOUNT_ATTR_RDONLY);
	close(context);
	return folder;
}

int open_kernel_folder(const char *type, enum folder_use use)
{
	bool is_tracing = strcmp(type, "tracefs") == 0;
	int folder = open(is_tracing ? "/sys/kernel/tracing" : "/sys/kernel/debug",
			  O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (faccessat(folder, is_tracing ? "trace" : "sched", use == FOLDER_TO_WRITE ? W_OK : R_OK,
		      AT_EACCESS) == 0)
		return folder;
	if (folder >= 0)
		close(folder);
	return use == FOLDER_IF_MOUNTED ? -1 : mount_privately(type, use == FOLDER_TO_WRITE);
}

/* TEXT, which may be NULL, has the mode after the last MARK.  Returns it and what follows. */
static const char *mode_after(const char *text, const char *mark)
{
	const char *mode = NULL;
	while (text && (text = strstr(text, mark)))
		mode = text += strlen(mark);
	return mode;
}

static const char *find_mode(struct arena *arena)
{
	const char *mode = NULL;
	int folder = open_kernel_folder("debugfs", FOLDER_MAY_MOUNT);
	if (folder >= 0) {
		mode = mode_after(read_whole_file(arena, folder, "sched/preempt", NULL), "(");
		close(folder);
	}
	if (!mode)
		mode = mode_after(read_whole_file(arena, AT_FDCWD, "/proc/cmdline", NULL),
				  " preempt=");
	return mode ? mode : "";
}

static bool ask_about_preemption(void)
{
	struct utsname system;
	uname(&system);
	if (!strstr(system.version, "PREEMPT_DYNAMIC"))
		return strstr(system.version, "PREEMPT");
	struct arena *arena = arena_create();
	const char *mode = find_mode(arena);
	bool is_preemptible = !starts_with(mode, "none") && !starts_with(mode, "voluntary");
	arena_destroy(arena);
	return is_preemptible;
}

static bool preempts;

static void note_preemption(void)
{
	preempts = ask_about_preemption();
}

bool kernel_is_preemptible(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, note_preemption);
	return preempts;
}

/* The type of the guard that they take instead, which nothing else uses. */
bool tracepoints_allow_preemption(struct btf_file *types)
{
	return types && btf_file_find(types, BTF_KIND_TYPEDEF, "class_srcu_fast_notrace_t");
}

/* The kernel looks at the privilege before it finds that these arguments make no sense. */
bool perf_events_are_allowed(void)
{
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(event) };
	return syscall(SYS_perf_event_open, &event, -1, -1, -1, PERF_FLAG_PID_CGROUP) < 0 &&
	       errno == EINVAL;
}

/* That type of map is the latest of it. */
bool kernel_is_too_old(void)
{
	static bool has_passed;
	if (has_passed)
		return false;
	int ring = bpf_map_create(BPF_MAP_TYPE_USER_RINGBUF, NULL, 0, 0, (uint32_t)getpagesize(),
				  NULL);
	has_passed = ring >= 0;
	if (has_passed)
		close(ring);
	return ring == -EINVAL;
}
