/* Starting and stopping: the kernel's settings, the first tables, and the thread. */
#include "common/kernel/kernel_members.h"
#include "common/module/host_calls.h"
#include "common/routines/stacks/name_table.h"
#include "runtime/kernel/elements.h"
#include "runtime/stacks/state.h"
#include "runtime/system/machine.h"
#include "runtime/system/threads.h"
#include "runtime/unwind/kernel_layout.h"

#include <bpf/bpf.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	IDLE_MILLISECONDS = 500,
	PAGE_BYTES = 4096,
	FILE_NUMBERS_SIZE = STACK_MOST_FILES * sizeof(uint32_t),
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
	struct buffer warnings = references->binaries.warnings;
	references->binaries.warnings = (struct buffer){ 0 };
	pthread_mutex_unlock(&references->lock);
	for (size_t done = 0; done < warnings.length; done += strlen(warnings.bytes + done) + 1)
		references->host.warn(references->host.data, warnings.bytes + done);
	buffer_release(&warnings);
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
static void start_serving(struct references *references)
{
	references->stop_descriptor = eventfd(0, EFD_CLOEXEC);
	if (references->stop_descriptor >= 0 &&
	    !start_thread(&references->thread, serve, references)) {
		close(references->stop_descriptor);
		references->stop_descriptor = -1;
	}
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

int references_map(const struct references *references, const char *name)
{
	return references->host.map_descriptor(references->host.data, name);
}

static void publish_state(struct references *references, const struct module *module)
{
	struct stack_state state = { 0 };
	const char *missing =
		references->binaries.files_map >= 0 ? kernel_layout_read(&state) : NULL;
	if (missing)
		binaries_warn(&references->binaries, NULL,
			      "user stacks and symbols are empty: this kernel has no %s", missing);
	uint32_t flags_offset = 0;
	if (references_map(references, "late_requests") >= 0)
		find_kernel_members(&(struct member_path){ "vm_area_struct", "vm_flags" }, 1,
				    &flags_offset);
	state.area_flags_offset = flags_offset;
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
	map_update(references_map(references, "stack_state"), &(uint32_t){ 0 }, &state);
}

static void publish_formats(const struct references *references)
{
	int map = references_map(references, "symbol_formats");
	if (map >= 0 &&
	    map_update(map, &(uint32_t){ 0 }, &(struct symbol_formats){ "%pS", "%pB" }) == 0)
		bpf_map_freeze(map);
}

/* Returns NULL if the module has no such map. */
static void *map_value(struct references *references, const char *name, size_t size)
{
	int map = references_map(references, name);
	void *value =
		map < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	return value == MAP_FAILED ? NULL : unmap_with_arena(references->arena, value, size);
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
	bool unwinds = references->binaries.blocks_map >= 0 && references->binaries.files_map >= 0;
	bool names_numbers = interpreter_calls(module, STACK_ROUTINE_user_frame) ||
			     interpreter_calls(module, STACK_ROUTINE_user_stack_of_text) ||
			     (references->binaries.files_map >= 0 && !unwinds) ||
			     module->name_tables;
	/* The frames of a language cannot be found afterwards, behind a file that had no table yet.
	 */
	if (names_numbers && (host->every_process || (host->target_pid && !host->target_is_held)))
		address_spaces_follow(references->spaces, EVERY_PROCESS,
				      unwinds ? host->target_pid : 0);
	else if ((names_numbers || unwinds) && host->target_is_held)
		address_spaces_follow(references->spaces, host->target_pid,
				      unwinds ? EVERY_PROCESS : 0);
	if ((names_numbers || unwinds) && host->target_pid && !host->target_is_held)
		address_spaces_read(references->spaces, host->target_pid, unwinds);
	if (unwinds)
		preload_likely_files(references, module);
}

/* The walk of another task keeps its tables in the kernel too, even if no handler there reads them.
 */
static int table_map(struct references *references, const char *name, uint32_t value_size,
		     uint32_t count)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_NO_PREALLOC);
	int map = references_map(references, name);
	if (map < 0 && interpreter_calls(references->module, STACK_ROUTINE_user_stack_of_task))
		map = close_with_arena(references->arena,
				       bpf_map_create(BPF_MAP_TYPE_HASH, name, sizeof(uint64_t),
						      value_size, count, &options));
	return map < 0 ? -1 : map;
}

struct references *references_open(const struct module *module, const struct references_host *host)
{
	struct arena *arena = arena_create();
	struct references *references = ARENA_NEW(arena, struct references);
	*references = (struct references){ .arena = arena,
					   .host = *host,
					   .module = module,
					   .stop_descriptor = -1,
					   .lock = PTHREAD_MUTEX_INITIALIZER };
	struct binaries *binaries = &references->binaries;
	*binaries = (struct binaries){
		.arena = arena,
		.files_map = table_map(references, "stack_files", sizeof(struct file_entry),
				       STACK_MOST_FILES),
		.blocks_map = table_map(references, "unwind_blocks", UNWIND_BLOCK_SIZE,
					UNWIND_MOST_BLOCKS),
		.state_map = references_map(references, "stack_state"),
		.file_numbers = map_value(references, "file_numbers", FILE_NUMBERS_SIZE),
		.name_tables = module->name_tables,
	};
	binaries_start(binaries);
	perf_maps_start(&references->perf_maps, &binaries->roots);
	references->spaces = address_spaces_create(arena, binaries);
	references->names = (struct names){ .arena = arena,
					    .binaries = binaries,
					    .spaces = references->spaces,
					    .perf_maps = &references->perf_maps,
					    .find_text = stack_store_find_name,
					    .data = &references->store };
	references->store =
		(struct stack_store){ .control = host->control,
				      .binaries = binaries,
				      .perf_maps = &references->perf_maps,
				      .shelf = map_value(references, "shelf", SHELF_SIZE) };
	stack_store_start(&references->store, references_map(references, "stack_ring"),
			  references_map(references, "stack_overflow"),
			  references_map(references, "stack_traces"));
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = fill_lost_page, .sa_flags = SA_SIGINFO },
		  &references->earlier_bus_action);

	if (references_map(references, "stack_state") >= 0)
		publish_state(references, module);
	publish_formats(references);
	follow_processes(references, module);
	if (stack_store_descriptor(&references->store) >= 0 ||
	    address_spaces_descriptor(references->spaces) >= 0)
		start_serving(references);
	references->kept_size = binaries->size;
	return references;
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
	references_unlock(references);
	perf_maps_finish(&references->perf_maps);
	binaries_finish(&references->binaries);
	free(references->styling);
	sigaction(SIGBUS, &references->earlier_bus_action, NULL);
	arena_destroy(references->arena);
}
