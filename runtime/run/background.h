/* background.h - -F: the run goes on in a process of its own, away from the terminal. */
#ifndef BPFTAP_BACKGROUND_H
#define BPFTAP_BACKGROUND_H
#include "runtime/system/log.h"

/* Returns a descriptor for background_announce() in the new process.  Returns -1 in the old one,
 * once it has printed the id of the new one or has set log.has_failed. */
int background_fork(struct log *log);

/* Says that the script has started.  Later messages go to the system log. */
void background_announce(int descriptor, struct log *log);
#endif
