/* Finding what the current task has mapped at an address.
 * This reads the task's maple tree itself: bpf_find_vma() needs a lock that may be taken, and works
 * only once in an interrupt.  Another thread may be changing the tree, in place before Linux 6.4.
 * So an area is checked, and a gap, which cannot be, is believed only if it lasts. */
#include "common/routines/stacks/stack_work.h"

enum {
	NODE_SIZE = 256,
	NODE_LEAF = 1,
	NODE_GAP_RANGE = 3,
	MOST_PIVOTS = 15,
	FEW_VISITS = 16,   /* enough to start again twice */
	MANY_VISITS = 128, /* enough to outlast a change */

	AREA_EXECUTABLE = 4,
	AREA_SHARED = 8,
	PAGE_BITS = 12,
};

#define AREA_WORD(stack, member) \
	(stack)->tree_words[masked(value_stack_state.offsets[MEMBER_##member] / 8, NODE_SIZE / 8)]

INLINE void start_at_root(struct stack_work *stack)
{
	stack->node = KERNEL_WORD(stack, stack->memory, MEMORY_ROOT);
	stack->mapping.start = 0;
	stack->mapping.size = UINT64_MAX;
}

/* A node starts with its parent.  Then come its pivots: the last address of each slot but the last,
 * and zeros.  Returns the word of the first that does not lie below `sought`.  It has no branch,
 * because the verifier would follow the rest of the search from each. */
INLINE uint64_t find_pivot(const struct stack_work *stack, uint64_t first_slot)
{
	uint64_t found = 1, is_below = 1;
#pragma unroll
	for (int index = 1; index <= MOST_PIVOTS; index++) {
		uint64_t pivot = stack->tree_words[index];
		is_below &= opaque((pivot - stack->sought) & ~(pivot | (pivot - 1)) &
				   (index - first_slot)) >>
			    63;
		found += is_below;
	}
	return found;
}

/* Returns the slot for `sought`, and narrows `mapping` to it. */
INLINE uint64_t follow_node(struct stack_work *stack, uint64_t first_slot)
{
	uint64_t index = find_pivot(stack, first_slot);
	uint64_t pivot = stack->tree_words[index];
	uint64_t last =
		index < first_slot && pivot ? pivot : stack->mapping.start + stack->mapping.size;
	if (index > 1)
		stack->mapping.start = stack->tree_words[index - 1] + 1;
	stack->mapping.size = last - stack->mapping.start;
	return stack->tree_words[masked(first_slot + index - 1, NODE_SIZE / 8)];
}

/* Copies the area at `node` to `tree_words`.  Returns whether it is the one that holds `sought`. */
INLINE bool fetch_area(struct stack_work *stack)
{
	copy_bytes(stack->tree_words, (const void *)stack->node, NODE_SIZE);
	return AREA_WORD(stack, AREA_MEMORY) == stack->memory &&
	       AREA_WORD(stack, AREA_START) <= stack->sought &&
	       AREA_WORD(stack, AREA_END) > stack->sought;
}

/* Leaves `node` at the struct vm_area_struct, which is copied to `tree_words`, or at 0. */
LOOP_STEP(visit_node)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	uint64_t type = stack->node >> 3 & 15;
	copy_bytes(stack->tree_words, (const void *)(stack->node & -NODE_SIZE), NODE_SIZE);
	uint64_t slots = type == NODE_GAP_RANGE ? value_stack_state.offsets[MEMBER_GAP_RANGE_SLOTS]
						: value_stack_state.offsets[MEMBER_RANGE_SLOTS];
	stack->node = follow_node(stack, slots / 8);
	if (stack->node && type != NODE_LEAF)
		return LOOP_AGAIN;
	if (stack->node ? fetch_area(stack) : stack->expects_gaps)
		return LOOP_DONE;
	start_at_root(stack);
	return LOOP_AGAIN;
}

INLINE void describe_area(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct mapped_range *mapping = &stack->mapping;
	uint64_t flags = AREA_WORD(stack, AREA_FLAGS);
	mapping->start = AREA_WORD(stack, AREA_START);
	mapping->size = AREA_WORD(stack, AREA_END) - mapping->start;
	mapping->bias = mapping->start - (AREA_WORD(stack, AREA_PAGE) << PAGE_BITS);
	mapping->is_code = flags & AREA_EXECUTABLE;
	mapping->file.number = FILE_ANONYMOUS;
	if (!mapping->is_code && !stack->wants_data)
		return;
	/* Loaders map privately; shared code is a JIT compiler's. */
	stack->node = AREA_WORD(stack, AREA_FILE);
	if (stack->node && !(flags & AREA_SHARED)) {
		STACK_CALL(find_file, work);
	} else if (mapping->start == KERNEL_WORD(stack, stack->memory, MEMORY_VDSO)) {
		mapping->bias = mapping->start;
		mapping->file.number = FILE_VDSO;
		mapping->file.levels = value_stack_state.vdso_levels;
	}
}

ROUTINE(stack_find_mapping)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	for (uint64_t index = 0; index < KNOWN_MAPPINGS && index < stack->searches; index++)
		if (stack->sought - stack->known[index].start < stack->known[index].size) {
			stack->mapping = stack->known[index];
			return 0;
		}

	stack->mapping.is_code = false;
	stack->mapping.file = (struct file_entry){ .number = FILE_NONE, .is_answered = true };
	start_at_root(stack);
	long most = stack->expects_gaps ? FEW_VISITS : MANY_VISITS;
	if (routine_loop(most, visit_node, &(struct routine_frame){ .work = work }) == most)
		stack->mapping.size = 0;
	else if (stack->node)
		describe_area(work);
	stack->known[masked(stack->searches++, KNOWN_MAPPINGS)] = stack->mapping;
	return 0;
}
