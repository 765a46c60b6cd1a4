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
#endif
