/* java_rules.h - the frames that HotSpot makes on arm64.  Each has the caller's x29 and x30 at its
 * top.  The contracts are in common/routines/stacks/hotspot.h. */
#ifndef BPFTAP_CPU_JAVA_RULES_H
#define BPFTAP_CPU_JAVA_RULES_H

enum {
	JAVA_WORDS_BEFORE = 12,
	JAVA_BYTES_BEFORE = 4 * JAVA_WORDS_BEFORE,
	JAVA_BYTES = JAVA_BYTES_BEFORE + 8,

	INTERPRETED_CALLER_STACK = -8,
	INTERPRETED_METHOD = -24,
	INTERPRETED_CACHE = -56,
};

#define JAVA_RECORD_RULE ((struct unwind_rule){ 16, RULE_FRAME, 0, FRAME_IN_RECORD, 1 })

#define PUSH_RECORD 0xa9bf7bfd /* stp x29, x30, [sp, #-16]! */
#define POP_RECORD 0xa8c17bfd  /* ldp x29, x30, [sp], #16 */
#define STORE_RECORD 0xa9007bfd
#define STORE_OFFSET 0x003f8000
#define LEAVE_FRAME 0x910003bf /* mov sp, x29 */
#define RETURN_BY_LINK 0xd65f03c0
#define ADD_TO_SP(size) (0x910003ff | (size) << 10)
#define SUBTRACT_FROM_SP(size) (0xd10003ff | (size) << 10)
#define SUBTRACT_X8_FROM_SP 0xcb2863ff

INLINE uint32_t word_at(const uint8_t *code, int distance)
{
	return ((const uint32_t *)(const void *)code)[JAVA_WORDS_BEFORE + distance];
}

INLINE struct unwind_rule java_frame_rule(uint64_t size)
{
	return (struct unwind_rule){ (int32_t)size, RULE_STACK, 0,
				     size ? FRAME_IN_RECORD : FRAME_UNCHANGED, size != 0 };
}

/* A call of a leaf of the JVM's has pushed two words, which the next instruction drops. */
INLINE struct unwind_rule java_caller_rule(const uint8_t *code, uint64_t size)
{
	return java_frame_rule(word_at(code, 0) == ADD_TO_SP(16) ? size + 16 : size);
}

enum frame_stage {
	STAGE_ABSENT,
	STAGE_ALLOCATED,
	STAGE_RECORD_ALONE,
	STAGE_WHOLE
};

INLINE enum frame_stage stage_after(uint32_t word, uint64_t size, enum frame_stage stage,
				    enum frame_stage usual)
{
	if (word == POP_RECORD || word == ADD_TO_SP(size))
		return STAGE_ABSENT;
	if (word == PUSH_RECORD || word == LEAVE_FRAME)
		return STAGE_RECORD_ALONE;
	if (word == SUBTRACT_FROM_SP(size))
		return STAGE_ALLOCATED;
	if ((word & ~STORE_OFFSET) == STORE_RECORD || word == SUBTRACT_FROM_SP(size - 16) ||
	    word == SUBTRACT_X8_FROM_SP)
		return STAGE_WHOLE;
	bool is_jump = word >> 26 == 5;
	return word == RETURN_BY_LINK || is_jump ? usual : stage;
}

/* Goes through the instructions that lead up to this one. */
INLINE bool java_edge_rule(const uint8_t *code, uint64_t size, bool is_in_prologue,
			   struct unwind_rule *rule)
{
	enum frame_stage usual = is_in_prologue ? STAGE_ABSENT : STAGE_WHOLE, stage = usual;
	for (int distance = -JAVA_WORDS_BEFORE; distance < 0; distance++)
		stage = stage_after(word_at(code, distance), size, stage, usual);
	if (word_at(code, 0) == POP_RECORD)
		stage = STAGE_RECORD_ALONE;
	else if (word_at(code, 0) == PUSH_RECORD || word_at(code, 0) == SUBTRACT_FROM_SP(size))
		stage = STAGE_ABSENT;
	if (stage == STAGE_WHOLE)
		return false;
	*rule = java_frame_rule(stage == STAGE_RECORD_ALONE ? 16 : 0);
	rule->offset += stage == STAGE_ALLOCATED ? (int32_t)size : 0;
	return true;
}

/* Most call nothing, so a record is their own if it has the link register's value. */
INLINE struct unwind_rule java_routine_rule(const uint8_t *code, struct stack_memory *memory,
					    struct unwind_registers *registers)
{
	uint64_t link;
	if (word_at(code, -1) == PUSH_RECORD)
		return java_frame_rule(16);
	read_stack(memory, &link, 1, registers->values[UNWIND_FRAME] + 8);
	return link == registers->values[UNWIND_LINK] ? JAVA_RECORD_RULE : java_frame_rule(0);
}
#endif
