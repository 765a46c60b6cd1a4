#include "runtime/unwind/kernel_layout.h"

#include "common/kernel/kernel_members.h"

#define AS_WANTED_MEMBER(tag, type, paths) { #type, paths },
#define AS_DESCRIPTION(tag, type, paths) #type "." paths,

const char *kernel_layout_read(struct stack_state *state)
{
	static const struct member_path members[] = { KERNEL_MEMBERS(AS_WANTED_MEMBER) };
	static const char *const descriptions[] = { KERNEL_MEMBERS(AS_DESCRIPTION) };
	uint32_t offsets[MEMBER_COUNT];
	if (!find_kernel_members(members, MEMBER_COUNT, offsets))
		return "BTF";
	const char *missing = NULL;
	for (size_t index = 0; index < MEMBER_COUNT; index++) {
		bool is_optional = index == MEMBER_TASK_UPROBES ||
				   (index >= MEMBER_MEMORY_VERSION && index <= MEMBER_RETURN_NEXT);
		state->offsets[index] = offsets[index] == NO_MEMBER ? 0 : offsets[index];
		if (offsets[index] == NO_MEMBER && !is_optional)
			missing = descriptions[index];
	}
	state->has_offsets = !missing;
	return missing;
}
