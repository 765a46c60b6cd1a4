/* wrapping.c - the gate of a wrapping array.
 * The kernel reuses an evicted element at once, so an eviction must wait for everybody who has a
 * pointer to an element.  Most such arrays never fill, and handlers then only count themselves in
 * and out.  From the first eviction on, they take turns, each for one change. */
#include "translator/lower/wrapping.h"
#include "translator/lower/rosters.h"

#define GATE_CLOSED (INT64_C(1) << 32)

static struct operand gate_field(struct lowering *lowering, const struct place *place,
				 size_t offset)
{
	return displaced(roster_state(lowering, place, ROSTER_AGE), (int64_t)offset);
}
#define GATE(field) gate_field(lowering, place, offsetof(struct roster_state, field))

static struct operand call_on_word(struct ir *ir, const char *routine, struct operand word)
{
	return ir_call(ir,
		       (struct ir_instruction){ .routine = routine, .operands = { word, ZERO } });
}

static void take_turn(struct lowering *lowering, const struct place *place,
		      struct ir_block *refused)
{
	struct ir *ir = lowering->ir;
	struct ir_block *alone = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, call_on_word(ir, "words_lock", GATE(turn)), ZERO, refused);
	ir_jump_if(ir, BPF_JNE, call_on_word(ir, "words_await_none", GATE(visitors)), ZERO, alone);
	ir_store(ir, 8, GATE(turn), ZERO);
	ir_jump(ir, refused);
	ir_start(ir, alone);
	ir_move(ir, lowering->has_turn, number_operand(1));
}

void enter_gate(struct lowering *lowering, const struct place *place, struct ir_block *refused)
{
	if (!evicts(lowering, place))
		return;
	struct ir *ir = lowering->ir;
	struct ir_block *closed = ir_new_block(ir), *inside = ir_new_block(ir);
	struct operand limit = number_operand(GATE_CLOSED);
	lowering->has_turn = ir_copy(ir, ZERO);
	ir_jump_if(ir, BPF_JGE, ir_load(ir, 8, GATE(visitors)), limit, closed);
	ir_jump_if(ir, BPF_JLT, ir_fetch_add(ir, GATE(visitors), number_operand(1)), limit, inside);
	ir_atomic_add(ir, GATE(visitors), number_operand(-1));
	ir_start(ir, closed);
	take_turn(lowering, place, refused);
	ir_start(ir, inside);
}

void close_gate(struct lowering *lowering, const struct place *place, struct ir_block *alone,
		struct ir_block *refused)
{
	ir_jump_if(lowering->ir, BPF_JNE, lowering->has_turn, ZERO, alone);
	ir_atomic_add(lowering->ir, GATE(visitors), number_operand(GATE_CLOSED - 1));
	take_turn(lowering, place, refused);
}

void leave_gate(struct lowering *lowering, const struct place *place)
{
	if (!evicts(lowering, place))
		return;
	struct ir *ir = lowering->ir;
	struct ir_block *alone = ir_new_block(ir), *outside = ir_new_block(ir);
	ir_jump_if(ir, BPF_JNE, lowering->has_turn, ZERO, alone);
	ir_atomic_add(ir, GATE(visitors), number_operand(-1));
	ir_jump(ir, outside);
	ir_start(ir, alone);
	ir_store(ir, 8, GATE(turn), ZERO);
	ir_start(ir, outside);
}
