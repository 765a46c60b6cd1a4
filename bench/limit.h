/* limit.h - what the two halves of the hand-written tracer share. */
#ifndef BPFTAP_BENCH_LIMIT_H
#define BPFTAP_BENCH_LIMIT_H
#include <linux/types.h>

struct thread_key {
	char name[16];
	__u64 tid;
};

struct histogram {
	__u64 count;
	__u64 buckets[64];
};

struct line {
	__u64 tid, cpu;
};
#endif
