/* The kernel reports mappings, forks and execs to a perf event that counts nothing. */
#include "runtime/symbols/address_spaces.h"
#include "common/kernel/process_maps.h"

#include <bpf/libbpf.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	HISTORY_SIZE = 1 << 18, /* older changes are forgotten */
	PROCESS_CHAINS = 1 << 12,
	MOST_ANCESTORS = 64,
	RING_SIZE = 128 << 10,
	RING_HEADER_SIZE = 4096,
	LONGEST_RECORD = PATH_MAX + 256,
};

struct change {
	enum {
		CHANGE_MAPPED,
		CHANGE_FORKED,
		CHANGE_EXECUTED
	} kind;
	int process, parent;
	uint16_t file;
	uint32_t file_uses; /* see `uses_of_numbers` */
	uint64_t time;
	uint64_t start, end; /* of all that was loaded from the file, data too */
	uint64_t bias;       /* an address minus what it was linked as */
	uint64_t earlier;    /* the serial number of the previous change in its chain */
};

struct event_ring {
	int descriptor;
	struct perf_event_mmap_page *header;
};

struct address_spaces {
	struct arena *arena;
	struct binaries *binaries;
	struct change *history; /* by serial number, which starts at 1 */
	uint64_t last_serial, chains[PROCESS_CHAINS];
	uint32_t *uses_of_numbers; /* how many files have had each and lost it */
	struct table processes_read;
	VECTOR(struct event_ring) rings;
	int epoll;
	int prepared;
};

static void release(void *object)
{
	struct address_spaces *spaces = object;
	VECTOR_EACH (ring, spaces->rings) {
		munmap(ring->header, RING_HEADER_SIZE + RING_SIZE);
		close(ring->descriptor);
	}
	if (spaces->epoll >= 0)
		close(spaces->epoll);
	free(spaces->history);
	free(spaces->uses_of_numbers);
}

struct address_spaces *address_spaces_create(struct arena *arena, struct binaries *binaries)
{
	struct address_spaces *spaces = ARENA_NEW(arena, struct address_spaces);
	spaces->arena = arena;
	spaces->binaries = binaries;
	spaces->epoll = -1;
	spaces->uses_of_numbers = memory_array(LAST_FILE + 1, sizeof(uint32_t));
	arena_defer(arena, release, spaces);
	return spaces;
}

static void record(struct address_spaces *spaces, struct change change)
{
	if (!spaces->history)
		spaces->history = memory_array(HISTORY_SIZE, sizeof(change));
	uint64_t *chain = &spaces->chains[(unsigned)change.process % PROCESS_CHAINS];
	change.earlier = *chain;
	change.file_uses = spaces->uses_of_numbers[change.file];
	*chain = ++spaces->last_serial;
	spaces->history[*chain % HISTORY_SIZE] = change;
}

static const struct change *change_numbered(const struct address_spaces *spaces, uint64_t serial)
{
	bool is_kept = serial && spaces->last_serial - serial < HISTORY_SIZE;
	return is_kept ? &spaces->history[serial % HISTORY_SIZE] : NULL;
}

/* Widens CHANGE, a mapping of code from OFFSET, to the whole of FILE. */
static bool cover_file(struct change *change, const struct elf_file *file, uint64_t offset)
{
	uint64_t lowest = UINT64_MAX, highest = 0, size = change->end - change->start;
	const GElf_Phdr *code = NULL;
	VECTOR_EACH (segment, file->segments) {
		if (segment->p_type != PT_LOAD)
			continue;
		if (!code && segment->p_flags & PF_X && segment->p_offset < offset + size &&
		    offset < segment->p_offset + segment->p_filesz)
			code = segment;
		lowest = MIN(segment->p_vaddr, lowest);
		highest = segment->p_vaddr + segment->p_memsz;
	}
	if (!code)
		return false;
	change->bias = change->start - offset + code->p_offset - code->p_vaddr;
	change->start = change->bias + lowest;
	change->end = change->bias + highest;
	return true;
}

