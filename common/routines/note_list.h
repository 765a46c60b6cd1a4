/* note_list.h - routines on notes: what hidden handlers and @entry remember from one event to a
 * later one.  common/routines/routines.h explains the columns.
 *
 * A note is found by (owner, call, slot).  The owner is a task's address, or a process id for what
 * lies on a stack that any of its threads may run on.  Only the code of that call touches the note,
 * so nothing is locked.  Notes go with their owner, and are never evicted: one that finds no room
 * is counted as lost. */
#ifndef BPFTAP_ROUTINES_NOTES_H
#define BPFTAP_ROUTINES_NOTES_H
#include <stdint.h>

#define NOTE_READ (ROUTINE_PURE | ROUTINE_READS_TASK)
#define NOTE_CHANGE ROUTINE_READS_TASK
#define NOTE_WRITE (NOTE_CHANGE | ROUTINE_LEAVES_NOTE)

#define NOTE_ROUTINES(X)                                                                          \
	/* (owner, call, slot), and to write the value.  A missing note reads as 0 or "".         \
	 * The translator itself has read_note. */                                                \
	X(has_note, "l:lll", 0, NOTE_READ)                                                        \
	X(take_note, "l:lll", 0, NOTE_CHANGE)                                                     \
	X(write_note, "v:llll", 0, NOTE_WRITE)                                                    \
	X(read_text_note, "s:lll", LONGEST_AS_NOTED, NOTE_READ)                                   \
	X(take_text_note, "s:lll", LONGEST_AS_NOTED, NOTE_CHANGE)                                 \
	X(write_text_note, "v:llls", 0, NOTE_WRITE)                                               \
	/* (task): it has gone, or the current task has just made it. */                          \
	X(forget_notes, "v:l", 0, NOTE_CHANGE)                                                    \
	X(bequeath_notes, "v:l", 0, NOTE_CHANGE)                                                  \
	/* The unfinished calls that share a frame; see open_calls.c.  After the three of a note: \
	 * (return address, function or NO_FUNCTION) */                                           \
	X(enter_call, "v:lllll", 0, NOTE_WRITE)                                                   \
	/* (return address, where the jump leads or FOLLOWED_JUMP) */                             \
	X(hand_frame_on, "v:lllll", 0, NOTE_CHANGE)                                               \
	/* (return address, how many have returned already): a function, or NO_FUNCTION. */       \
	X(returning_call, "l:lllll", 0, NOTE_READ)                                                \
	/* (how many have returned already) */                                                    \
	X(end_call, "v:llll", 0, NOTE_CHANGE)                                                     \
	/* (frame, candidate goroutine): a name for the frame that lasts if Go moves it. */       \
	X(goroutine_frame, "l:ll", 0, NOTE_READ)

enum {
	NO_FUNCTION = -1,
	FOLLOWED_JUMP = -1,
	NOTE_CAPACITY = 1 << 16, /* MAXMAPENTRIES may raise it */
	NOTE_SIZE = 32,
};

/* A text takes a note for each NOTE_SIZE bytes. */
struct note_key {
	uint64_t owner, call;
	uint32_t slot, part;
};

#define NOTE_MAPS(X) X(notes, BPF_MAP_TYPE_HASH, 24, NOTE_SIZE, NOTE_CAPACITY, BPF_F_NO_PREALLOC)
#endif
