/* The kernel has always kept these counts, but tells them only since Linux 6.7.  Before that, they
 * are read from its memory, along the pointers from our own descriptors. */
#include "runtime/attach/missed_hits.h"

#include "common/kernel/kernel_members.h"

#include <bpf/bpf.h>
#include <string.h>

#define MEMBERS(X)                                                \
	X(TOLD_MISSED, bpf_link_info, "kprobe_multi.missed")      \
	X(TASK_FILES, task_struct, "files")                       \
	X(FILES_TABLE, files_struct, "fdt")                       \
	X(TABLE_FILES, fdtable, "fd")                             \
	X(FILE_OBJECT, file, "private_data")                      \
	X(MULTI_LINK_MISSED, bpf_kprobe_multi_link, "fp.nmissed") \
	X(LINK_EVENT_FILE, bpf_perf_link, "perf_file")            \
	X(EVENT_CALL, perf_event, "tp_event")                     \
	X(GROUP_CALL, trace_probe_event, "call")                  \
	X(GROUP_FIRST_PROBE, trace_probe_event, "probes.next")    \
	X(PROBE_IN_GROUP, trace_kprobe, "tp.list")                \
	X(PROBE_MISSED_ENTRIES, trace_kprobe, "rp.kp.nmissed")    \
	X(PROBE_MISSED_RETURNS, trace_kprobe, "rp.nmissed")

#define AS_TAG(tag, type, paths) tag,
#define AS_MEMBER(tag, type, paths) { #type, paths },
enum member {
	MEMBERS(AS_TAG) MEMBER_COUNT
};

/* struct bpf_link_info as of 6.7, which added the counts of missed hits. */
struct link_information {
	uint32_t type, id, program_id;
	union {
		struct {
			uint64_t addresses;
			uint32_t count, flags;
			uint64_t missed;
		} kprobe_multi;
		struct {
			uint32_t type;
			uint64_t name;
			uint32_t name_length, offset;
			uint64_t address, missed;
		} perf_event;
	};
};

struct reader {
	struct agent *agent;
	uint32_t offsets[MEMBER_COUNT];
	uint64_t files; /* the address of our array of open files */
};

/* Each step gives 0 if it fails, and so do all that follow. */
static uint64_t read_word(const struct reader *reader, uint64_t base, uint64_t offset)
{
	uint64_t word;
	bool is_read = base && offset != NO_MEMBER &&
		       agent_read_kernel(reader->agent, &word, base + offset, sizeof(word)) ==
			       sizeof(word);
	return is_read ? word : 0;
}

static uint64_t read_member(const struct reader *reader, uint64_t object, enum member member)
{
	return read_word(reader, object, reader->offsets[member]);
}

static uint64_t container(const struct reader *reader, uint64_t inner, enum member member)
{
	return inner && reader->offsets[member] != NO_MEMBER ? inner - reader->offsets[member] : 0;
}

/* Leaves `files` 0 if the kernel tells the counts. */
static void start_reader(struct reader *reader)
{
	static const struct member_path members[] = { MEMBERS(AS_MEMBER) };
	uint64_t task;
	if (!find_kernel_members(members, MEMBER_COUNT, reader->offsets) ||
	    reader->offsets[TOLD_MISSED] != NO_MEMBER ||
	    !agent_call(reader->agent, BPF_FUNC_get_current_task, &task))
		return;
	uint64_t table = read_member(reader, read_member(reader, task, TASK_FILES), FILES_TABLE);
	reader->files = read_member(reader, table, TABLE_FILES);
}

static uint64_t read_missed(const struct reader *reader, int descriptor, bool is_multi)
{
	uint64_t file = read_word(reader, reader->files, sizeof(uint64_t) * (unsigned)descriptor);
	uint64_t link = read_member(reader, file, FILE_OBJECT);
	if (is_multi)
		return read_member(reader, link, MULTI_LINK_MISSED);
	uint64_t event =
		read_member(reader, read_member(reader, link, LINK_EVENT_FILE), FILE_OBJECT);
	uint64_t group = container(reader, read_member(reader, event, EVENT_CALL), GROUP_CALL);
	uint64_t probe =
		container(reader, read_member(reader, group, GROUP_FIRST_PROBE), PROBE_IN_GROUP);
	return read_member(reader, probe, PROBE_MISSED_ENTRIES) +
	       (uint32_t)read_member(reader, probe, PROBE_MISSED_RETURNS);
}

uint64_t count_missed_hits(struct agent *agent, const struct number_list *links)
{
	struct reader reader = { .agent = agent };
	if (links->count)
		start_reader(&reader);
	uint64_t missed = 0;
	VECTOR_EACH (link, *links) {
		struct link_information information;
		memset(&information, 0, sizeof(information));
		uint32_t size = sizeof(information);
		if (bpf_obj_get_info_by_fd(*link, &information, &size) < 0)
			continue;
		bool is_multi = information.type == BPF_LINK_TYPE_KPROBE_MULTI;
		missed += reader.files ? read_missed(&reader, *link, is_multi)
			  : is_multi   ? information.kprobe_multi.missed
				       : information.perf_event.missed;
	}
	return missed;
}
