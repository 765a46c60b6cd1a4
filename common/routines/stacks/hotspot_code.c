/* Finding a process's JVM, and the piece of its generated code that holds an address. */
#include "common/routines/stacks/hotspot.h"

enum {
	MOST_SOUGHT_MAPPINGS = 256,
	MOST_HEAPS = 8,
	MOST_HOPS = 1024,
	FREE_SEGMENT = 0xff,

	/* How long it holds that a process has none, in nanoseconds. */
	SURE_ABSENCE = 1000000000,
	UNSURE_ABSENCE = 1000000,
};

INLINE uint64_t jvm_key(struct stack_work *stack)
{
	return stack_hash_word(stack_hash_word(LANGUAGE_HOTSPOT, stack->memory),
			       KERNEL_WORD(stack, stack->memory, MEMORY_SERIAL));
}

LOOP_STEP(read_hotspot_value)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct hotspot_layout *layout = &stack->language.table.hotspot;
	index = masked(index, HOTSPOT_FIELD_ROOM);
	layout->has_values &= !(int)bpf_probe_read_user(
		&layout->values[index], sizeof(*layout->values),
		(const void *)(stack->mapping.bias + layout->sources[index]));
	return LOOP_AGAIN;
}

/* Whether `mapping` is the JVM's own code.  Leaves its table with values. */
INLINE bool is_jvm(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct hotspot_layout *layout = &stack->language.table.hotspot;
	if (load_language_table(&stack->language, stack->mapping.file.number) != LANGUAGE_HOTSPOT)
		return false;
	if (layout->has_values)
		return true;
	layout->has_values = true;
	routine_loop(HOTSPOT_FIELD_COUNT, read_hotspot_value,
		     &(struct routine_frame){ .work = work });
	struct language_table *shared = find_language_table(stack->mapping.file.number);
	if (!shared || !layout->has_values || !HOTSPOT(stack, POOL_CLASS)) {
		layout->has_values = false;
		return false;
	}
	copy_bytes(shared->hotspot.values, layout->values, sizeof(layout->values));
	__sync_fetch_and_or(&shared->hotspot.has_values, true);
	return true;
}

/* The library is loaded before it makes room for code, and so lies a little above that. */
ROUTINE(stack_seek_jvm)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	const struct mapped_range *mapping = &stack->mapping;
	find_mapping_or_gap(work, java->cursor);
	java->is_unsure |= !mapping->file.is_answered;
	bool is_file = mapping->is_code && mapping->file.is_answered &&
		       mapping->file.number >= FIRST_NOTICED_FILE;
	/* A gap may be said to end with its last byte. */
	uint64_t next = mapping->start + mapping->size + (mapping->file.number == FILE_NONE);
	if (is_file && is_jvm(work)) {
		java->file = mapping->file.number;
		java->bias = mapping->bias;
		remember_words(jvm_key(stack), java->file, java->bias);
	} else if (next > java->cursor && ++java->searches < MOST_SOUGHT_MAPPINGS) {
		java->cursor = next;
		return false;
	} else {
		remember_words(jvm_key(stack), 0,
			       bpf_ktime_get_ns() +
				       (java->is_unsure ? UNSURE_ABSENCE : SURE_ABSENCE));
	}
	stack->language.mode = MODE_NATIVE;
	return false;
}

INLINE void recall_jvm(struct stack_work *stack)
{
	struct java_walk *java = &stack->language.java;
	java->is_known = true;
	java->heap_size = 0;
	if (recall_words(jvm_key(stack), &java->file, &java->bias) &&
	    (java->file || bpf_ktime_get_ns() < java->bias))
		return;
	java->file = java->searches = java->is_unsure = 0;
	java->cursor = java->pc;
	stack->language.mode = MODE_SEEKING_JVM;
}

LOOP_STEP(try_heap)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct java_walk *java = &stack->language.java;
	uint64_t heap = user_word(stack, java->cursor + 8 * index),
		 memory = heap + HOTSPOT(stack, HEAP_MEMORY);
	java->heap_low = HOTSPOT_WORD(stack, memory, SPACE_LOW);
	java->heap_size = HOTSPOT_WORD(stack, memory, SPACE_HIGH) - java->heap_low;
	java->heap_map = HOTSPOT_WORD(stack, heap + HOTSPOT(stack, HEAP_MAP), SPACE_LOW);
	java->heap_shift = HOTSPOT_INTEGER(stack, heap, HEAP_SHIFT) & 31;
	return java->pc - java->heap_low < java->heap_size ? LOOP_DONE : LOOP_AGAIN;
}

/* Each segment's byte says how far back to look for the first of its block. */
LOOP_STEP(hop_back)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct java_walk *java = &stack->language.java;
	uint64_t hop = user_number(stack, java->heap_map + java->cursor, 1);
	if (!hop)
		java->blob = java->heap_low + (java->cursor << java->heap_shift) +
			     HOTSPOT(stack, BLOCK_SIZE);
	java->cursor -= hop;
	return hop && hop != FREE_SEGMENT ? LOOP_AGAIN : LOOP_DONE;
}

ROUTINE(stack_find_blob)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	const struct routine_frame frame = { .work = work };
	if (!java->is_known)
		recall_jvm(stack);
	forget_values();
	if (!java->file || load_language_table(&stack->language, java->file) != LANGUAGE_HOTSPOT ||
	    !stack->language.table.hotspot.has_values)
		return false;
	if (java->pc - java->heap_low >= java->heap_size) {
		uint64_t heaps = user_word(stack, java->bias + stack->language.table.hotspot.heaps);
		java->cursor = HOTSPOT_WORD(stack, heaps, ARRAY_DATA);
		routine_loop(at_most(HOTSPOT_INTEGER(stack, heaps, ARRAY_LENGTH), MOST_HEAPS),
			     try_heap, &frame);
	}
	if (java->pc - java->heap_low >= java->heap_size)
		return false;
	java->cursor = (java->pc - java->heap_low) >> java->heap_shift;
	java->blob = 0;
	routine_loop(MOST_HOPS, hop_back, &frame);
	return java->blob != 0;
}
