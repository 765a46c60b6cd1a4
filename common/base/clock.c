#include "common/base/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define INITIAL_TIME_NAMESPACE_INODE 0xeffffffaU
#define SECOND INT64_C(1000000000)

struct clock_offsets {
	bool is_read;
	int64_t monotonic, boot;
};

/* The file has a line "NAME SECONDS NANOSECONDS" for each clock. */
static void read_offsets(struct clock_offsets *offsets)
{
	struct stat status;
	offsets->is_read = true;
	if (stat("/proc/self/ns/time", &status) != 0 ||
	    status.st_ino == INITIAL_TIME_NAMESPACE_INODE)
		return;
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	for (char line[128]; file && fgets(line, sizeof(line), file);) {
		char *next = line + strcspn(line, " ");
		int64_t seconds = strtoll(next, &next, 10);
		*(*line == 'm' ? &offsets->monotonic : &offsets->boot) =
			seconds * SECOND + strtoll(next, NULL, 10);
	}
	if (file)
		fclose(file);
}

uint64_t read_clock(clockid_t clock)
{
	static struct clock_offsets offsets;
	if (!offsets.is_read)
		read_offsets(&offsets);
	struct timespec time;
	clock_gettime(clock, &time);
	int64_t offset = clock == CLOCK_BOOTTIME ? offsets.boot
			 : clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE
				 ? offsets.monotonic
				 : 0;
	return (uint64_t)(time.tv_sec * SECOND + time.tv_nsec - offset);
}
