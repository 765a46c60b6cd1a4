/* passes.h - the steps of placement, in the order that place() takes them. */
#ifndef BPFTAP_PLACE_PASSES_H
#define BPFTAP_PLACE_PASSES_H
#include "translator/analysis/plan.h"

/* Sets plan->programs and plan->handlers. */
void group_handlers(struct translation *translation);

/* Gives companions to the programs that read user memory and may have one. */
void add_prefetchers(struct translation *translation);

/* Leaves in kernel handlers only what the kernel can run. */
void split_handlers(struct translation *translation);

/* Sets how globals are shared, and puts the locks in. */
void share_globals(struct translation *translation);

void partition_programs(struct translation *translation);
#endif
