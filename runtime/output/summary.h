/* summary.h - what is said at the end of a run: everything that was counted as lost. */
#ifndef BPFTAP_SUMMARY_H
#define BPFTAP_SUMMARY_H
#include "runtime/kernel/maps.h"

/* The skipped probes that count towards MAXSKIPPED. */
uint64_t count_skipped(const struct control *control);

/* MISSED is what the kernel itself skipped, and DROPPED_COMMANDS the calls of system() not run. */
void report_losses(const struct maps *maps, uint64_t missed, uint64_t dropped_commands,
		   bool in_detail, struct log *log);
#endif
