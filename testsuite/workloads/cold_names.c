/* cold_names SCENE: passes the kernel strings on pages that it has never touched.
 *
 *   names       opens, renames and executes by such names
 *   opens N     opens N of them, each with its own text but all at one address
 *   blocked     writes one to a full pipe, and so sleeps until the file `go` exists */
// build cold_names: -O2 -g -static
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns TEXT in a fresh mapping of a file, at one of a few addresses. */
static char *cold(int place, int protection, const char *text)
{
	int file = (int)syscall(SYS_memfd_create, "cold", 0);
	if (pwrite(file, text, strlen(text) + 1, 0) < 0)
		exit(1);
	char *page = mmap((char *)0x70000000 + (place << 20), 4096, protection,
			  MAP_PRIVATE | MAP_FIXED, file, 0);
	close(file);
	return page;
}

static void block(void)
{
	static char filling[4096];
	int ends[2];
	if (pipe(ends) < 0 || fcntl(ends[1], F_SETPIPE_SZ, sizeof(filling)) < 0 ||
	    write(ends[1], filling, sizeof(filling)) < 0)
		exit(1);
	if (fork() == 0) {
		while (access("go", F_OK) < 0)
			usleep(10000);
		exit(read(ends[0], filling, sizeof(filling)) < 0);
	}
	exit(write(ends[1], cold(1, PROT_READ, "hel\"lo\n"), 7) != 7);
}

int main(int count, char **arguments)
{
	const char *scene = count > 1 ? arguments[1] : "";
	if (strcmp(scene, "names") == 0) {
		syscall(SYS_openat, AT_FDCWD, cold(1, PROT_READ, "/cold/\"name\""), O_RDONLY);
		syscall(SYS_renameat2, 3, cold(2, PROT_READ, "/cold/old"), 4,
			cold(3, PROT_READ, ""), 0);
		syscall(SYS_openat, AT_FDCWD, cold(4, PROT_NONE, "/cold/forbidden"), O_RDONLY);
		syscall(SYS_openat, AT_FDCWD, 4096L, O_RDONLY);
		execv(cold(5, PROT_READ, "/proc/self/exe"),
		      (char *[]){ "again", cold(6, PROT_READ, "for the last time"), NULL });
	} else if (strcmp(scene, "opens") == 0) {
		for (int index = 0; index < atoi(arguments[2]); index++) {
			char name[32];
			snprintf(name, sizeof(name), "/cold/%d", index);
			syscall(SYS_openat, AT_FDCWD, cold(1, PROT_READ, name), O_RDONLY);
		}
	} else if (strcmp(scene, "blocked") == 0) {
		block();
	}
	return 0;
}
