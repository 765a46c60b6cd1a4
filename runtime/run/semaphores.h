/* semaphores.h - raising the markers' semaphores that the kernel misses in the -c command.
 *
 * It raises one in the first writable mapping of its place in the file.  lld and mold let a segment
 * that becomes read-only share a page of the file with the data, so while a file is being loaded,
 * that is the wrong one.  Later it is the right one, and so the kernel lowers what we raise. */
#ifndef BPFTAP_SEMAPHORES_H
#define BPFTAP_SEMAPHORES_H
#include "common/module/module.h"

/* If MODULE has such semaphores, starts to trace our child PID, which has yet to exec. */
bool semaphores_seize(const struct module *module, int pid);

/* Follows it until those files are mapped or its loader has finished, and lets go. */
void semaphores_raise(const struct module *module, int pid);
#endif
