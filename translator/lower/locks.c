/* locks.c - a kernel handler's turn at the globals, and its notes for the runtime.
 * Once it has its turn, the cell `generation` has the ticket.  The cell `held_lock` then has the
 * lock's number plus two, or 1 without a lock, and in its upper half the stripe.
 *
 * A dormant lock has a second word, whose lower half counts the handlers that are doing without it.
 * They have 1 for a stripe.  The first that must evict wakes the lock for good, by adding to the
 * upper half, and whoever holds it from then on waits for them to leave.
 *
 * Handlers that may exit take control.ending first, and keep its ticket in the cell `ending`.  The
 * turn that follows is refused once the run has ended, so no two of them get as far as exit(). */
#include "translator/lower/locks.h"
#include "translator/lower/arrays.h"
#include "translator/lower/expression.h"
#include "translator/lower/program.h"

#include <errno.h>

#define LOCK_AWAKE (INT64_C(1) << 32)

static struct operand lock_word(struct lowering *lowering, int lock, struct operand stripe)
{
	if (lock == MODULE_NONE)
		return ZERO;
	struct operand first = displaced(indexed_operand(OPERAND_VALUE, MAP_GLOBALS),
					 lowering->generator->lock_offsets[lock]);
	if (!lowering->plan->is_striped[lock])
		return first;
	return ir_index(lowering->ir, first, stripe, (1 << LOCK_STRIPE_BITS) - 1,
			number_operand(8));
}

static struct operand call_words(struct lowering *lowering, const char *name, struct operand words,
				 struct operand value)
{
	return ir_call(lowering->ir,
		       (struct ir_instruction){ .routine = name, .operands = { words, value } });
}

static bool is_dormant(const struct lowering *lowering, int lock)
{
	return lock != MODULE_NONE && lowering->plan->is_dormant[lock];
}

static struct operand visitors_of(struct lowering *lowering, int lock)
{
	return displaced(lock_word(lowering, lock, ZERO), 8);
}

static void await_visitors(struct lowering *lowering, int lock, unsigned entry)
{
	ir_jump_if(lowering->ir, BPF_JEQ,
		   call_words(lowering, "words_await_none", visitors_of(lowering, lock),
			      number_operand(entry)),
		   ZERO, lowering->abandon);
}

/* Goes to HELD if the handler has its turn without the lock. */
static void try_visit(struct lowering *lowering, struct ir_block *held)
{
	struct ir *ir = lowering->ir;
	const struct handler_plan *plan = lowering->handler->plan;
	struct operand visitors = visitors_of(lowering, plan->lock);
	struct ir_block *late = ir_new_cold_block(ir), *awake = ir_new_block(ir);
	ir_jump_if(ir, BPF_JGE, ir_load(ir, 8, visitors), number_operand(LOCK_AWAKE), awake);
	ir_jump_if(ir, BPF_JGE, call_words(lowering, "words_add", visitors, number_operand(1)),
		   number_operand(LOCK_AWAKE), late);
	write_cell(lowering, lowering->held_lock,
		   number_operand(INT64_C(1) << 32 | (plan->lock + 2)));
	write_cell(lowering, lowering->generation,
		   call_words(lowering, "words_enter", ZERO, number_operand(plan->entry)));
	ir_branch(ir, BPF_JEQ, read_cell(lowering, lowering->generation), ZERO, lowering->abandon,
		  held);
	ir_start(ir, late);
	ir_atomic_add(ir, visitors, number_operand(-1));
	ir_start(ir, awake);
}

void lower_lock(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	const struct handler_plan *plan = lowering->handler->plan;
	struct ir_block *held = ir_new_block(ir);
	ir_jump_if(ir, BPF_JNE, read_cell(lowering, lowering->held_lock), ZERO, held);
	if (plan->takes_ending)
		write_cell(lowering, lowering->ending,
			   call_words(lowering, "words_try_lock", CONTROL_FIELD(ending),
				      number_operand(plan->entry)));
	if (is_dormant(lowering, plan->lock))
		try_visit(lowering, held);
	struct operand stripe = plan->stripe ? lower_number(lowering, plan->stripe) : ZERO;
	struct operand ticket =
		call_words(lowering, "words_enter", lock_word(lowering, plan->lock, stripe),
			   number_operand(plan->entry));
	ir_jump_if(ir, BPF_JEQ, ticket, ZERO, lowering->abandon);
	write_cell(lowering, lowering->generation, ticket);
	write_cell(lowering, lowering->held_lock,
		   ir_with(ir, BPF_OR, ir_with(ir, BPF_LSH, stripe, 32), plan->lock + 2));
	if (is_dormant(lowering, plan->lock))
		await_visitors(lowering, plan->lock, plan->entry);
	ir_start(ir, held);
}

void wake_lock(struct lowering *lowering, const struct place *array, struct ir_block *alone)
{
	struct ir *ir = lowering->ir;
	int lock = array->variable->plan->lock;
	if (!is_dormant(lowering, lock)) {
		ir_jump(ir, alone);
		return;
	}
	unsigned entry = lowering->site->context->is_synchronous ? ENTRY_IN_TASK : 0;
	entry |= entry && lowering->site->context->in_user_space ? ENTRY_PREEMPTIBLE : 0;
	ir_jump_if(ir, BPF_JLT, read_cell(lowering, lowering->held_lock),
		   number_operand(INT64_C(1) << 32), alone);
	write_cell(lowering, lowering->held_lock, number_operand(lock + 2));
	call_words(lowering, "words_add", visitors_of(lowering, lock),
		   number_operand(LOCK_AWAKE - 1));
	ir_jump_if(ir, BPF_JEQ,
		   call_words(lowering, "words_enter", lock_word(lowering, lock, ZERO),
			      number_operand(entry)),
		   ZERO, lowering->abandon);
	write_cell(lowering, lowering->generation,
		   ir_with(ir, BPF_OR, read_cell(lowering, lowering->generation), TICKET_LOCKED));
	await_visitors(lowering, lock, entry);
}

