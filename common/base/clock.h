/* clock.h - clocks as the kernel reads them, and so as its handlers and its messages give them. */
#ifndef BPFTAP_CLOCK_H
#define BPFTAP_CLOCK_H
#include <stdint.h>
#include <time.h>

/* In nanoseconds, without the offset of our time namespace. */
uint64_t read_clock(clockid_t clock);
#endif