static void record_code(struct address_spaces *spaces, const struct mapped_file *mapped,
			uint64_t offset, uint64_t time, bool prepares)
{
	struct change change = { .kind = CHANGE_MAPPED,
				 .process = mapped->process,
				 .time = time,
				 .start = mapped->start,
				 .end = mapped->end,
				 .file = FILE_ANONYMOUS };
	struct binary *binary = NULL;
	if (strcmp(mapped->path, "[vdso]") == 0)
		binary = binaries_numbered(spaces->binaries, FILE_VDSO);
	else if (mapped->identity.inode)
		binary = binaries_open_mapped(spaces->binaries, mapped);
	if (binary && binary->elf && cover_file(&change, binary->elf, offset))
		change.file = binary->number;
	record(spaces, change);
	if (binary && prepares)
		binaries_prepare(spaces->binaries, binary);
}

void address_spaces_read(struct address_spaces *spaces, int process, bool prepares)
{
	*table_insert(spaces->arena, &spaces->processes_read, &process, sizeof(process)) = spaces;
	struct arena *arena = arena_create();
	struct mapping_list mappings = read_mappings(arena, process);
	VECTOR_EACH (mapping, mappings)
		if (mapping->is_code)
			record_code(spaces,
				    &(struct mapped_file){ .process = process,
							   .start = mapping->start,
							   .end = mapping->end,
							   .path = mapping->path,
							   .identity.inode = mapping->inode },
				    mapping->offset, 0, prepares);
	arena_destroy(arena);
}

/* Every record ends with its time. */
union event_record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t process, thread;
		uint64_t address, size, offset, device, inode, generation;
		uint32_t protection, flags;
		char path[];
	} mapping;
	struct {
		struct perf_event_header header;
		uint32_t process, parent;
	} task;
	char bytes[LONGEST_RECORD];
};

static void take_record(struct address_spaces *spaces, const union event_record *event)
{
	struct change change = { .process = (int)event->task.process };
	memcpy(&change.time, event->bytes + event->header.size - sizeof(change.time),
	       sizeof(change.time));
	if (event->header.type == PERF_RECORD_MMAP2) {
		struct mapped_file mapped = { .process = change.process,
					      .start = event->mapping.address,
					      .end = event->mapping.address + event->mapping.size,
					      .path = event->mapping.path,
					      .identity.inode = event->mapping.inode };
		record_code(spaces, &mapped, event->mapping.offset, change.time,
			    spaces->prepared == EVERY_PROCESS ||
				    spaces->prepared == change.process);
	} else if (event->header.type == PERF_RECORD_FORK &&
		   event->task.process != event->task.parent) {
		change.kind = CHANGE_FORKED;
		change.parent = (int)event->task.parent;
		record(spaces, change);
	} else if (event->header.type == PERF_RECORD_COMM &&
		   event->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		change.kind = CHANGE_EXECUTED;
		record(spaces, change);
	}
}

static void copy_from_ring(const struct event_ring *ring, void *into, uint64_t position,
			   size_t size)
{
	const char *data = (const char *)ring->header + RING_HEADER_SIZE;
	size_t start = position % RING_SIZE,
	       first = size < RING_SIZE - start ? size : RING_SIZE - start;
	memcpy(into, data + start, first);
	memcpy((char *)into + first, data, size - first);
}

void address_spaces_receive(struct address_spaces *spaces)
{
	VECTOR_EACH (ring, spaces->rings) {
		uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
		for (uint64_t tail = ring->header->data_tail; tail < head;) {
			union event_record event;
			copy_from_ring(ring, &event, tail, sizeof(event.header));
			size_t size = event.header.size;
			if (size <= sizeof(event))
				copy_from_ring(ring, &event, tail, size);
			tail += size;
			__atomic_store_n(&ring->header->data_tail, tail, __ATOMIC_RELEASE);
			if (size <= sizeof(event))
				take_record(spaces, &event);
		}
	}
}

