/* java_rules.h - the frames that HotSpot makes on x86-64.  The contracts are in
 * common/routines/stacks/hotspot.h. */
#ifndef BPFTAP_CPU_JAVA_RULES_H
#define BPFTAP_CPU_JAVA_RULES_H

enum {
	JAVA_BYTES_BEFORE = 8,
	JAVA_BYTES = 16,

	INTERPRETED_CALLER_STACK = -8,
	INTERPRETED_METHOD = -24,
	INTERPRETED_CACHE = -48,

	LARGEST_ROUTINE_FRAME = 4096,
};

#define JAVA_RECORD_RULE FRAME_POINTER_RULE
#define java_caller_rule(code, size) java_frame_rule(size)

INLINE struct unwind_rule java_frame_rule(uint64_t size)
{
	return (struct unwind_rule){ size ? (int32_t)size : 8,   RULE_REGISTER, 0, UNWIND_SP,
				     size ? -2 : SLOT_UNCHANGED, SLOT_LOST };
}

INLINE uint32_t three_bytes(const uint8_t *code)
{
	return code[0] << 16 | code[1] << 8 | code[2];
}

INLINE bool java_edge_rule(const uint8_t *code, uint64_t size, bool is_in_prologue,
			   struct unwind_rule *rule)
{
	enum {
		PUSH_RBP = 0x55,
		POP_RBP = 0x5d,
		RETURN = 0xc3,
		JUMP_IF_ABOVE = 0x0f87,
		POLL = 0x493ba7,
		SUBTRACT = 0x4881ec,
		SUBTRACT_BYTE = 0x4883ec,
		STORE_RBP = 0x48896c,
		STORE_RBP_FAR = 0x4889ac,
		ENTRY_BARRIER = 0x41817f,
	};
	uint32_t next = three_bytes(code + JAVA_BYTES_BEFORE);
	if (next >> 16 == POP_RBP || (is_in_prologue && code[JAVA_BYTES_BEFORE - 1] == PUSH_RBP &&
				      (next == SUBTRACT || next == SUBTRACT_BYTE))) {
		*rule = java_frame_rule(16);
	} else if (is_in_prologue &&
		   (next == STORE_RBP || next == STORE_RBP_FAR || next == ENTRY_BARRIER ||
		    three_bytes(code) == ENTRY_BARRIER)) {
		*rule = java_frame_rule(size);
		rule->rbp_slot = SLOT_UNCHANGED;
	} else if (is_in_prologue || next >> 16 == RETURN || next == POLL ||
		   (next >> 8 == JUMP_IF_ABOVE && three_bytes(code + 1) == POLL)) {
		*rule = java_frame_rule(0);
	} else {
		return false;
	}
	return true;
}

/* They keep a frame pointer if they keep anything. */
INLINE struct unwind_rule java_routine_rule(const uint8_t *code,
					    MAYBE_UNUSED struct stack_memory *memory,
					    const struct unwind_registers *registers)
{
	enum {
		PUSH_RBP = 0x55,
		RETURN = 0xc3,
		SET_RBP = 0x488bec
	};
	uint32_t next = three_bytes(code + JAVA_BYTES_BEFORE);
	if (next >> 16 == PUSH_RBP || next >> 16 == RETURN || next == SET_RBP)
		return java_frame_rule(next == SET_RBP ? 16 : 0);
	bool has_frame = registers->values[UNWIND_RBP] - registers->values[UNWIND_SP] <
			 LARGEST_ROUTINE_FRAME;
	return has_frame ? FRAME_POINTER_RULE : (struct unwind_rule){ .kind = RULE_NONE };
}
#endif
