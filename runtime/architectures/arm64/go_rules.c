/* Go's frames on arm64.  The return address is at the bottom of each, above the caller's x29. */
#include "runtime/unwind/cpu_rules.h"

struct unwind_rule go_frame_rule(int32_t size)
{
	if (size < 0 || size / 8 > UINT16_MAX)
		return (struct unwind_rule){ .kind = RULE_NONE };
	return (struct unwind_rule){ .offset = size,
				     .kind = RULE_STACK,
				     .frame_place = size ? FRAME_IN_RECORD : FRAME_UNCHANGED,
				     .link_slot = size / 8 };
}

/* The running goroutine is in x28, which the walk does not follow. */
bool go_layout_of(MAYBE_UNUSED struct code system, MAYBE_UNUSED struct code foreign,
		  MAYBE_UNUSED struct go_layout *layout)
{
	return false;
}
