/* system_list.h - routines about the machine and the run.  common/routines/routines.h explains the
 * columns. */
#ifndef BPFTAP_ROUTINES_SYSTEM_H
#define BPFTAP_ROUTINES_SYSTEM_H

#define READING (ROUTINE_PURE | ROUTINE_READS_MEMORY)
#define HOST_OUTPUT (ROUTINE_HOST_ONLY | ROUTINE_OUTPUT)

#define SYSTEM_ROUTINES(X)                                                                         \
	/* What was written to a procfs file, or typed for an input probe. */                      \
	X(event_text, "s:", LONGEST_UNBOUNDED, ROUTINE_PURE | ROUTINE_HOST_ONLY)                   \
	/* (text, append): sets or extends what a procfs read returns. */                          \
	X(reply, "v:sl", 0, ROUTINE_HOST_ONLY | ROUTINE_INSPECTS)                                  \
	/* (text): extends it by TEXT as the value of a Prometheus label. */                       \
	X(reply_label, "v:s", 0, ROUTINE_HOST_ONLY | ROUTINE_INSPECTS)                             \
	/* (dentry, mount, root dentry, root mount, dentry layout, mount layout): the path, or ""  \
	 * on a fault.  Without a mount it starts at the top of the file system. */                \
	X(dentry_path, "s:llllll", LONGEST_UNBOUNDED, READING)                                     \
	/* (separator, start, end, first, last): of the C strings in that user memory, the FIRST   \
	 * to the LAST, joined. */                                                                 \
	X(user_words, "s:sllll", LONGEST_UNBOUNDED, READING)                                       \
	/* (name, start, end): of those strings, what follows "NAME=" in the first that has it. */ \
	X(user_setting, "s:sll", LONGEST_UNBOUNDED, READING | ROUTINE_INSPECTS)                    \
	/* (address, size, longest result, is user memory): as a C literal, or "" on a fault. */   \
	X(quote_memory, "s:llll", LONGEST_UNBOUNDED, READING)                                      \
	/* (bytes, size, longest result): the same for bytes that are at hand. */                  \
	X(quote_bytes, "s:bll", LONGEST_UNBOUNDED, ROUTINE_PURE)                                   \
	/* (signal): sends it to the current thread; 0 or a negative errno. */                     \
	X(raise, "l:l", 0, ROUTINE_GURU | ROUTINE_READS_TASK)                                      \
	/* (time): keeps the CPU busy until CLOCK_MONOTONIC shows TIME, or for some 100 ms. */     \
	X(spin, "v:l", 0, ROUTINE_GURU)                                                            \
	/* (field): a number from /proc/self/stat, counted as in proc(5). */                       \
	X(own_status, "l:l", 0, ROUTINE_PURE | ROUTINE_HOST_ONLY)                                  \
	/* stap's effective user, and in the high half its effective group. */                     \
	X(own_effective_ids, "l:", 0, ROUTINE_PURE | ROUTINE_HOST_ONLY)                            \
	X(own_parent_name, "s:", 15, ROUTINE_PURE | ROUTINE_HOST_ONLY)                             \
	/* (process, index): its descendants in turn, from index 0, each with its parent in the    \
	 * high half; then 0.  stap is not among them. */                                          \
	X(descendant, "l:ll", 0, ROUTINE_HOST_ONLY)                                                \
	/* (0 to 2): a load average with 16 bits of fraction. */                                   \
	X(load_average, "l:l", 0, ROUTINE_PURE)                                                    \
	/* (text, level): adds a line to the kernel's log; 0 or a negative errno. */               \
	X(kernel_log, "l:sl", 0, ROUTINE_GURU | HOST_OUTPUT)                                       \
	/* (text): adds a line to ftrace's buffer, if tracefs is there. */                         \
	X(trace_marker, "v:s", 0, HOST_OUTPUT)                                                     \
	/* Whether the current task is in the cgroup of --cgroup, or in one below it. */           \
	X(in_chosen_cgroup, "l:", 0, ROUTINE_PURE | ROUTINE_READS_TASK)                            \
	/* (counter, task that leaves, task that comes, state of the first): see counters.c. */    \
	X(switch_counter, "l:llll", 0, ROUTINE_READS_TASK)                                         \
	X(thread_counter, "l:l", 0, ROUTINE_PURE | ROUTINE_READS_TASK)

enum {
	QUOTING_SIZE = 4160 /* how much of the temporary space quote_bytes takes */
};

/* The counters of @perf.  Each has an event for every CPU. */
enum {
	MOST_COUNTERS = 8,
	MOST_COUNTING_CPUS = 1024,
};

#define SYSTEM_MAPS(X)                                                                            \
	X(counter_events, BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 4, MOST_COUNTERS *MOST_COUNTING_CPUS, \
	  0)                                                                                      \
	/* For what a CPU prints while it has no perf ring. */                                    \
	X(spare_output, BPF_MAP_TYPE_RINGBUF, 0, 0, 1 << 19, 0)                                   \
	X(chosen_cgroup, BPF_MAP_TYPE_CGROUP_ARRAY, 4, 4, 1, 0)                                   \
	X(counter_balances, BPF_MAP_TYPE_HASH, 8, 8, 1 << 17, 0)

/* A layout is a number that holds the offsets of these members, 16 bits each, the first lowest. */
enum dentry_layout {
	DENTRY_PARENT,
	DENTRY_NAME
};
enum mount_layout {
	MOUNT_PARENT,
	MOUNT_POINT,
	MOUNT_ROOT
};
#endif