static void follow_on_cpu(struct address_spaces *spaces, int child, int cpu)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.inherit = child > 0,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	struct event_ring ring = { .descriptor = syscall(SYS_perf_event_open, &attributes, child,
							 cpu, -1, PERF_FLAG_FD_CLOEXEC) };
	if (ring.descriptor < 0)
		return;
	ring.header = mmap(NULL, RING_HEADER_SIZE + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			   ring.descriptor, 0);
	if (ring.header == MAP_FAILED) {
		close(ring.descriptor);
		return;
	}
	VECTOR_PUSH(spaces->arena, spaces->rings, ring);
	epoll_ctl(spaces->epoll, EPOLL_CTL_ADD, ring.descriptor,
		  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
}

void address_spaces_follow(struct address_spaces *spaces, int child, int prepared)
{
	spaces->prepared = prepared;
	spaces->epoll = epoll_create1(EPOLL_CLOEXEC);
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++)
		follow_on_cpu(spaces, child, cpu);
}

int address_spaces_descriptor(const struct address_spaces *spaces)
{
	return spaces->epoll;
}

static bool covers(const struct change *change, uint64_t address)
{
	return change->kind == CHANGE_MAPPED && address >= change->start && address < change->end;
}

/* The last change up to TIME that bears on ADDRESS.  The CPUs' reports come in any order. */
static const struct change *last_change(const struct address_spaces *spaces, int process,
					uint64_t time, uint64_t address)
{
	const struct change *last = NULL, *change;
	uint64_t serial = spaces->chains[(unsigned)process % PROCESS_CHAINS];
	for (; (change = change_numbered(spaces, serial)); serial = change->earlier) {
		bool bears = covers(change, address) || change->kind == CHANGE_FORKED ||
			     (change->kind == CHANGE_EXECUTED && time);
		if (change->process == process && bears && (!time || change->time <= time) &&
		    (!last || change->time > last->time))
			last = change;
	}
	return last;
}

static const struct change *find_in_process(struct address_spaces *spaces, int process,
					    uint64_t time, uint64_t address)
{
	for (int generation = 0; generation < MOST_ANCESTORS; generation++) {
		const struct change *change = last_change(spaces, process, time, address);
		if (!change && !table_find(&spaces->processes_read, &process, sizeof(process))) {
			address_spaces_read(spaces, process, false);
			change = last_change(spaces, process, time, address);
		}
		if (!change || change->kind != CHANGE_FORKED)
			return change && covers(change, address) ? change : NULL;
		process = change->parent;
		time = change->time;
	}
	return NULL;
}

static const struct change *find_anywhere(const struct address_spaces *spaces, uint64_t address)
{
	const struct change *change;
	for (uint64_t serial = spaces->last_serial; (change = change_numbered(spaces, serial));
	     serial--)
		if (covers(change, address))
			return change;
	return NULL;
}

void address_spaces_forget(struct address_spaces *spaces, uint16_t file)
{
	spaces->uses_of_numbers[file] += file >= FIRST_NOTICED_FILE;
}

bool address_spaces_find(struct address_spaces *spaces, int process, uint64_t time,
			 uint64_t address, struct stack_frame *frame)
{
	address_spaces_receive(spaces);
	const struct change *change = process ? find_in_process(spaces, process, time, address)
					      : find_anywhere(spaces, address);
	if (!change || change->file_uses != spaces->uses_of_numbers[change->file])
		return false;
	if (change->file == FILE_ANONYMOUS)
		*frame = (struct stack_frame){ address, change->process, FILE_ANONYMOUS,
					       PLACE_EXACT };
	else
		*frame = (struct stack_frame){ address, address - change->bias, change->file,
					       PLACE_LINKED };
	return true;
}
