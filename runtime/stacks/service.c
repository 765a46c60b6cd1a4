/* Starting and stopping: the kernel's settings, the first tables, and the thread. */
#include "common/module/host_calls.h"
#include "runtime/stacks/state.h"
#include "runtime/unwind/kernel_layout.h"

#include <bpf/bpf.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	IDLE_MILLISECONDS = 500,
	PAGE_BYTES = 4096,
};

#define AS_STACK_ROUTINE(name, signature, longest, flags) STACK_ROUTINE_##name,
enum stack_routine {
	STACK_ROUTINES(AS_STACK_ROUTINE)
};

void references_lock(struct references *references)
{
	__atomic_add_fetch(&references->waiting, 1, __ATOMIC_RELAXED);
	pthread_mutex_lock(&references->lock);
	__atomic_sub_fetch(&references->waiting, 1, __ATOMIC_RELAXED);
}

void references_unlock(struct references *references)
{
	struct string_list warnings = references->binaries.warnings;
	references->binaries.warnings = (struct string_list){ 0 };
	pthread_mutex_unlock(&references->lock);
	VECTOR_EACH (warning, warnings)
		references->host.warn(references->host.data, *warning);
}

static void *serve(void *data)
{
	struct references *references = data;
	struct pollfd watches[] = {
		{ .fd = references->stop_descriptor, .events = POLLIN },
		{ .fd = stack_store_descriptor(&references->store), .events = POLLIN },
		{ .fd = address_spaces_descriptor(references->spaces), .events = POLLIN },
	};
	while (!watches[0].revents) {
		struct epoll_event events[16];
		if (watches[2].revents)
			epoll_wait(watches[2].fd, events, ARRAY_LENGTH(events), 0);
		pthread_mutex_lock(&references->lock);
		bool has_more = stack_store_receive(&references->store);
		address_spaces_receive(references->spaces);
		pthread_mutex_unlock(&references->lock);
		if (__atomic_load_n(&references->waiting, __ATOMIC_RELAXED))
			usleep(100);
		poll(watches, ARRAY_LENGTH(watches), has_more ? 0 : IDLE_MILLISECONDS);
	}
	return NULL;
}

