/* system.h - routines about the machine and the run.  common/routines.h explains the columns. */
#ifndef BPFTAP_ROUTINES_SYSTEM_H
#define BPFTAP_ROUTINES_SYSTEM_H

#define SYSTEM_ROUTINES(X)                                                       \
	/* What was written to a procfs file, or typed for an input probe. */    \
	X(event_text, "s:", LONGEST_UNBOUNDED, ROUTINE_PURE | ROUTINE_HOST_ONLY) \
	/* (text, append): sets or extends what a procfs read returns. */        \
	X(reply, "v:sl", 0, ROUTINE_HOST_ONLY | ROUTINE_INSPECTS)
#endif
