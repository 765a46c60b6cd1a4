#include "runtime/system/machine.h"

#include "common/kernel/kernel_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL_ENOTSUPP 524

struct timespec as_timespec(uint64_t nanoseconds)
{
	return (struct timespec){ (time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND) };
}

void sleep_for(uint64_t nanoseconds)
{
	struct timespec length = as_timespec(nanoseconds);
	nanosleep(&length, NULL);
}

bool read_short_file(const char *path, char *text, size_t size)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return false;
	ssize_t length = read(descriptor, text, size - 1);
	close(descriptor);
	text[length > 0 ? length : 0] = '\0';
	return length >= 0;
}

/* Reads the next range of a list such as "0-3,8". */
static bool next_range(char **cursor, long *first, long *last)
{
	char *end;
	*first = *last = strtol(*cursor, &end, 10);
	if (end == *cursor)
		return false;
	if (*end == '-')
		*last = strtol(end + 1, &end, 10);
	*cursor = end + (*end == ',');
	return true;
}

unsigned possible_cpu_count(void)
{
	char text[4096], *cursor = text;
	if (!read_short_file("/sys/devices/system/cpu/possible", text, sizeof(text)))
		return (unsigned)sysconf(_SC_NPROCESSORS_CONF);
	long count = 0;
	for (long first, last; next_range(&cursor, &first, &last);)
		count += last - first + 1;
	return (unsigned)count;
}

struct number_list online_cpus(struct arena *arena)
{
	struct number_list cpus = { 0 };
	char text[4096], *cursor = text;
	if (!read_short_file("/sys/devices/system/cpu/online", text, sizeof(text)))
		snprintf(text, sizeof(text), "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	for (long first, last; next_range(&cursor, &first, &last);)
		for (long cpu = first; cpu <= last; cpu++)
			VECTOR_PUSH(arena, cpus, (int)cpu);
	return cpus;
}

bool raise_priority(void)
{
	return sched_getscheduler(0) == SCHED_OTHER &&
	       sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) == 0;
}

void lower_priority(bool was_raised)
{
	if (was_raised)
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
}

bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	return syscall(SYS_capget, &header, sets) == 0 &&
	       (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

bool kernel_hides_its_memory(void)
{
	char text[128];
	return read_short_file("/sys/kernel/security/lockdown", text, sizeof(text)) &&
	       strstr(text, "[confidentiality]");
}

void find_kernel_symbols(const char *const *names, size_t count, uint64_t *addresses)
{
	struct arena *arena = arena_create();
	const char *why;
	const struct kernel_symbol_list *symbols =
		count ? kernel_symbols_read(arena, "/proc/kallsyms", &why) : NULL;
	for (size_t index = 0; index < count; index++) {
		const struct kernel_symbol *symbol =
			symbols ? kernel_symbol_named(symbols, names[index], NULL) : NULL;
		addresses[index] = symbol ? symbol->address : 0;
	}
	arena_destroy(arena);
}

const char *describe_error(int error)
{
	return strerror(error == KERNEL_ENOTSUPP ? EOPNOTSUPP : error);
}
