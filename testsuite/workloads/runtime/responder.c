/* responder: for each line of its input, calls respond(), passes its marker and prints the value of
 * the marker's semaphore.  After the line `fork`, a child does all that instead. */
// build responder: -O2 -g -static
#define _SDT_HAS_SEMAPHORES 1
#include <stdio.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

volatile unsigned short responder_asked_semaphore __attribute__((section(".probes")));
char greeting[] = "good morning";

void respond(void);

__attribute__((noipa)) void respond(void)
{
	STAP_PROBE(responder, asked);
	printf("%d\n", responder_asked_semaphore);
	fflush(stdout);
}

int main(void)
{
	for (char line[64]; fgets(line, sizeof(line), stdin);) {
		if (strcmp(line, "fork\n") == 0 && fork() > 0)
			return wait(NULL) < 0;
		respond();
	}
	return 0;
}
