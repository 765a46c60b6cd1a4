/* hotspot.h - reading HotSpot's structures. */
#ifndef BPFTAP_HOTSPOT_H
#define BPFTAP_HOTSPOT_H
#include "common/routines/stacks/language.h"

#define HOTSPOT(stack, field) ((uint64_t)(stack)->language.table.hotspot.values[HOTSPOT_##field])
#define HOTSPOT_WORD(stack, object, field) user_word((stack), (object) + HOTSPOT(stack, field))
#define HOTSPOT_INTEGER(stack, object, field) \
	((int64_t)(int32_t)user_number((stack), (object) + HOTSPOT(stack, field), 4))

/* Sets `blob` to the code that holds `pc`.  False if that is not the JVM's; also if the JVM must
 * first be sought, which changes the mode. */
int64_t routine_stack_find_blob(ROUTINE_PARAMETERS);

/* Each architecture defines the following.  CODE is JAVA_BYTES from JAVA_BYTES_BEFORE the frame's
 * address on, and SIZE that of the whole frame.
 *
 *   INTERPRETED_*      where an interpreted frame keeps these, from its frame pointer
 *   JAVA_RECORD_RULE   for a frame that the frame pointer points to
 *   java_frame_rule    for a whole frame; with a SIZE of 0, for code that has only been called
 *   java_caller_rule   for a frame that is making a call
 *   java_edge_rule     sets *RULE if the frame is being built or taken down
 *   java_routine_rule  for an instruction of the hand-written routines */
#include "cpu/java_rules.h"
_Static_assert(JAVA_BYTES <= sizeof(((struct java_walk *)0)->bytes), "room for CODE");
#endif
