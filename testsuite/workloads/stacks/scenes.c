/* Calls mark() in the way that the first argument names.
 *
 *   scenes paths COUNT | depth FRAMES CALLS | plugin PATH CALLS | inlined | pointers | jit [link]
 *          | spin MILLISECONDS | nap | parent | wait FILE */
// build scenes: -O2 -g -fomit-frame-pointer
// build scenes-fixed: -O2 -g -no-pie
// build scenes-renamed: -O2 -g -no-pie -Dask_parent=ask_elders
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#define KEEP(value) __asm__ volatile("" ::"r"(value) : "memory")

int initialised_data = 1;
char zeroed_data[1 << 16];

static FRAME void mark(long value)
{
	__asm__ volatile("nop" ::"r"(value));
}

/* The bits of PATH choose the call sites, so each path has a stack of its own. */
static FRAME void branch(long path, int bit)
{
	if (bit < 0) {
		mark(path);
		__asm__ volatile("# end");
	} else if (path >> bit & 1) {
		branch(path, bit - 1);
		__asm__ volatile("# one");
	} else {
		branch(path, bit - 1);
		__asm__ volatile("# zero");
	}
}

static FRAME void take_path(long path, int times)
{
	while (times--)
		branch(path, 13);
	KEEP(path);
}

static FRAME void recurse(long levels, long calls)
{
	if (levels > 1)
		recurse(levels - 1, calls);
	for (long call = 0; levels == 1 && call < calls; call++)
		mark(call);
	KEEP(levels);
}

static inline __attribute__((always_inline)) void inlined_inner(void)
{
	mark(0); /* line: inner */
	KEEP(1);
}

static inline __attribute__((always_inline)) void inlined_outer(void)
{
	inlined_inner(); /* line: outer */
	KEEP(2);
}

static FRAME void has_inlined(void)
{
	inlined_outer(); /* line: host */
	KEEP(3);
}

static FRAME void run_jit(int through_link)
{
#ifdef __x86_64__
	/* push %rbp; mov %rsp,%rbp; call *%rsi; pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\xff\xd6\x5d\xc3";
#else
	/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x1; ldp x29, x30, [sp], 16; ret */
	static const unsigned code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0020, 0xa8c17bfd,
					 0xd65f03c0 };
#endif
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	char path[64], *real = realpath(".", NULL), *target;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	if (asprintf(&target, "%s/linked.map", real) < 0 ||
	    (through_link && symlink(target, path) < 0))
		exit(1);
	FILE *map = fopen(through_link ? target : path, "w");
	fprintf(map, "%lx 8 stale\nnonsense\n%lx %zx jit:hot; %%s loop\n", (long)page, (long)page,
		sizeof(code) & ~1UL);
	fclose(map);
	printf("%s\n", path);
	fflush(stdout);
	((void (*)(long, void (*)(long)))page)(0, mark);
	KEEP(page);
}

static long milliseconds(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Spends its time in the vDSO, the PLT and the kernel. */
static FRAME void spin(long duration)
{
	while (milliseconds(CLOCK_PROCESS_CPUTIME_ID) < duration)
		for (int round = 0; round < 20; round++)
			KEEP(milliseconds(CLOCK_MONOTONIC) + getgid());
}

static FRAME void nap(void)
{
	usleep(200000);
	KEEP(0);
}

static FRAME void ask_parent(void)
{
	KEEP(getppid());
}

int main(int count, char **arguments)
{
	const char *scene = count > 1 ? arguments[1] : "";
	long first = count > 2 ? atol(arguments[2]) : 0,
	     second = count > 3 ? atol(arguments[3]) : 1;
	if (strcmp(scene, "paths") == 0) {
		for (long path = 0; path < first; path++)
			take_path(path, path % 7 ? 1 : 2);
	} else if (strcmp(scene, "depth") == 0) {
		/* Less mark(), main() and the three frames that start it. */
		recurse(first - 5, second);
	} else if (strcmp(scene, "plugin") == 0) {
		void (*call)(void (*)(long), long) =
			dlsym(dlopen(arguments[2], RTLD_NOW), "plugin_call");
		for (long index = 0; index < second; index++)
			call(mark, index);
	} else if (strcmp(scene, "inlined") == 0) {
		has_inlined();
	} else if (strcmp(scene, "pointers") == 0) {
		mark((long)&initialised_data);
		mark((long)&zeroed_data[40000]);
		mark((long)nap);
	} else if (strcmp(scene, "jit") == 0) {
		run_jit(count > 2);
	} else if (strcmp(scene, "spin") == 0) {
		spin(first);
	} else if (strcmp(scene, "nap") == 0) {
		nap();
	} else if (strcmp(scene, "parent") == 0) {
		ask_parent();
	} else if (strcmp(scene, "wait") == 0) {
		while (access(arguments[2], F_OK) < 0)
			usleep(10000);
		has_inlined();
	} else {
		return 2;
	}
	return 0;
}
