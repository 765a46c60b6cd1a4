#include "translator/lower/first_try.h"
#include "translator/analysis/effects.h"

/* In blocks and instructions.  The verifier goes through such a handler twice, and a longer one
 * gains little. */
enum {
	LARGEST_TRIED_IR = 1000
};

void begin_first_try(struct lowering *lowering)
{
	if (lowering->site->context->in_user_space && !lowering->has_machine)
		lowering->gave_up = ir_parameter(lowering->ir, 2);
}

void note_failed_read(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	if (!lowering->gave_up.kind || !ir->block || !may_need_page(call))
		return;
	VECTOR_PUSH(ir->arena, lowering->failed_reads, ir->block);
	ir_start(ir, ir_new_cold_block(ir));
}

void note_hidden_read(struct lowering *lowering, const struct expression *call)
{
	if (may_need_page(call))
		lowering->gave_up = NO_OPERAND;
}

static bool is_own(struct operand address)
{
	return address.kind == OPERAND_FRAME || address.kind == OPERAND_STACK;
}

/* Whether anything outside this run could tell that INSTRUCTION was carried out twice. */
static bool leaves_trace(const struct ir_instruction *instruction)
{
	if (instruction->is_pure)
		return false;
	if (instruction->operation != IR_CALL)
		return instruction->operation != IR_STORE || !is_own(instruction->operands[0]);
	switch (instruction->routine ? BPF_FUNC_unspec : instruction->helper) {
	case BPF_FUNC_map_lookup_elem:
		return false;
	case BPF_FUNC_get_current_comm:
	case BPF_FUNC_probe_read_kernel:
	case BPF_FUNC_probe_read_kernel_str:
	case BPF_FUNC_probe_read_user:
	case BPF_FUNC_probe_read_user_str:
		return !is_own(instruction->operands[0]);
	default:
		return true;
	}
}

/* Without loops, whatever can run before a block stands before it. */
static bool leaves_trace_before(const struct ir *ir, const struct ir_block *last)
{
	VECTOR_EACH (block, ir->function->blocks) {
		if (VECTOR_ANY(instruction, (*block)->instructions, leaves_trace(instruction)))
			return true;
		if (*block == last)
			break;
	}
	return false;
}

void finish_first_try(struct lowering *lowering, struct ir_block *done)
{
	struct ir *ir = lowering->ir;
	if (!lowering->gave_up.kind || !lowering->failed_reads.count ||
	    ir->size > LARGEST_TRIED_IR ||
	    leaves_trace_before(ir, VECTOR_LAST(lowering->failed_reads)))
		return;
	struct ir_block *giving_up = ir_new_cold_block(ir);
	VECTOR_EACH (failed, lowering->failed_reads) {
		ir->block = *failed;
		ir_branch(ir, BPF_JNE, lowering->gave_up, ZERO, giving_up,
			  (*failed)->successors[0]);
	}
	ir_start(ir, giving_up);
	ir_store(ir, 8, lowering->gave_up, number_operand(1));
	ir_jump(ir, done);
	ir->has_first_try = true;
}
