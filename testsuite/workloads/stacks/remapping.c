/* remapping CALLS: calls leaf() while another thread maps and unmaps memory without a pause. */
// build remapping: -O2 -g -pthread
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
	PLACES = 64,
	PLACE_SIZE = 65536
};

static volatile long calls;

__attribute__((noipa)) void leaf(void)
{
	calls++;
}

/* Neighbours differ in their rights, so that they are not merged. */
static void *remap(void *unused)
{
	void *places[PLACES];
	for (;;) {
		for (int index = 0; index < PLACES; index++)
			places[index] = mmap(NULL, PLACE_SIZE, index % 2 ? PROT_READ : PROT_NONE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		for (int index = 0; index < PLACES; index++)
			munmap(places[index], PLACE_SIZE);
	}
	return unused;
}

int main(int count, char **arguments)
{
	pthread_t thread;
	if (count != 2 || pthread_create(&thread, NULL, remap, NULL) != 0)
		return 1;
	for (long left = strtol(arguments[1], NULL, 10); left > 0; left--)
		leaf();
	return 0;
}
