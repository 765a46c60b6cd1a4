/* threads.h - starts a thread beside the one that runs the script. */
#ifndef BPFTAP_THREADS_H
#define BPFTAP_THREADS_H
#include <pthread.h>
#include <stdbool.h>

/* The thread takes no signal but SIGBUS.  False if it cannot be started. */
bool start_thread(pthread_t *thread, void *(*work)(void *data), void *data);
#endif
