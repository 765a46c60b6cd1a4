/* chores KIND: does one kind of everyday work for the examples to watch, and writes to the file
 * `truth` what the kernel or its own count says that it came to. */
// build chores: -O1 -g -static -D_GNU_SOURCE -fno-builtin
// build chores-shared: -O1 -g -D_GNU_SOURCE -fno-builtin
#include "need.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	PAGE = 4096
};
static char buffer[64 * PAGE] __attribute__((aligned(PAGE)));

static void tell(long number)
{
	NEED(dprintf(open("truth", O_WRONLY | O_CREAT | O_TRUNC, 0666), "%ld\n", number) > 0);
}

static void use_many_files(void)
{
	NEED(!mkdir("many", 0777));
	for (int index = 0; index < 2500; index++) {
		char name[32];
		snprintf(name, sizeof name, "many/%d", index);
		int file = creat(name, 0666);
		NEED(write(file, buffer, 3) == 3 && !close(file));
	}
	int source = open("source", O_RDWR | O_CREAT, 0666);
	NEED(write(source, buffer, 9000) == 9000);
	NEED(copy_file_range(source, &(off_t){ 0 }, creat("copied", 0666), NULL, 7000, 0) == 7000);
	NEED(sendfile(creat("sent", 0666), source, &(off_t){ 0 }, 500) == 500);
	NEED(pread(source, buffer, 60, 0) == 60);
}

static void remove_files(void)
{
	NEED(!mkdir("folder", 0777) && !close(creat("folder/old", 0666)));
	int folder = open("folder", O_PATH);
	NEED(!renameat(folder, "old", AT_FDCWD, "new\nline") &&
	     !rename("new\nline", "folder/last"));
	NEED(unlink("absent") == -1 && !unlinkat(folder, "last", 0) && !rmdir("folder"));
}

/* Both ends close in good order. */
static void talk(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	NEED(!bind(listener, &address, sizeof address) && !listen(listener, 1));
	NEED(!getsockname(listener, &address, &(socklen_t){ sizeof address }));
	NEED(!connect(client, &address, sizeof address));
	int server = accept(listener, NULL, NULL);
	NEED(write(client, buffer, 300) == 300 && !shutdown(client, SHUT_WR));
	NEED(recv(server, buffer, 1000, MSG_WAITALL) == 300);
	NEED(write(server, buffer, 20) == 20 && !shutdown(server, SHUT_WR));
	NEED(recv(client, buffer, 1000, MSG_WAITALL) == 20);
	tell(ntohs(address.sin_port));
}

static void touch_pages(void)
{
	for (int round = 0; round < 3000; round++) {
		char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		NEED(page != MAP_FAILED && (*page = 1) && !munmap(page, PAGE));
	}
	struct rusage usage;
	NEED(!getrusage(RUSAGE_SELF, &usage));
	tell(usage.ru_minflt + usage.ru_majflt);
}

static void doze(void)
{
	for (int round = 0; round < 300; round++)
		usleep(100);
	struct rusage usage;
	NEED(!getrusage(RUSAGE_SELF, &usage));
	tell(usage.ru_nvcsw + usage.ru_nivcsw);
}

static void read_disk(void)
{
	int disk = open("/dev/loop0", O_RDONLY | O_DIRECT);
	for (int round = 0; round < 25; round++)
		NEED(pread(disk, buffer, PAGE, round * 2L * PAGE) == PAGE);
}

static void *volatile kept;

static __attribute__((noinline)) void lose_small(void)
{
	kept = malloc(1000003);
}

static __attribute__((noinline)) void lose_grown(void)
{
	kept = realloc(calloc(10, 10), 2000003);
}

static __attribute__((noinline)) void lose_nothing(void)
{
	void *block;
	free(malloc(1000003));
	NEED(!posix_memalign(&block, 64, 4000003));
	free(realloc(block, 5000003));
}

static void allocate(void)
{
	for (int round = 0; round < 7; round++) {
		lose_small();
		lose_nothing();
	}
	lose_grown();
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {
		{ "files", use_many_files }, { "remove", remove_files }, { "talk", talk },
		{ "pages", touch_pages },    { "doze", doze },           { "disk", read_disk },
		{ "allocate", allocate }
	};
	for (size_t kind = 0; count > 1 && kind < sizeof kinds / sizeof *kinds; kind++)
		if (strcmp(arguments[1], kinds[kind].name) == 0)
			kinds[kind].run();
	return 0;
}
