/* facts FILE WORDS...: gives itself unusual credentials, limits and files, writes to FILE what the
 * C library and /proc say about it, and calls look() so that a script can say the same. */
// build facts: -O2 -g -static -pthread -D_GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <uchar.h>
#include <unistd.h>

enum {
	FIRST_FILE = 100,
	FILE_COUNT = 8
};

static void need(int succeeded, const char *what)
{
	if (!succeeded) {
		perror(what);
		exit(1);
	}
}

static __attribute__((noipa)) void look(const void *text, const void *bytes, const void *utf16,
					const void *utf32, long negative)
{
	__asm__ volatile("nop" : : "r"(text), "r"(bytes), "r"(utf16), "r"(utf32), "r"(negative));
}

static void print_link(FILE *out, const char *label, const char *path)
{
	char target[4096] = "";
	need(readlink(path, target, sizeof target - 1) > 0, path);
	fprintf(out, "%s %s\n", label, target);
}

static void read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "r");
	need(file && fgets(line, size, file), path);
	fclose(file);
}

/* One of each kind that has a path of its own form, from descriptor FIRST_FILE on. */
static void open_files(void)
{
	const char *deep =
		"mounted/a folder with a name that is longer than a string of the script";
	need(!unshare(CLONE_NEWNS) && !mount("", "/", "", MS_REC | MS_PRIVATE, NULL), "unshare");
	need(!mkdir("mounted", 0777) && !mount("none", "mounted", "tmpfs", 0, NULL), "mount");
	need(!mkdir(deep, 0777) && !chdir(deep), deep);
	int ends[2];
	need(!pipe(ends), "pipe");
	int files[FILE_COUNT] = {
		creat("kept", 0666), creat("removed", 0666),
		open("/", O_RDONLY), ends[0],
		eventfd(0, 0),       socket(AF_UNIX, SOCK_STREAM, 0),
		open("..", O_PATH),  memfd_create("scrap", 0),
	};
	for (int index = 0; index < FILE_COUNT; index++)
		need(dup2(files[index], FIRST_FILE + index) > 0, "dup2");
	need(!unlink("removed"), "unlink");
}

static void print_files(FILE *out)
{
	for (int index = 0; index < FILE_COUNT; index++) {
		char path[32];
		snprintf(path, sizeof path, "/proc/self/fd/%d", FIRST_FILE + index);
		print_link(out, "file", path);
	}
	print_link(out, "cwd", "/proc/self/cwd");
	print_link(out, "exe", "/proc/self/exe");
	print_link(out, "inode", "/proc/self/fd/100");
	struct stat kept;
	need(!fstat(FIRST_FILE, &kept), "fstat");
	fprintf(out, "kept kept kept %lu %u %u\n", kept.st_ino, major(kept.st_dev),
		minor(kept.st_dev));
	char line[256];
	int room = 0;
	FILE *status = fopen("/proc/self/status", "r");
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "FDSize:", 7) == 0)
			room = (int)strtol(line + 7, NULL, 10);
	fclose(status);
	int open_count = 0;
	for (int descriptor = 0; descriptor < room; descriptor++)
		open_count += fcntl(descriptor, F_GETFD) >= 0;
	fprintf(out, "descriptors %d %d\n", open_count, room);
}

static void print_limits(FILE *out)
{
	fputs("limits", out);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		struct rlimit limit;
		getrlimit(resource, &limit);
		if (limit.rlim_cur > 4096)
			limit.rlim_cur = (limit.rlim_cur >> 1) - resource;
		need(!setrlimit(resource, &limit), "setrlimit");
		fprintf(out, " %ld", (long)limit.rlim_cur);
	}
	fputc('\n', out);
}

static void print_memory(FILE *out)
{
	char line[256];
	read_line("/proc/self/statm", line, sizeof line);
	fprintf(out, "statm %s", line);
	read_line("/proc/thread-self/stat", line, sizeof line);
	fprintf(out, "stat %s\n", line);
}

static void *report(void *file)
{
	FILE *out = file;
	char path[32];
	char parent[32];
	snprintf(path, sizeof path, "/proc/%d/comm", getppid());
	read_line(path, parent, sizeof parent);
	fprintf(out, "ids %d %d %d %d %d %s", getpid(), gettid(), getppid(), getpgrp(), getsid(0),
		parent);
	print_files(out);

	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	need(!sched_setaffinity(0, sizeof cpus, &cpus) && !setpriority(PRIO_PROCESS, 0, 7), "nice");
	fprintf(out, "scheduling %d 27 7 0\n", sched_getcpu());

	sigset_t blocked;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);

	/* Enough of both for the kernel's coarse counts to show. */
	size_t size = 16 << 20;
	need(mmap(NULL, size, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
			     MAP_FAILED &&
		     mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			  0) != MAP_FAILED,
	     "mmap");
	for (clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;)
		for (volatile int round = 0; round < 100000; round++)
			continue;

	print_limits(out);
	need(!setresgid(1003, 1004, 0) && !setresuid(1001, 1002, 0), "setresuid");
	fprintf(out, "users %d %d %d %d\n", getuid(), geteuid(), getgid(), getegid());
	print_memory(out);
	fflush(out);

	char text[] = "tab\there \"quoted\"";
	char bytes[] = "a\0\n\x7f\xff\\z";
	char16_t utf16[] = u"a\u00e9\u20ac\U0001F600";
	char32_t utf32[] = U"b\u00e9\u20ac\U0001F600";
	look(text, bytes, utf16, utf32, -5);
	return NULL;
}

int main(int count, char **arguments)
{
	FILE *out = count > 1 ? fopen(arguments[1], "w") : NULL;
	need(out != NULL, "the first argument");
	open_files();
	pthread_t thread;
	errno = pthread_create(&thread, NULL, report, out);
	need(!errno, "pthread_create");
	return pthread_join(thread, NULL);
}
