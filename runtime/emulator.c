#include "runtime/emulator.h"

#include "runtime/architecture.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	LONGEST_HOLD = 1 << 28 /* cycles */
};

static struct {
	atomic_bool is_wanted;
	atomic_uint arrived;
	unsigned count;
	pthread_t holders[CPU_SETSIZE];
	cpu_set_t affinity; /* ours, from before */
	bool is_pinned;
} hold;

bool is_emulated(void)
{
	static int answer = -1;
	if (answer < 0)
		answer = cpu_is_translated_by_qemu();
	return answer;
}

/* Reading a clock might take a system call, which is code that gets patched.  So does ending the
 * thread, just when the kernel has got what it was waiting for from this CPU and starts to patch.
 * The thread therefore stays to the end, and only lets others have short turns. */
static void *occupy(void *unused)
{
	setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MIN);
	uint64_t start = read_cycles();
	hold.arrived++;
	while (hold.is_wanted && read_cycles() - start < LONGEST_HOLD)
		;
	if (hold.is_wanted)
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
	while (hold.is_wanted)
		;
	return unused;
}

static cpu_set_t only(int cpu)
{
	cpu_set_t set;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return set;
}

static void start_holder(int cpu)
{
	cpu_set_t place = only(cpu);
	sigset_t blocked;
	sigfillset(&blocked);
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(place), &place);
	pthread_attr_setsigmask_np(&attributes, &blocked);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &(struct sched_param){ 1 });
	hold.count += pthread_create(&hold.holders[hold.count], &attributes, occupy, NULL) == 0;
	pthread_attr_destroy(&attributes);
}

void emulator_hold_cpus(void)
{
	int own = is_emulated() ? sched_getcpu() : -1;
	if (own < 0 || sched_getaffinity(0, sizeof(hold.affinity), &hold.affinity) != 0)
		return;
	cpu_set_t place = only(own);
	hold.is_pinned = sched_setaffinity(0, sizeof(place), &place) == 0;
	hold.is_wanted = true;
	hold.arrived = 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (cpu != own && CPU_ISSET(cpu, &hold.affinity))
			start_holder(cpu);
	for (uint64_t start = read_cycles();
	     hold.arrived < hold.count && read_cycles() - start < LONGEST_HOLD;)
		sched_yield();
}

void emulator_release_cpus(void)
{
	hold.is_wanted = false;
	while (hold.count)
		pthread_join(hold.holders[--hold.count], NULL);
	if (hold.is_pinned)
		sched_setaffinity(0, sizeof(hold.affinity), &hold.affinity);
	hold.is_pinned = false;
}
