/* roots.h - where a run holds references to stacks and texts, so that the others can be forgotten.
 */
#ifndef BPFTAP_ROOTS_H
#define BPFTAP_ROOTS_H
#include "runtime/run/handlers.h"

/* Does nothing unless enough has piled up.  No interpreted handler may be running. */
void collect_references(struct handlers *handlers);
#endif
