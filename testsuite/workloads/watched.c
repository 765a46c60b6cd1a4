/* watched [wait]: three threads call step(), whose first instruction is a guarded marker; then it
 * says whether there is a breakpoint.  With `wait` it first makes the file `ready`, and waits for
 * the file `go`.  It can start no other process. */
// build watched: -O2 -g -pthread -fcf-protection=none
#define _SDT_HAS_SEMAPHORES 1
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/sdt.h>
#include <unistd.h>

void *step(void *unused);

volatile unsigned short watched_step_semaphore __attribute__((section(".probes")));

__attribute__((noipa)) void *step(void *unused)
{
	/* STAP_PROBE would first load the semaphore's address, on arm64. */
	__asm__ volatile(STAP_PROBE_ASM(watched, step, ));
	(void)unused;
	return NULL;
}

int main(int count, char **arguments)
{
	if (count > 1)
		close(creat("ready", 0600));
	while (count > 1 && access("go", F_OK) != 0)
		usleep(10000);
	pthread_t thread;
	for (int round = 0; round < 3; round++)
		if (pthread_create(&thread, NULL, step, arguments) || pthread_join(thread, NULL))
			return 1;
	uint32_t first = *(volatile uint32_t *)step;
	puts((first & 0xff) == 0xcc || first >> 21 == 0x6a1 /* brk */ ? "probed" : "untouched");
	return 0;
}