void release_lock(struct lowering *lowering, struct handler_list handlers)
{
	struct ir *ir = lowering->ir;
	bool *is_done = arena_array(ir->arena, lowering->plan->lock_count + 1, sizeof(bool));
	VECTOR_EACH (handler, handlers) {
		int lock = (*handler)->plan->lock;
		if (!takes_turn((*handler)->plan) || is_done[lock + 1])
			continue;
		is_done[lock + 1] = true;
		struct ir_block *after = ir_new_block(ir);
		struct operand held = read_cell(lowering, lowering->held_lock);
		ir_jump_if_narrow(ir, BPF_JNE, held, number_operand(lock + 2), after);
		call_words(lowering, "words_leave",
			   lock_word(lowering, lock, ir_with(ir, BPF_RSH, held, 32)),
			   read_cell(lowering, lowering->generation));
		if (is_dormant(lowering, lock)) {
			ir_jump_if(ir, BPF_JEQ, ir_with(ir, BPF_RSH, held, 32), ZERO, after);
			call_words(lowering, "words_add", visitors_of(lowering, lock),
				   number_operand(-1));
		}
		ir_start(ir, after);
	}
	if (!VECTOR_ANY(handler, handlers, (*handler)->plan->takes_ending))
		return;
	struct ir_block *released = ir_new_block(ir);
	struct operand ticket = read_cell(lowering, lowering->ending);
	ir_jump_if(ir, BPF_JEQ, ticket, ZERO, released);
	call_words(lowering, "words_leave", CONTROL_FIELD(ending), ticket);
	ir_start(ir, released);
}

void skip_handler(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	ir_start(ir, ir_new_cold_block(ir));
	struct operand earlier =
		ir_fetch_add(ir, CONTROL_FIELD(counters[COUNTER_SKIPPED_LOCK]), number_operand(1));
	ir_jump_if(ir, BPF_JLT, earlier,
		   number_operand((int64_t)lowering->generator->module->limits.skipped),
		   lowering->abandon);
	ir_store(ir, 8, CONTROL_FIELD(running), ZERO);
	ir_jump(ir, lowering->abandon);
}

struct operand journal_key(struct lowering *lowering, const struct place *place)
{
	if (place->global->key_count)
		return place->key;
	ir_store(lowering->ir, 8, stack_operand(STACK_WORD),
		 number_operand(place->variable->plan->index));
	return stack_operand(STACK_WORD);
}

static struct operand add_to_journal(struct lowering *lowering, const struct place *place,
				     struct operand value)
{
	return IR_HELPER(lowering->ir, BPF_FUNC_map_update_elem,
			 indexed_operand(OPERAND_MAP, place->global->journal),
			 journal_key(lowering, place), value, number_operand(BPF_NOEXIST));
}

/* The first note is the one that stays, and nothing has changed the place before it. */
static struct operand save_value(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	struct ir_block *missing = ir_new_cold_block(ir), *after = ir_new_cold_block(ir);
	struct operand outcome = ir_register(ir);
	ir_move(ir, outcome, add_to_journal(lowering, place, find_place(lowering, place, missing)));
	ir_jump(ir, after);
	ir_start(ir, missing);
	if (place->variable->plan->is_rewritten && place->variable->plan->is_iterated)
		ir_store(ir, 8, CONTROL_FIELD(has_missed), number_operand(1));
	if (ir->block)
		ir_move(ir, outcome,
			add_to_journal(
				lowering, place,
				constant_zeros(lowering->generator, place->global->value_size)));
	ir_start(ir, after);
	return outcome;
}

/* A use that is not of one element cannot be noted, and spoils the journal. */
static void note(struct lowering *lowering, const struct place *place, bool is_confined,
		 struct ir_block *refused)
{
	struct ir *ir = lowering->ir;
	struct ir_block *watched = ir_new_cold_block(ir), *after = ir_new_block(ir);
	ir_branch(ir, BPF_JSLT, read_cell(lowering, lowering->generation), ZERO, watched, after);
	ir_start(ir, watched);
	struct operand outcome = is_confined ? save_value(lowering, place) : number_operand(-E2BIG);
	outcome = ir_with(ir, BPF_OR, ir_with(ir, BPF_AND, outcome, UINT32_MAX),
			  (int64_t)place->variable->plan->index << 32);
	ir_jump_if(ir, BPF_JEQ, call_words(lowering, "words_noted", ZERO, outcome), ZERO,
		   refused ? refused : after);
	ir_start(ir, after);
}

static bool keeps_journal(const struct lowering *lowering, const struct place *place)
{
	return lowering->in_kernel && lowering->ir->block && place->global &&
	       place->variable->plan->is_watched && !lowering->site->context->runs_alone;
}

/* In a wrapping array, any insertion by the interpreter can evict any element. */
void note_use(struct lowering *lowering, const struct place *place)
{
	if (keeps_journal(lowering, place) && place->variable->plan->is_rewritten)
		note(lowering, place, is_one_element(place) && !place->global->wraps,
		     lowering->abandon);
}

void note_change(struct lowering *lowering, const struct place *place)
{
	if (keeps_journal(lowering, place) && !place->variable->plan->is_rewritten)
		note(lowering, place, is_one_element(place), lowering->abandon);
}

/* No commit changes the array, so none need be waited for. */
void note_eviction(struct lowering *lowering, const struct place *place)
{
	if (keeps_journal(lowering, place) && !place->variable->plan->is_rewritten)
		note(lowering, place, true, NULL);
}
