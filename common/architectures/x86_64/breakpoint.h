/* breakpoint.h - how a breakpoint looks in a process's memory.  Compiled for BPF. */
#ifndef BPFTAP_BREAKPOINT_H
#define BPFTAP_BREAKPOINT_H
#include <stdbool.h>
#include <stdint.h>

/* Whether code that starts with BYTE may have a probe: on it, or after vector instructions. */
static inline bool may_be_probed(uint8_t byte)
{
	return byte == 0xcc || byte == 0xc4 || byte == 0xc5 || byte == 0x62;
}
#endif
