/* detaching.h - owns the descriptors that keep probes attached, and closes them without making the
 * user wait.  Closing most kinds of link takes several grace periods, one link after another. */
#ifndef BPFTAP_DETACHING_H
#define BPFTAP_DETACHING_H
#include "runtime/system/machine.h"

enum detach_time {
	DETACH_BEFORE_EXIT, /* as far as half a second allows */
	DETACH_AFTER_EXIT,  /* by a child process */
};

struct held_links {
	struct arena *arena; /* not needed while there are none */
	struct number_list before_exit, after_exit;
};

/* Takes over DESCRIPTOR. */
void hold_link(struct held_links *links, int descriptor, enum detach_time time);

/* Starts a process that keeps only the descriptors KEPT.  Once the one that this returns is closed,
 * or we end in any way, it calls FINISH, unless that is NULL, and ends.  Returns -1 on failure. */
int leave_to_child(struct arena *arena, struct number_list kept, void (*finish)(void *),
		   void *data);

/* Leaves LINKS empty.  The probes may fire for a while yet. */
void detach_links(struct held_links *links);
#endif