/* Without it, the kernel is answered only when something is named. */
static void start_thread(struct references *references)
{
	sigset_t blocked, earlier;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
	references->stop_descriptor = eventfd(0, EFD_CLOEXEC);
	if (references->stop_descriptor >= 0 &&
	    pthread_create(&references->thread, NULL, serve, references)) {
		close(references->stop_descriptor);
		references->stop_descriptor = -1;
	}
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

/* The owner of a binary can shorten it while we have it mapped.  The rest then reads as zeros. */
static void fill_lost_page(int number, siginfo_t *fault, MAYBE_UNUSED void *context)
{
	char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % PAGE_BYTES;
	if (fault->si_code != BUS_ADRERR ||
	    mmap(page, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
		    MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static bool interpreter_calls(const struct module *module, enum stack_routine routine)
{
	int32_t number = HOST_ROUTINE_BASE + ROUTINE_NUMBER(ROUTINE_FAMILY_STACK, routine);
	VECTOR_EACH (program, module->programs)
		VECTOR_EACH (instruction, program->code)
			if (instruction->code == (BPF_JMP | BPF_CALL) &&
			    instruction->imm == number && program->type == BPF_PROG_TYPE_UNSPEC)
				return true;
	return false;
}

static bool walks_from_tracepoint(const struct module *module)
{
	VECTOR_EACH (program, module->programs)
		VECTOR_EACH (function, program->functions)
			if (program->type == BPF_PROG_TYPE_RAW_TRACEPOINT &&
			    strcmp(function->name, "routine_store_kernel_stack") == 0)
				return true;
	return false;
}

static int map_named(const struct references *references, const char *name)
{
	return references->host.map_descriptor(references->host.data, name);
}

static void publish_state(struct references *references, const struct module *module)
{
	struct stack_state state = { 0 };
	const char *missing =
		references->binaries.files_map >= 0 ? kernel_layout_read(&state) : NULL;
	if (missing)
		VECTOR_PUSH(references->arena, references->binaries.warnings,
			    arena_printf(references->arena,
					 "user stacks and symbols are empty: this kernel has no %s",
					 missing));
	struct stat namespace;
	if (stat("/proc/self/ns/pid", &namespace) == 0) {
		state.namespace_device = namespace.st_dev;
		state.namespace_inode = namespace.st_ino;
	}
	if (walks_from_tracepoint(module))
		kernel_names_find_tracer(&references->names, &state);
	struct binary *vdso = binaries_numbered(&references->binaries, FILE_VDSO);
	binaries_prepare(&references->binaries, vdso);
	state.vdso_levels = vdso->levels;
	bpf_map_update_elem(map_named(references, "stack_state"), &(uint32_t){ 0 }, &state,
			    BPF_ANY);
}

/* Stacks are whole without this, but cost more until their files are known; and ustack() needs it.
 */
static void preload_likely_files(struct references *references, const struct module *module)
{
	Dl_info c_library;
	if (dladdr(gnu_get_libc_version(), &c_library))
		binaries_preload(&references->binaries, c_library.dli_fname);
	if (references->host.target_program)
		binaries_preload(&references->binaries, references->host.target_program);
	const char *last = "";
	VECTOR_EACH (attachment, module->attachments)
		if (attachment_is(attachment->kind, TRAIT_IN_USER_FILE) &&
		    strcmp(attachment->path, last) != 0) {
			last = attachment->path;
			binaries_preload(&references->binaries, last);
		}
}

static void follow_processes(struct references *references, const struct module *module)
{
	const struct references_host *host = &references->host;
	bool unwinds = references->binaries.blocks_map >= 0;
	bool names_numbers = interpreter_calls(module, STACK_ROUTINE_user_frame) ||
			     interpreter_calls(module, STACK_ROUTINE_user_stack_of_text) ||
			     (references->binaries.files_map >= 0 && !unwinds);
	if (names_numbers && host->target_is_held && !host->every_process)
		address_spaces_follow(references->spaces, host->target_pid, unwinds);
	else if (names_numbers && (host->target_pid || host->every_process))
		address_spaces_follow(references->spaces, -1, false);
	if ((names_numbers || unwinds) && host->target_pid && !host->target_is_held)
		address_spaces_read(references->spaces, host->target_pid, unwinds);
	if (unwinds)
		preload_likely_files(references, module);
}

struct references *references_open(const struct module *module, const struct references_host *host)
{
	struct arena *arena = arena_create();
	struct references *references = ARENA_NEW(arena, struct references);
	*references = (struct references){ .arena = arena,
					   .host = *host,
					   .string_size = module->limits.string_size,
					   .stop_descriptor = -1,
					   .lock = PTHREAD_MUTEX_INITIALIZER };
	struct binaries *binaries = &references->binaries;
	binaries_start(binaries, arena, map_named(references, "stack_files"),
		       map_named(references, "unwind_blocks"));
	references->perf_maps = (struct perf_maps){ .arena = arena, .roots = &binaries->roots };
	references->spaces = address_spaces_create(arena, binaries);
	references->names = (struct names){ .arena = arena,
					    .binaries = binaries,
					    .spaces = references->spaces,
					    .perf_maps = &references->perf_maps };
	references->store = (struct stack_store){ .arena = arena,
						  .control = host->control,
						  .binaries = binaries,
						  .perf_maps = &references->perf_maps };
	stack_store_start(&references->store, map_named(references, "stack_ring"),
			  map_named(references, "stack_overflow"),
			  map_named(references, "stack_traces"));
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = fill_lost_page, .sa_flags = SA_SIGINFO },
		  &references->earlier_bus_action);

	if (map_named(references, "stack_state") >= 0)
		publish_state(references, module);
	follow_processes(references, module);
	if (stack_store_descriptor(&references->store) >= 0 ||
	    address_spaces_descriptor(references->spaces) >= 0)
		start_thread(references);
	return references;
}

static void check_file_count(struct references *references)
{
	struct stack_state state;
	if (references->binaries.files_map >= 0 &&
	    bpf_map_lookup_elem(map_named(references, "stack_state"), &(uint32_t){ 0 }, &state) ==
		    0 &&
	    state.noticed_files > STACK_MOST_FILES - FIRST_NOTICED_FILE)
		VECTOR_PUSH(references->arena, references->binaries.warnings,
			    "stacks passed through too many files: the later ones have no names or "
			    "callers");
}

void references_close(struct references *references)
{
	if (references->stop_descriptor >= 0) {
		eventfd_write(references->stop_descriptor, 1);
		pthread_join(references->thread, NULL);
		close(references->stop_descriptor);
	}
	references_lock(references);
	stack_store_finish(&references->store);
	check_file_count(references);
	references_unlock(references);
	sigaction(SIGBUS, &references->earlier_bus_action, NULL);
	arena_destroy(references->arena);
}
