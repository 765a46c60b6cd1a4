/* assumptions.h - holds a stored module against the machine that is to run it. */
#ifndef BPFTAP_ASSUMPTIONS_H
#define BPFTAP_ASSUMPTIONS_H
#include "common/module/module.h"

/* Returns a sentence for each thing that is not as the translator found it. */
struct string_list broken_assumptions(struct arena *arena, const struct module *module);
#endif
