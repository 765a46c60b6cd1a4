/* syscalls_x32: makes calls as an x32 program would.  They reach the tracepoints even where the
 * kernel then refuses them. */
// build syscalls_x32 on x86_64: -O2 -static
#include <stdint.h>
#include <unistd.h>

enum {
	X32 = 0x40000000,
	X32_DUP2 = X32 + 33,
	X32_EXECVE = X32 + 520
};

int main(void)
{
	char path[] = "/no/file";
	static char first[] = "one", second[] = "two";
	volatile uint32_t words[] = { (uintptr_t)first, (uintptr_t)second, 0 };
	*(volatile char *)first = 'O';
	*(volatile char *)second = 'T';
	syscall(X32_DUP2, 77, 78);
	syscall(X32_EXECVE, path, words, NULL);
	return 0;
}
