/* HotSpot's frames: interpreted, compiled with what was inlined into them, and stubs. */
#include "common/routines/stacks/hotspot.h"

enum {
	LONGEST_STUB_NAME = 64,
	MOST_HALVINGS = 32,

	/* A scope's numbers have up to five bytes, of which all but the last are at least this. */
	CONTINUING_BYTE = 192,
	SCOPE_BYTES = 16, /* that hold the first two */
	FIRST_VERSION_WITHOUT_ZEROS = 20,
};

INLINE uint64_t pool_of(struct stack_work *stack, uint64_t method)
{
	return HOTSPOT_WORD(stack, HOTSPOT_WORD(stack, method, METHOD_CONSTANT), CONSTANT_POOL);
}

/* A frame is known by holding both a method and the cache of its constants. */
INLINE bool enter_interpreted(struct stack_work *stack)
{
	struct java_walk *java = &stack->language.java;
	uint64_t base = register_value(&stack->user_stack, &stack->registers, UNWIND_FRAME);
	uint64_t depth = base - stack->registers.values[UNWIND_SP];
	stack->rule = JAVA_RECORD_RULE;
	java->method = user_word(stack, base + INTERPRETED_METHOD);
	java->caller_stack = depth ? user_word(stack, base + INTERPRETED_CALLER_STACK) : 0;
	uint64_t cache = HOTSPOT_WORD(stack, pool_of(stack, java->method), POOL_CACHE);
	if (depth < (uint64_t)-INTERPRETED_CACHE && stack->registers.is_exact)
		return false; /* it is still being built */
	if (!cache || cache != user_word(stack, base + INTERPRETED_CACHE)) {
		stack->ending = ENDING_BROKEN;
		return true;
	}
	stack->language.mode = MODE_JAVA;
	return false;
}

LOOP_STEP(halve_places)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct java_walk *java = &stack->language.java;
	if (java->low >= java->high)
		return LOOP_DONE;
	uint64_t size = HOTSPOT(stack, PLACE_SIZE),
		 middle = java->low + (java->high - java->low) / size / 2 * size;
	if (HOTSPOT_INTEGER(stack, middle, PLACE_OFFSET) < (int64_t)java->cursor)
		java->low = middle + size;
	else
		java->high = middle;
	return LOOP_AGAIN;
}

/* The compiler describes calls and safepoints.  Any other instruction goes with the next of those.
 */
INLINE void find_scope(struct routine_work *work, uint64_t offset)
{
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	uint64_t end = java->blob + HOTSPOT_INTEGER(stack, java->blob, COMPILED_PLACES_END);
	java->cursor = offset;
	java->low = java->blob + HOTSPOT_INTEGER(stack, java->blob, COMPILED_PLACES);
	java->high = end;
	routine_loop(MOST_HALVINGS, halve_places, &(struct routine_frame){ .work = work });
	java->scope = java->low < end ? HOTSPOT_INTEGER(stack, java->low, PLACE_SCOPE) : 0;
}

INLINE void enter_compiled(struct routine_work *work, uint64_t size)
{
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	uint64_t blob = java->blob, pc = stack->frame.address,
		 code = HOTSPOT_WORD(stack, blob, BLOB_CODE);
	java->method = HOTSPOT_WORD(stack, blob, COMPILED_METHOD);
	stack->rule = java_frame_rule(size);
	stack->language.mode = MODE_JAVA;
	if (!stack->registers.is_exact) {
		stack->rule = java_caller_rule(java->bytes, size);
		if (pc == HOTSPOT_WORD(stack, blob, COMPILED_DEOPTIMIZER) ||
		    pc == HOTSPOT_WORD(stack, blob, COMPILED_HANDLE_DEOPTIMIZER))
			pc = user_word(stack,
				       stack->registers.values[UNWIND_SP] +
					       HOTSPOT_INTEGER(stack, blob, COMPILED_ORIGINAL));
	} else if (pc >= blob + HOTSPOT_INTEGER(stack, blob, COMPILED_STUBS) || !size) {
		stack->rule = java_frame_rule(0);
		stack->language.mode = MODE_NATIVE;
		return;
	} else if (java_edge_rule(java->bytes, size,
				  (int64_t)(pc - code) <
					  HOTSPOT_INTEGER(stack, blob, BLOB_COMPLETE),
				  &stack->rule)) {
		return;
	}
	java->cursor = pc - code + stack->registers.is_exact;
	forget_values();
	find_scope(work, java->cursor);
}

INLINE void name_java_frame(struct routine_work *work)
{
	struct naming *naming = &STACK_WORK(work)->language.naming;
	naming->key = naming->line = naming->parts[0].width = naming->parts[1].width = 0;
	if (!STACK_CALL(recall_name, work))
		STACK_CALL(make_name, work);
}

