/* breakpoint.h - how a breakpoint looks in a process's memory.  Compiled for BPF. */
#ifndef BPFTAP_BREAKPOINT_H
#define BPFTAP_BREAKPOINT_H
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t code_unit;

/* Whether code that starts with UNIT may have a probe. */
static inline bool may_be_probed(code_unit unit)
{
	return unit == 0xd42000a0; /* brk #5 */
}
#endif
