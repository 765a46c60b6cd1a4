/* breakpoint.h - how a breakpoint looks in a process's memory.  Compiled for BPF. */
#ifndef BPFTAP_BREAKPOINT_H
#define BPFTAP_BREAKPOINT_H
#include <stdbool.h>
#include <stdint.h>

typedef uint8_t code_unit;

/* Whether code that starts with UNIT may have a probe: on it, or after vector instructions. */
static inline bool may_be_probed(code_unit unit)
{
	return unit == 0xcc || unit == 0xc4 || unit == 0xc5 || unit == 0x62;
}
#endif
