/* locks.c - taking and releasing a kernel handler's lock.
 * The cell `held_lock` has the lock's number plus one, and in its upper half the stripe. */
#include "translator/lower/locks.h"
#include "translator/lower/expression.h"
#include "translator/lower/messages.h"
#include "translator/lower/program.h"

static struct operand lock_word(struct lowering *lowering, int lock, struct operand stripe)
{
	struct operand first = displaced(indexed_operand(OPERAND_VALUE, MAP_GLOBALS),
					 lowering->generator->lock_offsets[lock]);
	if (!lowering->plan->is_striped[lock])
		return first;
	return ir_index(lowering->ir, first, stripe, (1 << LOCK_STRIPE_BITS) - 1,
			number_operand(8));
}

void lower_lock(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	const struct handler_plan *plan = lowering->handler->plan;
	struct ir_block *held = ir_new_block(ir), *taken = ir_new_block(ir);
	struct ir_block *refused = ir_new_cold_block(ir);
	ir_jump_if(ir, BPF_JNE, read_cell(lowering, lowering->held_lock), ZERO, held);
	struct operand stripe = plan->stripe ? lower_number(lowering, plan->stripe) : ZERO;
	struct operand word = lock_word(lowering, plan->lock, stripe);
	ir_branch(ir, BPF_JNE,
		  ir_call(ir, (struct ir_instruction){ .routine = "words_lock",
						       .operands = { word, ZERO } }),
		  ZERO, taken, refused);

	/* What the runtime does while it holds the lock is no event that the user is missing. */
	ir_start(ir, refused);
	if (lowering->site->context->is_synchronous && !plan->stripe) {
		struct operand task =
			PURE_HELPER(lowering, BPF_FUNC_get_current_pid_tgid, NO_OPERAND);
		ir_jump_if(ir, BPF_JEQ, ir_load(ir, 8, word),
			   ir_with(ir, BPF_RSH, ir_with(ir, BPF_LSH, task, 32), 31),
			   lowering->abandon);
	}
	count_event(lowering, COUNTER_SKIPPED_LOCK);
	ir_jump(ir, lowering->abandon);

	ir_start(ir, taken);
	write_cell(lowering, lowering->held_lock,
		   ir_with(ir, BPF_OR, ir_with(ir, BPF_LSH, stripe, 32), plan->lock + 1));
	write_cell(lowering, lowering->locked_generation,
		   ir_load(ir, 8, CONTROL_FIELD(generation)));
	ir_start(ir, held);
}

void release_lock(struct lowering *lowering, struct handler_list handlers)
{
	struct ir *ir = lowering->ir;
	bool *is_done = arena_array(ir->arena, lowering->plan->lock_count, sizeof(bool));
	VECTOR_EACH (handler, handlers) {
		int lock = (*handler)->plan->lock;
		if (lock == MODULE_NONE || is_done[lock])
			continue;
		is_done[lock] = true;
		struct ir_block *after = ir_new_block(ir);
		struct operand held = read_cell(lowering, lowering->held_lock);
		ir_jump_if_narrow(ir, BPF_JNE, held, number_operand(lock + 1), after);
		ir_store(ir, 8, lock_word(lowering, lock, ir_with(ir, BPF_RSH, held, 32)), ZERO);
		ir_start(ir, after);
	}
}
