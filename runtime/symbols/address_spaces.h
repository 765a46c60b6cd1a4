/* address_spaces.h - what processes have mapped, now and earlier.
 * A recorded stack knows its own files.  This is for an address that reaches the interpreter as a
 * bare number, perhaps after its process has gone. */
#ifndef BPFTAP_ADDRESS_SPACES_H
#define BPFTAP_ADDRESS_SPACES_H
#include "runtime/symbols/binaries.h"

struct address_spaces;
struct address_spaces *address_spaces_create(struct arena *arena, struct binaries *binaries);

enum {
	EVERY_PROCESS = -1
};

/* Starts to record changes: of the process CHILD and its descendants, or of EVERY_PROCESS.  Each
 * file that the process PREPARED maps gets its unwind table at once. */
void address_spaces_follow(struct address_spaces *spaces, int child, int prepared);

/* Records what the process has mapped now. */
void address_spaces_read(struct address_spaces *spaces, int process, bool prepares);

/* Readable when address_spaces_receive() has work; or -1. */
int address_spaces_descriptor(const struct address_spaces *spaces);
void address_spaces_receive(struct address_spaces *spaces);

/* That file's number is about to mean another. */
void address_spaces_forget(struct address_spaces *spaces, uint16_t file);

/* Finds ADDRESS in PROCESS as it was at TIME, on CLOCK_MONOTONIC.  With a TIME of 0, finds the last
 * thing that it had there; with a PROCESS of 0 as well, that any process had. */
bool address_spaces_find(struct address_spaces *spaces, int process, uint64_t time,
			 uint64_t address, struct stack_frame *frame);
#endif
