/* assembly.h - functions in embedded BPF assembly. */
#ifndef BPFTAP_LOWER_ASSEMBLY_H
#define BPFTAP_LOWER_ASSEMBLY_H
#include "translator/lower/lowering.h"

struct value lower_assembly(struct lowering *lowering, const struct expression *call);
#endif
