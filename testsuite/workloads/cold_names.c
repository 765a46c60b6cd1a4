/* cold_names: passes the kernel strings on pages that it has never touched. */
// build cold_names on x86_64: -O2 -g -static
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns TEXT in a fresh mapping of a file. */
static char *cold(const char *text)
{
	static char *next = (char *)0x70000000;
	next += 1 << 20;
	int file = (int)syscall(SYS_memfd_create, "cold", 0);
	if (pwrite(file, text, strlen(text) + 1, 0) < 0)
		return NULL;
	return mmap(next, 4096, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, file, 0);
}

int main(int count, char **arguments)
{
	if (count > 1)
		return 0;
	syscall(SYS_open, cold("/cold/name"), O_RDONLY);
	syscall(SYS_rename, cold("/cold/old"), cold("/cold/new"));
	syscall(SYS_access, cold("/cold/unread"), 0777); /* refused before the name is read */
	syscall(SYS_open, 4096L, O_RDONLY);
	execv(cold("/proc/self/exe"), (char *[]){ arguments[0], "again", NULL });
	return 1;
}
