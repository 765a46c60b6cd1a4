/* definitions.h - kprobes that wait for their module, or follow more calls than a perf event's ten.
 * Only a definition in tracefs can ask for those, and it does not go with a descriptor.  So a
 * process waits for our end, and removes what we could not. */
#ifndef BPFTAP_DEFINITIONS_H
#define BPFTAP_DEFINITIONS_H
#include "common/module/module.h"

/* Starts zeroed. */
struct probe_definitions {
	const char *group; /* of all our events; NULL while there is no sweeper */
	int folder, file, gate;
	unsigned count;
};

/* Defines the kprobe SITE, with ROOM for unfinished calls, and ties PROGRAM to it.  Returns the
 * link, or a negative errno value. */
int definitions_link(struct probe_definitions *definitions, struct arena *arena, int program,
		     const struct module_attachment *site, uint32_t room);

/* For when the links are closed.  May be called again. */
void definitions_remove(struct probe_definitions *definitions);
#endif
