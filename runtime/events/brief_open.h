/* brief_open.h - opens a FIFO to read only if it has a writer.
 * O_NONBLOCK cannot: a writer that comes before we close again gets in, and then SIGPIPE.  An open
 * that waits and is interrupted either meets a writer or withdraws, under the pipe's own lock. */
#ifndef BPFTAP_BRIEF_OPEN_H
#define BPFTAP_BRIEF_OPEN_H

/* Returns a descriptor that does not block, or -1 after about a tenth of a millisecond.  For the
 * main thread only. */
int open_if_writer_waits(int folder, const char *name);
#endif
