#include "runtime/run/semaphores.h"

#include "common/base/table.h"
#include "common/kernel/process_maps.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
	SYSCALL_STOP = SIGTRAP | 0x80
};

struct following {
	const struct module *module;
	struct arena *arena;
	int pid;
	struct table raised; /* by the place of the breakpoint: the kernel counts each once */
	uint64_t loader;     /* its inode; 0 before the exec */
};

bool semaphores_seize(const struct module *module, int pid)
{
	VECTOR_EACH (site, module->attachments)
		if (site->semaphore && site->mode == SEMAPHORE_MAPPED_TWICE)
			return ptrace(PTRACE_SEIZE, pid, 0,
				      PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD) == 0;
	return false;
}

/* Returns 0 until both segments are mapped. */
static uint64_t find_semaphore(struct mapping_list mappings, uint64_t inode, uint64_t offset)
{
	uint64_t address = 0;
	size_t count = 0;
	VECTOR_EACH (mapping, mappings) {
		if (mapping->inode != inode || !mapping->is_writable ||
		    offset - mapping->offset >= mapping->end - mapping->start)
			continue;
		address = mapping->start + offset - mapping->offset;
		count++;
	}
	return count > 1 ? address : 0;
}

/* Returns whether any are left. */
static bool raise_mapped(struct following *following, struct mapping_list mappings)
{
	bool has_more = false;
	VECTOR_EACH (site, following->module->attachments) {
		struct stat status;
		if (!site->semaphore || site->mode != SEMAPHORE_MAPPED_TWICE ||
		    stat(site->path, &status) != 0)
			continue;
		const uint64_t key[] = { status.st_ino, site->offset };
		void **is_raised =
			table_insert(following->arena, &following->raised, key, sizeof(key));
		uint64_t address =
			*is_raised ? 0 : find_semaphore(mappings, status.st_ino, site->semaphore);
		uint64_t word = address & -sizeof(long);
		if (address) {
			long value = ptrace(PTRACE_PEEKDATA, following->pid, word, 0);
			ptrace(PTRACE_POKEDATA, following->pid, word,
			       value + (1L << 8 * (address - word)));
			*is_raised = following;
		}
		has_more |= !*is_raised;
	}
	return has_more;
}

/* Returns whether to go on.  A program without a loader has all its files at once. */
static bool look_at_stop(struct following *following)
{
	struct __ptrace_syscall_info stop = { 0 };
	struct stat program;
	ptrace(PTRACE_GET_SYSCALL_INFO, following->pid, sizeof(stop), &stop);
	struct mapping_list mappings = read_mappings(following->arena, following->pid);
	uint64_t running = 0;
	VECTOR_EACH (mapping, mappings)
		if (stop.instruction_pointer - mapping->start < mapping->end - mapping->start)
			running = mapping->inode;
	if (!following->loader)
		following->loader = running;
	return raise_mapped(following, mappings) && running && running == following->loader &&
	       stat(arena_printf(following->arena, "/proc/%d/exe", following->pid), &program) ==
		       0 &&
	       program.st_ino != running;
}

void semaphores_raise(const struct module *module, int pid)
{
	struct following following = { .module = module, .arena = arena_create(), .pid = pid };
	for (;;) {
		siginfo_t news;
		int result = waitid(P_PID, pid, &news, WEXITED | WSTOPPED | WNOWAIT);
		if (result != 0 && errno == EINTR)
			continue;
		if (result != 0 || news.si_code != CLD_TRAPPED)
			break;
		bool is_ours =
			news.si_status == SYSCALL_STOP || news.si_status >> 8 == PTRACE_EVENT_EXEC;
		if (is_ours && !look_at_stop(&following)) {
			ptrace(PTRACE_DETACH, pid, 0, 0);
			break;
		}
		ptrace(following.loader ? PTRACE_SYSCALL : PTRACE_CONT, pid, 0,
		       is_ours || news.si_status >> 8 ? 0 : news.si_status);
	}
	arena_destroy(following.arena);
}
