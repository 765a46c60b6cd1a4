/* limit OBJECT HANDLER PROGRAM ARGUMENT...: a hand-written libbpf tracer, which shows how much of
 * each cost is the kernel's.  It traces the program with those handlers of limit_kernel.c whose
 * names start with HANDLER, and prints their lines or the number of events. */
#include "bench/limit.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	RING_PAGES = 1024,
	RING_WATERMARK = 512 << 10,
};

/* Returns the child, which runs COMMAND once *GATE is written to. */
static pid_t hold(char **command, int *gate)
{
	int ends[2];
	pid_t child = pipe(ends) == 0 ? fork() : -1;
	if (child < 0)
		err(1, "fork");
	if (child == 0) {
		char byte;
		close(ends[1]);
		if (read(ends[0], &byte, 1) == 1)
			execv(command[0], command);
		_exit(127);
	}
	*gate = ends[1];
	return child;
}

static struct bpf_object *load(const char *path, const char *handler, __u32 target)
{
	struct bpf_object *object = bpf_object__open(path);
	if (!object)
		err(1, "%s", path);
	struct bpf_program *program;
	bpf_object__for_each_program(program, object) bpf_program__set_autoload(
		program, strncmp(bpf_program__name(program), handler, strlen(handler)) == 0);
	size_t size;
	memcpy((void *)bpf_map__initial_value(bpf_object__find_map_by_name(object, ".rodata"),
					      &size),
	       &target, sizeof(target));
	if (bpf_object__load(object) != 0)
		err(1, "load");
	return object;
}

static void attach(struct bpf_object *object, const char *path, pid_t target)
{
	struct bpf_program *program;
	bpf_object__for_each_program(program, object)
	{
		if (!bpf_program__autoload(program))
			continue;
		LIBBPF_OPTS(bpf_uprobe_opts, options, .func_name = "work",
			    .retprobe =
				    strcmp(bpf_program__section_name(program), "uretprobe") == 0);
		if (!(bpf_program__type(program) == BPF_PROG_TYPE_KPROBE
			      ? bpf_program__attach_uprobe_opts(program, target, path, 0, &options)
			      : bpf_program__attach(program)))
			err(1, "attach");
	}
}

static enum bpf_perf_event_ret print_line(void *data, int cpu, struct perf_event_header *header)
{
	(void)data, (void)cpu;
	struct line line;
	if (header->type == PERF_RECORD_SAMPLE) {
		memcpy(&line, (char *)(header + 1) + sizeof(__u32), sizeof(line));
		printf("%llu %llu\n", line.tid, line.cpu);
	}
	return LIBBPF_PERF_EVENT_CONT;
}

static struct perf_buffer *open_rings(struct bpf_object *object)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_type = PERF_SAMPLE_RAW,
		.sample_period = 1,
		.watermark = 1,
		.wakeup_watermark = RING_WATERMARK,
	};
	struct perf_buffer *rings =
		perf_buffer__new_raw(bpf_object__find_map_fd_by_name(object, "lines"), RING_PAGES,
				     &event, print_line, NULL, NULL);
	if (!rings)
		err(1, "rings");
	return rings;
}

static void print_until_exit(struct perf_buffer *rings, pid_t child)
{
	struct pollfd watches[] = { { pidfd_open(child, 0), POLLIN, 0 },
				    { perf_buffer__epoll_fd(rings), POLLIN, 0 } };
	while (!watches[0].revents && poll(watches, 2, 100) >= 0)
		perf_buffer__consume(rings);
}

/* The first word of each value is a count. */
static __u64 add_up(struct bpf_object *object, const char *name)
{
	const struct bpf_map *map = bpf_object__find_map_by_name(object, name);
	size_t cpus = (size_t)libbpf_num_possible_cpus(), words = bpf_map__value_size(map) / 8;
	__u64 *values = calloc(cpus * words, sizeof(*values)), sum = 0;
	struct thread_key key;
	for (void *last = NULL; bpf_map_get_next_key(bpf_map__fd(map), last, &key) == 0;
	     last = &key) {
		bpf_map_lookup_elem(bpf_map__fd(map), &key, values);
		for (size_t cpu = 0; cpu < cpus; cpu++)
			sum += values[cpu * words];
	}
	free(values);
	return sum;
}

int main(int count, char **arguments)
{
	if (count < 4)
		return 2;
	const char *handler = arguments[2];
	int gate, status;
	pid_t child = hold(arguments + 3, &gate);
	struct bpf_object *object = load(arguments[1], handler, (__u32)child);
	bool prints = strcmp(handler, "print") == 0 || strcmp(handler, "once") == 0;
	struct perf_buffer *rings = prints ? open_rings(object) : NULL;
	attach(object, arguments[3], child);
	if (write(gate, "", 1) != 1)
		err(1, "start");
	if (rings)
		print_until_exit(rings, child);
	waitpid(child, &status, 0);
	if (!rings)
		printf("%llu\n", add_up(object, "total") + add_up(object, "histograms") +
					 add_up(object, "by_stack"));
	return status != 0;
}
