/* known_constants.h - the kernel's macros that scripts ask for most.  No debug information has
 * them. */
#ifndef BPFTAP_KNOWN_CONSTANTS_H
#define BPFTAP_KNOWN_CONSTANTS_H
#include <stdbool.h>
#include <stdint.h>

bool known_constant(const char *name, int64_t *value);
#endif
