/* Notes are in the kernel, and translation keeps their routines out of the interpreter. */
#include "common/routines/routine.h"

#define AS_ABSENT(name, signature, longest, flags)                         \
	ROUTINE(name)                                                      \
	{                                                                  \
		return (signature)[0] == 's' ? finish_text(work, out) : 0; \
	}
NOTE_ROUTINES(AS_ABSENT)
