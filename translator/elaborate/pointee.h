/* pointee.h - following the types of pointers through variables, `?:` and function results. */
#ifndef BPFTAP_ELABORATE_POINTEE_H
#define BPFTAP_ELABORATE_POINTEE_H
#include "translator/elaborate/elaborator.h"

struct pointee *pointee_create(struct arena *arena, struct debug_type *type,
			       enum address_space space);
/* From now on, whatever FROM points to, so may TO.  FROM may be NULL. */
void pointee_flow(struct elaborator *elaborator, struct pointee *from, struct pointee *to);
#endif