INLINE void enter_stub(struct routine_work *work, uint64_t name, uint64_t size)
{
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	struct naming *naming = &stack->language.naming;
	uint64_t kind = user_word(stack, name);
	int64_t complete = HOTSPOT_INTEGER(stack, java->blob, BLOB_COMPLETE);
	if (!stack->registers.is_exact)
		stack->rule = size ? java_frame_rule(size) : JAVA_RECORD_RULE;
	else if (kind == PACKED("vtable c") || kind == PACKED("InlineCa"))
		stack->rule = java_frame_rule(0);
	else if (kind == PACKED("StubRout"))
		stack->rule = java_routine_rule(java->bytes, &stack->user_stack, &stack->registers);
	else if (!size || complete < 0 ||
		 (int64_t)(java->pc - HOTSPOT_WORD(stack, java->blob, BLOB_CODE)) < complete)
		stack->ending = ENDING_BROKEN;
	else if (!java_edge_rule(java->bytes, size, false, &stack->rule))
		stack->rule = java_frame_rule(size);
	forget_values();
	int length = (int)bpf_probe_read_user_str(stack->notice.path, LONGEST_STUB_NAME,
						  (const void *)name);
	naming->parts[0] = (struct name_part){ name, length > 0 ? length - 1 : 0, 0 };
	naming->parts[1] = (struct name_part){ 0 };
	naming->is_java = false;
	name_java_frame(work);
}

ROUTINE(stack_enter_java)
{
	if (!work)
		return true;
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	java->pc = stack->frame.address - !stack->registers.is_exact;
	if (!STACK_CALL(find_blob, work))
		return stack->language.mode == MODE_NATIVE;
	uint64_t name = HOTSPOT_WORD(stack, java->blob, BLOB_NAME), kind = user_word(stack, name);
	uint64_t size = 8 * HOTSPOT_INTEGER(stack, java->blob, BLOB_FRAME_SIZE);
	java->scope = 0;
	bpf_probe_read_user(java->bytes, JAVA_BYTES,
			    (const void *)(stack->frame.address - JAVA_BYTES_BEFORE));
	if (kind == PACKED("Interpre"))
		return enter_interpreted(stack);
	if (kind == PACKED("nmethod") || kind == PACKED("native n")) {
		enter_compiled(work, size);
		return false;
	}
	enter_stub(work, name, (int64_t)size > 0 ? size : 0);
	return true;
}

INLINE uint64_t take_scope_number(struct stack_work *stack)
{
	struct java_walk *java = &stack->language.java;
	uint64_t least = HOTSPOT(stack, VERSION) >= FIRST_VERSION_WITHOUT_ZEROS;
	java->low = 0;
	for (int shift = 0; shift < 30; shift += 6) {
		uint64_t byte = java->bytes[masked(java->cursor++, SCOPE_BYTES)];
		java->low += (byte - least) << shift;
		if (byte < CONTINUING_BYTE)
			break;
	}
	forget_values();
	return java->low;
}

INLINE void describe_symbol(struct stack_work *stack, uint64_t symbol, struct name_part *part)
{
	part->address = symbol + HOTSPOT(stack, SYMBOL_BODY);
	part->length = user_number(stack, symbol + HOTSPOT(stack, SYMBOL_LENGTH), 2);
}

ROUTINE(stack_take_java)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	struct java_walk *java = &stack->language.java;
	struct naming *naming = &stack->language.naming;
	if (java->scope) {
		uint64_t scope = HOTSPOT_WORD(stack, java->blob, COMPILED_SCOPES) + java->scope;
		bpf_probe_read_user(java->bytes, SCOPE_BYTES, (const void *)scope);
		java->cursor = 0;
		java->scope = take_scope_number(stack);
		uint64_t number = take_scope_number(stack);
		java->method = user_word(
			stack, java->blob + HOTSPOT_INTEGER(stack, java->blob, COMPILED_METADATA) +
				       8 * (number - 1));
	}
	if (!java->scope)
		stack->language.mode = MODE_NATIVE;
	uint64_t constant = HOTSPOT_WORD(stack, java->method, METHOD_CONSTANT);
	uint64_t pool = HOTSPOT_WORD(stack, constant, CONSTANT_POOL);
	uint64_t index = user_number(stack, constant + HOTSPOT(stack, CONSTANT_NAME), 2);
	describe_symbol(stack,
			HOTSPOT_WORD(stack, HOTSPOT_WORD(stack, pool, POOL_CLASS), CLASS_NAME),
			&naming->parts[0]);
	describe_symbol(stack, HOTSPOT_WORD(stack, pool + 8 * index, POOL_SIZE), &naming->parts[1]);
	naming->is_java = true;
	name_java_frame(work);
	return true;
}
